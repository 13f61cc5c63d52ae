/**
 * Mixed precision by defect correction: repeat  r = b − Ax  in double,  x ← x + |r| · A⁻¹(r/|r|)  with a rough
 * inner inverse. The residual that it reports is the true one. Each round also restarts the inner method,
 * which gets it past a breakdown.
 */
import { type Vector, vectorIn } from './operator.js';
import type { Goal, Report, Solver } from './solver.js';
import { axpby, norm2, setScaled } from './vectors.js';

/** The most by which one inner solve is asked to reduce the residual. Its recursion drifts beyond that. */
const BEST_REDUCTION = { single: 1e-5, double: 1e-15 };

/** Rounds in a row that fail to halve the best residual so far, before the solve gives up. */
const PATIENCE = 3;

/** Shares what is left equally among the fewest rounds, aiming a little past the goal. */
function roundTolerance(remaining: number, best: number): number {
  const aim = Math.min(0.7 * remaining, 0.1);
  return aim ** (1 / Math.ceil(Math.log(aim) / Math.log(best)));
}

export function defectCorrection({ inner }: { inner: Solver }): Solver {
  return (A) => {
    const rough = inner(A);
    const r = vectorIn(A.space, 'double');
    const defect = vectorIn(A.space, rough.precision);
    const correction = vectorIn(A.space, rough.precision);

    async function solve(x: Vector, b: Vector, goal: Goal): Promise<Report> {
      const bNorm = Math.sqrt(await norm2(b));
      x.clear();
      r.copyFrom(b);
      let [residual, iterations] = [bNorm === 0 ? 0 : 1, 0];
      let [best, fruitlessRounds] = [residual, 0];

      while (residual > goal.tolerance) {
        if (iterations >= goal.maxIterations) return { stop: 'iteration limit', iterations, residual };
        const rNorm = residual * bNorm;
        setScaled(defect, 1 / rNorm, r);
        const round = await rough.solve(correction, defect, {
          tolerance: roundTolerance(goal.tolerance / residual, BEST_REDUCTION[rough.precision]),
          maxIterations: goal.maxIterations - iterations,
        });
        iterations += round.iterations;
        if (!Number.isFinite(round.residual)) return { stop: 'breakdown', iterations, residual };

        axpby(rNorm, correction, 1, x);
        A.apply(r, x);
        axpby(1, b, -1, r);
        residual = Math.sqrt(await norm2(r)) / bNorm;

        [best, fruitlessRounds] = residual < best / 2 ? [residual, 0] : [best, fruitlessRounds + 1];
        if (fruitlessRounds === PATIENCE && residual > goal.tolerance) {
          return { stop: round.stop === 'converged' ? 'stagnation' : round.stop, iterations, residual };
        }
      }
      return { stop: Number.isNaN(residual) ? 'breakdown' : 'converged', iterations, residual };
    }

    return { precision: 'double', solve };
  };
}
