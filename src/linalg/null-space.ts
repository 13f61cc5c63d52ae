/**
 * A matrix that takes constants to zero, as that of a pure Neumann problem does. With Π, which removes the mean,
 * ΠAx = Πb has just one solution of zero mean, whether A is symmetric or not. It leaves a constant for b − Ax, which
 * is zero if Ax = b has a solution at all.
 */
import { kernel, reads, real, reals, writes } from '../compute/kernel.js';
import type { Real } from '../compute/language/index.js';
import { conclusion, reduction } from '../compute/reduce.js';
import { defectCorrection } from './defect-correction.js';
import {
  type Operator,
  requireReal,
  type Space,
  type Vector,
  vectorIn,
  withAdjointOf,
  type Wrapped,
} from './operator.js';
import { PACKET_REALS, packetsIn } from './packet.js';
import { nothingToSolve, type Solver } from './solver.js';
import { norm2, packetCost, setResidual } from './vectors.js';

const sum = reduction({
  name: 'sum',
  terms: 1,
  parameters: { x: reads(reals(PACKET_REALS)) },
  cost: ({ x }) => packetCost(1, [x]),
  body: (item, { x }) => [x.load(item).reduce((a, b) => a.add(b))],
});

const storeMean = conclusion({
  name: 'storeMean',
  terms: 1,
  parameters: { mean: writes(reals()), count: real() },
  body: (sums, { mean, count }) => mean.set(0, (sums[0] as Real).div(count)),
});

/** It takes one real at a time, so that the padding stays zero. */
const subtractMean = kernel({
  name: 'subtractMean',
  parameters: { x: writes(reals()), mean: reads(reals()) },
  cost: ({ x }) => ({ flops: 1, bytes: 2 * x.elementBytes }),
  body: (item, { x, mean }) => x.set(item, x.at(item).sub(mean.at(0).to(x.precision))),
});

/** Gives x ← Πx, in either precision. That only launches kernels, so it can be recorded. */
export function meanRemover(space: Space): (x: Vector) => void {
  requireReal(space, 'a constant null space');
  const { device, length } = space;
  const mean = device.array('f64', 1);
  return (x) => {
    sum.launch(device, packetsIn(x), { x }, storeMean, { mean, count: length });
    device.launch(subtractMean, length, { x, mean });
  };
}

/** ΠA, for vectors of zero mean. Among those it is symmetric if A is. */
export function zeroMean<A extends Operator>(operator: A): Wrapped<A> {
  const removeMean = meanRemover(operator.space);
  return withAdjointOf(operator, (side) => {
    const part = side(operator);
    return (result, source) => {
      part.apply(result, source);
      removeMean(result);
    };
  });
}

/** A residual that is constant to this share leaves nothing to solve for. */
const NEGLIGIBLE = 1e-6;

/** A residual that will not fall, and is constant to this share, is no rounding error. */
const MOSTLY_CONSTANT = 0.1;

/** Removes the mean from x, and gives the share of its norm that is left. */
async function varyingShare(x: Vector, removeMean: (x: Vector) => void): Promise<number> {
  const before = await norm2(x);
  removeMean(x);
  return Math.sqrt((await norm2(x)) / before);
}

/** Solves ΠAx = Πb. */
function inComplement<A extends Operator>(solver: Solver<Wrapped<A>>): Solver<A> {
  return (A) => {
    const inverse = solver(zeroMean(A));
    const removeMean = meanRemover(A.space);
    const projected = vectorIn(A.space, inverse.precision);
    return {
      precision: inverse.precision,
      async solve(x, b, goal) {
        projected.copyFrom(b);
        if ((await varyingShare(projected, removeMean)) < NEGLIGIBLE) {
          x.clear();
          return nothingToSolve();
        }
        // The rounding of a large mean has left a small one.
        removeMean(projected);
        const report = await inverse.solve(x, projected, goal);
        removeMean(x);
        return report;
      },
    };
  };
}

/**
 * Finds the solution of zero mean, and reports the true residual of Ax = b, as it includes `defectCorrection`.
 * A preconditioner of the inner method must be wrapped in `zeroMean`.
 */
export function constantNullSpace<A extends Operator>({ inner }: { inner: Solver<Wrapped<A>> }): Solver<A> {
  return (A) => {
    const inverse = defectCorrection({ inner: inComplement<A>(inner) })(A);
    const removeMean = meanRemover(A.space);
    const r = vectorIn(A.space, 'double');
    return {
      precision: 'double',
      async solve(x, b, goal) {
        const report = await inverse.solve(x, b, goal);
        if (report.stop === 'converged') return report;
        setResidual(r, A, x, b);
        const isInconsistent =
          report.stop === 'stagnation' && (await varyingShare(r, removeMean)) < MOSTLY_CONSTANT;
        return isInconsistent ? { ...report, stop: 'inconsistent', cause: undefined } : report;
      },
    };
  };
}
