/** Iterative refinement, x ← x + A⁻¹(b − Ax), with the residual in the host's IEEE doubles. */
import { joined } from '../../io/typed-arrays.js';
import { cutInto, maximumNorm, plus, rowSums } from '../host/matrices.js';
import type { HostMatrix } from '../sparse/host-matrix.js';
import type { Factorization } from './factorization.js';

const MOST_STEPS = 20;

/** A row whose own terms are all far smaller than its size times ‖x‖ is judged by this share of that product. */
const FLOOR = 1e-8;

interface Judged {
  x: Float64Array;
  r: Float64Array;
  /** ‖r‖ / (‖A‖‖x‖ + ‖b‖), in the maximum norm. */
  normwise: number;
  /** The largest |rᵢ| / (|A||x| + |b|)ᵢ (Oettli and Prager), which sees light rows too. */
  componentwise: number;
}

function judgeOf({ rows, rowStart, column, values }: HostMatrix, sizes: Float64Array, b: Float64Array) {
  const [sizeOfA, sizeOfB] = [maximumNorm(sizes), maximumNorm(b)];
  return (x: Float64Array): Judged => {
    const r = new Float64Array(rows);
    const sizeOfX = maximumNorm(x);
    let componentwise = 0;
    for (let i = 0; i < rows; i++) {
      let residual = b[i] as number;
      let terms = Math.abs(residual) + FLOOR * (sizes[i] as number) * sizeOfX;
      for (let entry = rowStart[i] as number; entry < (rowStart[i + 1] as number); entry++) {
        const term = (values[entry] as number) * (x[column[entry] as number] as number);
        residual -= term;
        terms += Math.abs(term);
      }
      r[i] = residual;
      if (residual !== 0) componentwise = Math.max(componentwise, Math.abs(residual) / terms);
    }
    const sizeOfR = maximumNorm(r);
    return { x, r, componentwise, normwise: sizeOfR === 0 ? 0 : sizeOfR / (sizeOfA * sizeOfX + sizeOfB) };
  };
}

export interface RefinedSolution {
  x: Float64Array;
  /** Steps of refinement, and the backward error, of the right-hand side that has the most. */
  iterations: number;
  backwardError: number;
}

/** `b` may hold several vectors end to end. Each is refined for as long as a step halves an error. */
export async function solveRefined(
  factorization: Factorization,
  A: HostMatrix,
  b: Float64Array,
): Promise<RefinedSolution> {
  const { rows } = A;
  const sizes = rowSums(A, Math.abs);
  const solveAll = async (sides: Float64Array) => cutInto(await factorization.solve(sides), rows);
  const first = await solveAll(b);
  const sides = cutInto(b, rows).map((side, turn) => {
    const judge = judgeOf(A, sizes, side);
    return { judge, best: judge(first[turn] as Float64Array) };
  });

  const isUnfinished = ({ best }: { best: Judged }) => best.componentwise > 2 * Number.EPSILON;
  let iterations = 0;
  for (let open = sides.filter(isUnfinished); open.length > 0 && iterations < MOST_STEPS; iterations++) {
    const corrections = await solveAll(joined(open.map(({ best }) => best.r)));
    open = open.filter((side, turn) => {
      const before = side.best;
      const after = side.judge(plus(before.x, 1, corrections[turn] as Float64Array));
      const gain = Math.max(before.normwise / after.normwise, before.componentwise / after.componentwise);
      if (gain > 1 && after.normwise <= Math.max(before.normwise, Number.EPSILON)) side.best = after;
      return side.best === after && gain >= 2 && isUnfinished(side);
    });
  }
  const backwardError = sides.reduce((most, { best }) => Math.max(most, best.normwise), 0);
  return { x: joined(sides.map(({ best }) => best.x)), iterations, backwardError };
}
