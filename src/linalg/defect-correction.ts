/**
 * Repeats  r = b − Ax  in double,  x ← x + |r| · A⁻¹(r/|r|)  with a rough inner inverse. With an inner method in single
 * precision, or in 16 bits, this is mixed precision. With any, the residual that it reports, and is judged by, is the true one.
 *
 * While the inner method's own residual stays close to the true one, it goes on with the true one in its place and
 * keeps its search direction: Sleijpen and van der Vorst's reliable updates. Otherwise it starts afresh, which
 * costs iterations but also gets it past a breakdown.
 */
import { type Operator, type Vector, vectorIn } from './operator.js';
import type { Goal, Report, Solver, Stop } from './solver.js';
import { axpby, norm2, residualNorm, setScaled } from './vectors.js';

/**
 * By the storage of the inner method:
 * - `reduction` is the most by which one round is asked to reduce the residual. The recursion drifts beyond that.
 * - Rounding errors follow the largest residual of a round, so it also ends at `dropFromPeak` times that.
 * - `drift` is the most by which the true residual may exceed the inner one, as a factor, for the method to go on.
 */
const ROUNDS = {
  half: { reduction: 0.1, dropFromPeak: 0.01, drift: 4 },
  single: { reduction: 5e-4, dropFromPeak: 0, drift: 1.5 },
  double: { reduction: 1e-15, dropFromPeak: 0, drift: 1.5 },
};

/** Rounds in a row that fail to halve the best residual so far, before the solve gives up. */
const PATIENCE = 3;

/** Shares what is left equally among the fewest rounds, aiming a little past the goal. */
function roundTolerance(remaining: number, best: number): number {
  const aim = Math.min(0.7 * remaining, 0.1);
  return aim ** (1 / Math.ceil(Math.log(aim) / Math.log(best)));
}

export function defectCorrection<A extends Operator>({ inner }: { inner: Solver<A> }): Solver<A> {
  return (A) => {
    const rough = inner(A);
    const limits = ROUNDS[rough.storage ?? rough.precision];
    const r = vectorIn(A.space, 'double');
    const defect = vectorIn(A.space, rough.precision);
    const correction = vectorIn(A.space, rough.precision);

    async function solve(x: Vector, b: Vector, goal: Goal): Promise<Report> {
      const bNorm = Math.sqrt(await norm2(b));
      x.clear();
      let residual = bNorm === 0 ? 0 : 1;
      let latest = b;
      const history: number[] = [];
      const report = (stop: Stop, cause?: string): Report => ({
        stop,
        iterations: history.length,
        residual,
        history,
        cause,
      });
      let [best, fruitlessRounds] = [residual, 0];
      /** By how much the last round reduced the true residual, if the inner method can go on from there. */
      let reduction: number | undefined;

      while (residual > goal.tolerance) {
        if (history.length >= goal.maxIterations) return report('iteration limit');
        const rNorm = residual * bNorm;
        setScaled(defect, 1 / rNorm, latest);
        const roundGoal = {
          tolerance: roundTolerance(goal.tolerance / residual, limits.reduction),
          maxIterations: goal.maxIterations - history.length,
          dropFromPeak: limits.dropFromPeak,
        };
        const round = await (reduction !== undefined && rough.resume
          ? rough.resume(correction, defect, roundGoal, 1 / reduction)
          : rough.solve(correction, defect, roundGoal));
        for (const reduced of round.history) history.push(reduced * residual);
        const diverged = round.stop === 'breakdown' && !(round.residual < 1);
        if (diverged && reduction === undefined) return report('breakdown', round.cause);
        reduction = undefined;
        if (diverged) continue;

        axpby(rNorm, correction, 1, x);
        const nextNorm = await residualNorm(r, A, x, b);
        latest = r;
        const trueReduction = nextNorm / rNorm;
        residual = nextNorm / bNorm;
        if (round.iterations > 0) history[history.length - 1] = residual;
        if (round.stop === 'converged' && trueReduction < limits.drift * round.residual)
          reduction = trueReduction;

        const endedAfterPeak = round.stop === 'converged' && round.residual > 2 * roundGoal.tolerance;
        if (endedAfterPeak) continue;
        [best, fruitlessRounds] = residual < best / 2 ? [residual, 0] : [best, fruitlessRounds + 1];
        if (fruitlessRounds === PATIENCE && residual > goal.tolerance) {
          return report(round.stop === 'converged' ? 'stagnation' : round.stop, round.cause);
        }
      }
      return report(Number.isNaN(residual) ? 'breakdown' : 'converged');
    }

    return { precision: 'double', solve };
  };
}

/** Where the first solver fails, the second starts again. Each may use all the iterations of the goal. */
export function orElse<A extends Operator>(first: Solver<A>, second: Solver<A>): Solver<A> {
  return (A) => {
    const [quick, safe] = [first(A), second(A)];
    return {
      precision: safe.precision,
      async solve(x, b, goal) {
        const attempt = await quick.solve(x, b, goal);
        if (attempt.stop === 'converged') return attempt;
        const report = await safe.solve(x, b, goal);
        const history = [...attempt.history, ...report.history];
        return { ...report, iterations: history.length, history };
      },
    };
  };
}
