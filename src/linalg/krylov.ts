/** Runs a Krylov method: one iteration is recorded once, and replayed until the device says that it has stopped. */
import type { Recording } from '../compute/device.js';
import type { Precision } from '../compute/program.js';
import { type Operator, type Vector, vectorIn } from './operator.js';
import type { Goal, Report, Solver } from './solver.js';
import { PROGRESS, STATUS, type Workspace } from './sweep.js';
import { norm2 } from './vectors.js';

export interface KrylovMethod<V extends string, S extends string> {
  /** Beside the solution, `x`. */
  vectors: readonly (V | 'x')[];
  scalars: readonly S[];
  /** The vectors that start as b, and the scalar that starts as |b|². */
  start: { vectors: readonly V[]; scalar: S };
  iterate(operator: Operator, workspace: Workspace<V | 'x'>): void;
}

const FIRST_BATCH = 4;
const LARGEST_BATCH = 32;

/** Most of the iterations that the rate so far predicts, as one too many costs more than another look. */
function nextBatch({ iterations, residual }: Omit<Report, 'stop'>, goal: Goal): number {
  const predicted =
    residual < 1 ? (iterations * Math.log(goal.tolerance / residual)) / Math.log(residual) : FIRST_BATCH;
  return Math.min(Math.max(1, Math.floor(0.7 * predicted)), LARGEST_BATCH, goal.maxIterations - iterations);
}

export function krylov<V extends string, S extends string>(
  method: KrylovMethod<V, S>,
  precision: Precision,
): Solver {
  return (operator) => {
    const { space } = operator;
    const { device } = space;
    const temporaries = method.vectors
      .filter((name) => name !== 'x')
      .map((name) => [name, vectorIn(space, precision)]);
    const vectors = Object.fromEntries(temporaries) as Record<V | 'x', Vector>;
    const scalars = device.array('f64', 2 * method.scalars.length);
    const progress = device.array('f64', Object.keys(PROGRESS).length);
    let iteration: Recording | undefined;

    function start(x: Vector, b: Vector, b2: number, goal: Goal): Recording {
      x.clear();
      for (const name of method.start.vectors) vectors[name].copyFrom(b);
      scalars.write(method.scalars.flatMap((name) => [name === method.start.scalar ? b2 : 0, 0]));
      progress.write([STATUS.running, 0, b2, b2 * goal.tolerance ** 2]);
      if (iteration && vectors.x === x) return iteration;
      iteration?.free();
      vectors.x = x;
      return (iteration = device.record(() =>
        method.iterate(operator, { space, vectors, scalars, progress }),
      ));
    }

    async function solve(x: Vector, b: Vector, goal: Goal): Promise<Report> {
      const b2 = await norm2(b);
      const recording = start(x, b, b2, goal);
      if (b2 === 0) return { stop: 'converged', iterations: 0, residual: 0 };

      let state = { iterations: 0, residual: 1 };
      while (state.iterations < goal.maxIterations) {
        for (let left = nextBatch(state, goal); left > 0; left--) recording.replay();
        const [status, iterations = 0, residual2 = NaN] = await progress.read();
        state = { iterations, residual: Math.sqrt(residual2 / b2) };
        if (status === STATUS.converged) return { stop: 'converged', ...state };
        if (status === STATUS.brokeDown || !Number.isFinite(residual2))
          return { stop: 'breakdown', ...state };
      }
      return { stop: 'iteration limit', ...state };
    }

    return { precision, solve };
  };
}
