/** Runs a Krylov method: one iteration is recorded once, and replayed until the device says that it has stopped. */
import type { Recording } from '../compute/device.js';
import type { Precision } from '../compute/program.js';
import { type Operator, type Vector, vectorIn } from './operator.js';
import type { Goal, Report, Solver } from './solver.js';
import { PROGRESS, STATUS, type Sweep, type Workspace } from './sweep.js';
import { axpby, norm2 } from './vectors.js';

/** Every method has the solution x, its residual r and a search direction p. */
type Common = 'x' | 'r' | 'p';

export interface KrylovMethod<V extends string> {
  vectors: readonly (V | Common)[];
  /** They start as zero. */
  scalars: readonly string[];
  /** Those that start as b, beside r and p. */
  copiesOfB?: readonly V[];
  /** Works out the scalars that depend on r, at the start and whenever r has been replaced. */
  begin: Sweep<V | Common>;
  iterate(operator: Operator, workspace: Workspace<V | Common>): void;
}

/** A residual that has grown by this factor leaves too few digits in x for the method to recover. */
const DIVERGENCE = { single: 1e6, double: 1e12 };

const FIRST_BATCH = 4;
const LARGEST_BATCH = 32;

/** Most of the iterations that the rate so far predicts, as one too many costs more than another look. */
function nextBatch({ iterations, residual }: Omit<Report, 'stop'>, goal: Goal): number {
  const predicted =
    residual < 1 ? (iterations * Math.log(goal.tolerance / residual)) / Math.log(residual) : FIRST_BATCH;
  return Math.min(Math.max(1, Math.floor(0.7 * predicted)), LARGEST_BATCH, goal.maxIterations - iterations);
}

export function krylov<V extends string>(method: KrylovMethod<V>, precision: Precision): Solver {
  return (operator) => {
    const { space } = operator;
    const { device } = space;
    const temporaries = method.vectors
      .filter((name) => name !== 'x')
      .map((name) => [name, vectorIn(space, precision)]);
    const vectors = Object.fromEntries(temporaries) as Record<V | Common, Vector>;
    const scalars = device.array('f64', 2 * method.scalars.length);
    const progress = device.array('f64', Object.keys(PROGRESS).length);
    const workspace = { space, vectors, scalars, progress };
    let iteration: Recording | undefined;

    function iterationOn(x: Vector): Recording {
      if (iteration && vectors.x === x) return iteration;
      iteration?.free();
      vectors.x = x;
      return (iteration = device.record(() => method.iterate(operator, workspace)));
    }

    /** From x = 0 and r = b, with the other vectors and scalars as they stand. */
    async function iterateToGoal(x: Vector, b: Vector, goal: Goal): Promise<Report> {
      const recording = iterationOn(x);
      x.clear();
      vectors.r.copyFrom(b);
      const b2 = await norm2(b);
      if (b2 === 0) return { stop: 'converged', iterations: 0, residual: 0 };
      progress.write([STATUS.running, 0, b2, b2 * goal.tolerance ** 2, b2 * DIVERGENCE[precision] ** 2]);
      method.begin(workspace);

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

    return {
      precision,
      solve(x, b, goal) {
        for (const name of ['p' as const, ...(method.copiesOfB ?? [])]) vectors[name].copyFrom(b);
        scalars.clear();
        return iterateToGoal(x, b, goal);
      },
      resume(x, b, goal, scale) {
        axpby(0, b, scale, vectors.p);
        return iterateToGoal(x, b, goal);
      },
    };
  };
}
