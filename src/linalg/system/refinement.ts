/**
 * The last word on a solution is the host's: it recomputes r = b − Ax from the matrix as it was read, in IEEE doubles.
 * If that misses the goal, as it can where the device has only 14 digits, x ← x + A⁻¹r is repeated.
 */
import { norm, plus, powerOfTwoNear, scaled } from '../host/matrices.js';
import { type Space, vectorIn } from '../operator.js';
import { type Goal, type Inverse, nothingToSolve, type Report } from '../solver.js';
import type { HostMatrix } from '../sparse/host-matrix.js';
import { residualOf } from './system.js';

/** What one round asks of the device. More than the least is seldom attainable there, and costs a long stagnation. */
const ROUND_TOLERANCE = { least: 1e-12, most: 0.1 };

export type HostSolve = (b: Float64Array, goal: Goal) => Promise<Report & { x: Float64Array }>;

export function fromHost(inverse: Inverse, space: Space): HostSolve {
  const [x, source] = [vectorIn(space, 'double'), vectorIn(space, 'double')];
  return async (b, goal) => {
    const unit = powerOfTwoNear(norm(b));
    const report = await inverse.solve(x, source.write(scaled(b, 1 / unit)), goal);
    return { ...report, x: scaled((await x.read()) as Float64Array, unit) };
  };
}

/** Adds a round that started from a residual of `scale`. Its last residual gives way to the host's own. */
export function extended(before: Report, round: Report, scale: number, residual: number) {
  const added = round.history.map((value, at) => (at === round.iterations - 1 ? residual : value * scale));
  const history = before.history.concat(added);
  return { residual, history, iterations: history.length };
}

export function refined(A: HostMatrix, solve: HostSolve): HostSolve {
  return async (b, goal) => {
    let state = { ...nothingToSolve(), x: new Float64Array(b.length) as Float64Array, residual: 1 };
    const bNorm = norm(b);
    if (bNorm === 0) return { ...state, residual: 0 };

    for (let r = b; ;) {
      const before = state;
      const wanted = goal.tolerance / before.residual;
      const aim = r === b ? wanted : Math.min(wanted / 2, ROUND_TOLERANCE.most);
      const round = await solve(r, {
        tolerance: Math.max(aim, ROUND_TOLERANCE.least),
        maxIterations: goal.maxIterations - before.iterations,
      });
      const x = plus(before.x, 1, round.x);
      r = residualOf(A, x, b);
      const residual = norm(r) / bNorm;
      state = { ...round, ...extended(before, round, before.residual, residual), x };

      if (residual <= goal.tolerance) return { ...state, stop: 'converged', cause: undefined };
      if (round.stop !== 'converged' && round.stop !== 'stagnation') return state;
      if (!(residual < before.residual / 2)) return { ...state, stop: 'stagnation' };
      if (state.iterations >= goal.maxIterations) return { ...state, stop: 'iteration limit' };
    }
  };
}
