/**
 * How far a solve has come. The device counts the iterations, keeps their residuals and decides when to stop.
 * So the host may queue iterations ahead, and the answer does not depend on when it looks.
 */
import type { DeviceArray } from '../compute/device-array.js';
import type { Device } from '../compute/device.js';
import { type ArrayView, type Bool, type Real, when } from '../compute/language/index.js';
import type { Storage } from '../compute/program.js';
import type { Goal, Report } from './solver.js';

const BREAKDOWNS = {
  diverged: 'the residual grew without bound',
  indefiniteMatrix: 'the matrix is not positive definite',
  indefinitePreconditioner:
    'the preconditioner, or the matrix that it was made from, is not positive definite',
  singular: 'the matrix or the preconditioner is singular',
  noStep: 'the length of a step needed a division by zero',
  lostShadow: 'the residual became orthogonal to the shadow residual',
  noDescent: 'the step that minimises the residual was zero',
};
const BREAKDOWN_NAMES = Object.keys(BREAKDOWNS) as (keyof typeof BREAKDOWNS)[];

/** The ways in which a method may be unable to go on, each with its condition. */
export type Breakdowns = Partial<Record<keyof typeof BREAKDOWNS, Bool>>;

/** The places in the array. The last begins a ring of |r|² after each iteration, as long as the largest batch. */
const PLACE = { status: 0, iterations: 1, target2: 2, ceiling2: 3, ring: 4 } as const;

/** Breakdowns are numbered from `brokeDown` on. */
const STATUS = { running: 0, converged: 1, brokeDown: 2 } as const;

/** A residual that has grown by this factor leaves too few digits in x for the method to recover. */
export const DIVERGENCE = { half: 1e4, single: 1e6, double: 1e12 };

const LARGEST_BATCH = 32;

export function isRunning(progress: ArrayView<Real>): Bool {
  return progress.at(PLACE.status).eq(STATUS.running);
}

export function noteBreakdowns(progress: ArrayView<Real>, breakdowns: Breakdowns): void {
  BREAKDOWN_NAMES.forEach((name, index) => {
    const happened = breakdowns[name];
    if (happened) when(happened, () => progress.set(PLACE.status, STATUS.brokeDown + index));
  });
}

/** Counts an iteration that left this |r|². Convergence overrides a breakdown noted just before. */
export function noteIteration(progress: ArrayView<Real>, residual2: Real): void {
  const iterations = progress.at(PLACE.iterations);
  progress.set(iterations.truncate('u32').rem(LARGEST_BATCH).add(PLACE.ring), residual2);
  progress.set(PLACE.iterations, iterations.add(1));
  noteBreakdowns(progress, { diverged: residual2.gt(progress.at(PLACE.ceiling2)) });
  when(residual2.le(progress.at(PLACE.target2)), () => progress.set(PLACE.status, STATUS.converged));
}

/** How many iterations to queue before the next look, from the number done and the number that seem to be left. */
export type Pace = (done: number, predicted: number | undefined) => number;

/**
 * One iteration too many costs more than another look, and far more if it applies a preconditioner. A prediction from
 * a few iterations is wild, so a batch at most doubles their number. On `cpu` a look costs nothing.
 */
export function paceFor(device: Device, isPreconditioned: boolean): Pace {
  if (device.info.backend === 'cpu') return () => 1;
  const [first, most] = isPreconditioned ? [1, 8] : [4, LARGEST_BATCH];
  return (done, predicted = Infinity) => Math.min(0.5 * predicted, Math.max(first, done), most);
}

export class Progress {
  /** Its first number is zero for as long as the method runs. */
  readonly array: DeviceArray<'f64'>;
  private history: number[] = [];
  private b2 = 0;

  constructor(
    device: Device,
    private readonly storage: Storage,
    private readonly pace: Pace,
  ) {
    this.array = device.array('f64', PLACE.ring + LARGEST_BATCH);
  }

  /** For a right-hand side whose |b|² is not zero. */
  start(b2: number, tolerance: number): void {
    this.array.write([STATUS.running, 0, b2 * tolerance ** 2, b2 * DIVERGENCE[this.storage] ** 2]);
    this.history = [];
    this.b2 = b2;
  }

  /** Has `queue` queue iterations, by their numbers, until the goal is met. A later call may raise the limit. */
  async follow(goal: Goal, queue: (first: number, end: number) => void): Promise<Report> {
    const { history } = this;
    let queued = history.length;
    while (history.length < goal.maxIterations) {
      const batch = this.nextBatch(goal);
      const end = history.length + batch;
      queue(queued, end);

      // While the end seems far, one more iteration keeps the device busy during the look.
      queued = batch > 1 && end < goal.maxIterations ? end + 1 : end;
      const [status = NaN, iterations = 0, , , ...ring] = await this.array.readWhile(() =>
        queue(end, queued),
      );
      while (history.length < iterations)
        history.push(Math.sqrt((ring[history.length % LARGEST_BATCH] as number) / this.b2));

      if (status === STATUS.converged && !this.isSpoilt) return this.report('converged');
      const breakdown = BREAKDOWN_NAMES[status - STATUS.brokeDown];
      if (breakdown) return { ...this.report('breakdown'), cause: BREAKDOWNS[breakdown] };
      if (this.isSpoilt)
        return { ...this.report('breakdown'), cause: 'a number overflowed or was not finite' };
    }
    return this.report('iteration limit');
  }

  /** Whether the last solve may have left NaN in the padding of its vectors, which no operator overwrites. */
  get isSpoilt(): boolean {
    return !Number.isFinite(this.residual);
  }

  private get residual(): number {
    return this.history.at(-1) ?? 1;
  }

  private report(stop: Report['stop']): Report {
    return { stop, iterations: this.history.length, residual: this.residual, history: this.history };
  }

  /** The prediction takes the mean rate so far. */
  private nextBatch({ tolerance, maxIterations }: Goal): number {
    const { residual } = this;
    const done = this.history.length;
    const predicted = residual < 1 ? (done * Math.log(tolerance / residual)) / Math.log(residual) : undefined;
    const wanted = Math.floor(this.pace(done, predicted));
    return Math.min(wanted > 1 ? wanted : 1, LARGEST_BATCH, maxIterations - done);
  }
}
