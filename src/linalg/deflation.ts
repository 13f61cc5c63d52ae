/**
 * Deflation, as a wrapper around a preconditioner M⁻¹, so that it works with every method. With the deflation vectors
 * Z, E = ZᵀAZ and Q = ZE⁻¹Zᵀ, it is the balancing preconditioner
 *
 *   P = (I − QA) M⁻¹ (I − AQ) + Q
 *
 * (Mandel; Tang, Nabben, Vuik and Erlangga, 2009). PA is the identity on Z, so the eigenvalues that belong to Z move
 * to 1. P is symmetric and positive definite if A and M are, and its adjoint is the same formula in their adjoints.
 */
import { integer, kernel, reads, reals, writes } from '../compute/kernel.js';
import { forRange, Real, variable } from '../compute/language/index.js';
import { zeroMean } from './null-space.js';
import {
  type AdjointableOperator,
  type Operator,
  requireReal,
  scratchIn,
  type Vector,
  vectorIn,
  withAdjointOf,
  type Wrapped,
} from './operator.js';
import { OrthonormalSet } from './orthonormal-set.js';
import { type ModeSearch, slowModes } from './slow-modes.js';
import { truncatedInverse } from './small-inverse.js';
import { axpby, multipleOfIdentity, norm2, setRandom, setResidual, setScaled } from './vectors.js';

/** A pivot of E below this share of the longest Az is a rounding error, and its vector is left out. */
const SMALLEST_PIVOT = 1e-10;

const multiply = kernel({
  name: 'smallProduct',
  parameters: { result: writes(reals()), matrix: reads(reals()), source: reads(reals()), size: integer() },
  cost: ({ size }) => ({ flops: 2 * size, bytes: 8 * size }),
  body(row, { result, matrix, source, size }) {
    const sum = variable(Real.of('double', 0));
    forRange({ below: size }, (column) =>
      sum.update((value) => matrix.at(row.mul(size).add(column)).fma(source.at(column), value)),
    );
    result.set(row, sum.get());
  },
});

/** Q and its adjoint. The vectors are made orthonormal in place, and those that depend on others are left out. */
async function coarseInverse(A: Operator, vectors: readonly Vector[]): Promise<AdjointableOperator> {
  const { space } = A;
  const { device } = space;
  const set = new OrthonormalSet(space, vectors.length);
  const independent = [];
  for (const z of vectors) if (await set.add(z)) independent.push(z);
  const { basis: Z, size } = set;
  const [overlaps, weights] = [device.array('f64', size), device.array('f64', size)];

  const Az = vectorIn(space, 'double');
  const columns = [];
  let longest = 0;
  for (const z of independent) {
    A.apply(Az, z);
    Z.project(overlaps, Az, size);
    columns.push([...(await overlaps.read())]);
    longest = Math.max(longest, Math.sqrt(await norm2(Az)));
  }
  Az.free();

  function through(rows: number[][]): Operator {
    const matrix = device.array('f64', size * size).write(rows.flat());
    return {
      space,
      apply(result, source) {
        Z.project(overlaps, source, size);
        device.launch(multiply, size, { result: weights, matrix, source: overlaps, size });
        setScaled(result, 0, source);
        Z.accumulate(result, 1, weights, size);
      },
    };
  }

  const inverseOfTranspose = truncatedInverse(columns, SMALLEST_PIVOT * longest);
  const inverse = inverseOfTranspose.map((_, i) => inverseOfTranspose.map((row) => row[i] as number));
  return { ...through(inverse), adjoint: through(inverseOfTranspose) };
}

/** Stands in for M⁻¹, so that 1 lies among the eigenvalues of M⁻¹A: ±|v|/|Av| for a random v, with the sign of vᵀAv. */
function bestMultipleOfIdentity(A: Operator): Promise<Operator> {
  const { space } = A;
  return space.device.scope(async () => {
    const [v, Av] = [vectorIn(space, 'double'), vectorIn(space, 'double')];
    setRandom(v, 0);
    A.apply(Av, v);
    const [v2, Av2] = [await norm2(v), await norm2(Av)];
    if (Av2 === 0) return multipleOfIdentity(space, 1);
    const scale = Math.sqrt(v2 / Av2);
    axpby(scale, Av, 1, v);
    const isMostlyPositive = (await norm2(v)) >= 2 * v2;
    return multipleOfIdentity(space, isMostlyPositive ? scale : -scale);
  });
}

/** The balancing preconditioner for these vectors, in double. It overwrites them, and does not need them afterwards. */
export async function deflateWith<A extends Operator>(
  A: A,
  M: Operator,
  vectors: readonly Vector[],
): Promise<Wrapped<A>> {
  const Q = await coarseInverse(A, vectors);
  const [residual, correction] = [scratchIn(A.space), scratchIn(A.space)];

  return withAdjointOf(A, (side) => {
    const parts = { A: side(A), M: side(M), Q: side(Q) };
    return (z, r) => {
      const [rest, coarse] = [residual(r), correction(r)];
      parts.Q.apply(coarse, r);
      setResidual(rest, parts.A, coarse, r);
      parts.M.apply(z, rest);
      setResidual(rest, parts.A, z, r);
      parts.Q.apply(coarse, rest);
      axpby(1, coarse, 1, z);
    };
  });
}

/**
 * Finds the slowest modes of A under the preconditioner, if any. It gives a preconditioner that deflates them, with
 * their number, which may be below that asked for. For a constant null space it includes `zeroMean`.
 */
export async function deflated<A extends Operator>(
  A: A,
  options: ModeSearch & { preconditioner?: Operator | undefined },
): Promise<Wrapped<A> & { modes: number }> {
  requireReal(A.space, 'deflation');
  const restricted = (operator: Operator) => (options.constantNullSpace ? zeroMean(operator) : operator);
  const matrix = restricted(A);
  const M = restricted(options.preconditioner ?? (await bestMultipleOfIdentity(A)));
  const modes = await slowModes(matrix, M, options);
  const P = await deflateWith(matrix, M, modes);
  for (const mode of modes) mode.free();
  return Object.assign(P as Wrapped<A>, { modes: modes.length });
}
