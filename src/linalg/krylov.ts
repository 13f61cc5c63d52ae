/** Runs a Krylov method: an iteration is recorded once, and replayed until the device says that it has stopped. */
import { RecordedIterations, RUN_LENGTH } from './iterations.js';
import { type Operator, type Vector, vectorIn } from './operator.js';
import { paceFor } from './pace.js';
import { Progress } from './progress.js';
import { type Goal, type StorageOptions, type Report, type Solver } from './solver.js';
import type { Sweep, Workspace } from './sweep.js';
import { assign, axpby } from './vectors.js';

/** Every method has the solution x and its residual r. */
type Common = 'x' | 'r';

export interface KrylovMethod<V extends string> {
  vectors: readonly (V | Common)[];
  /** They start as zero. */
  scalars: readonly string[];
  /** Those that start as b, beside r. */
  copiesOfB: readonly V[];
  /** Those that start as zero, beside x. */
  zeros?: readonly V[];
  /** The vectors that must follow a change in the scale of r. A method that does not say cannot be resumed. */
  scaledOnResuming?: readonly V[];
  /** Works out the scalars that depend on r, at the start and whenever r has been replaced. */
  begin?: Sweep<V | Common>;
  /** The number of different iterations, which take turns. `phase` counts through them. */
  period?: number;
  iterate(operator: Operator, workspace: Workspace<V | Common>, phase: number): void;
}

/** With longer vectors, an iteration takes a GPU several times as long as a look at its residual does. */
const LONGEST_LIGHT_VECTOR = 2 ** 22;

function prepareHalf(operator: Operator): void {
  if (!operator.prepareHalf) throw new TypeError('this operator takes no vectors in 16 bits');
  operator.prepareHalf();
}

export function krylov<V extends string>(
  method: KrylovMethod<V>,
  { precision: storage, preconditioner }: StorageOptions,
): Solver {
  const { period = 1, zeros = [], scaledOnResuming } = method;
  const precision = storage === 'half' ? 'single' : storage;

  return (operator) => {
    const { space } = operator;
    const { device } = space;
    if (storage === 'half') [operator, preconditioner ?? operator].forEach(prepareHalf);
    const temporaries = method.vectors.filter((name) => name !== 'x');
    const entries = temporaries.map((name) => [name, vectorIn(space, storage)]);
    const vectors = Object.fromEntries(entries) as Record<V | Common, Vector>;
    const scalars = device.array('f64', 2 * method.scalars.length);
    const areDear = preconditioner !== undefined || space.length > LONGEST_LIGHT_VECTOR;
    const progress = new Progress(device, storage, paceFor(device, areDear));
    const workspace = { space, vectors, scalars, progress: progress.array };
    const iterations = new RecordedIterations(device, {
      period,
      runLength: preconditioner ? 1 : RUN_LENGTH,
      iterate: (phase) => method.iterate(operator, workspace, phase),
    });

    /** From x = 0 and r = b, with the other vectors and scalars as they stand. */
    function iterateToGoal(x: Vector, b: Vector, goal: Goal, isResumed: boolean): Promise<Report> {
      if (vectors.x !== x) {
        iterations.forget();
        vectors.x = x;
      }
      progress.startWith({ x, r: vectors.r, b }, goal, isResumed);
      method.begin?.(workspace);
      return progress.follow(goal, (first, end) => iterations.queue(first, end));
    }

    return {
      precision,
      storage,
      solve(x, b, goal) {
        for (const name of progress.isSpoilt ? temporaries : zeros) vectors[name].clear();
        for (const name of method.copiesOfB) assign(vectors[name], b);
        scalars.clear();
        return iterateToGoal(x, b, goal, false);
      },
      resume:
        scaledOnResuming &&
        ((x, b, goal, scale) => {
          for (const name of scaledOnResuming) axpby(0, b, scale, vectors[name]);
          return iterateToGoal(x, b, goal, true);
        }),
    };
  };
}
