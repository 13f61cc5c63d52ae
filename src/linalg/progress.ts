/**
 * How far a solve has come. The device counts the iterations, keeps their residuals and decides when to stop.
 * So the host may queue iterations ahead, and the answer does not depend on when it looks.
 */
import type { DeviceArray } from '../compute/device-array.js';
import type { Device } from '../compute/device.js';
import { real, reals, writes } from '../compute/kernel.js';
import { type ArrayView, type Bool, type Real, select, when } from '../compute/language/index.js';
import type { Storage } from '../compute/program.js';
import { conclusion, reduction } from '../compute/reduce.js';
import type { Vector } from './operator.js';
import { LARGEST_BATCH, type Pace } from './pace.js';
import { inPackets, Packet, packetCost, packetsIn } from './packet.js';
import { type Goal, nothingToSolve, type Report } from './solver.js';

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
const PLACE = { status: 0, iterations: 1, target2: 2, ceiling2: 3, b2: 4, drop2: 5, ring: 6 } as const;

/** Breakdowns are numbered from `brokeDown` on. */
const STATUS = { running: 0, converged: 1, brokeDown: 2 } as const;

/** A residual that has grown by this factor leaves too few digits in x for the method to recover. */
export const DIVERGENCE = { half: 1e4, single: 1e6, double: 1e12 };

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
  const target2 = progress.at(PLACE.target2).max(residual2.mul(progress.at(PLACE.drop2)));
  progress.set(PLACE.target2, target2);
  when(residual2.le(target2), () => progress.set(PLACE.status, STATUS.converged));
}

const startFrom = conclusion({
  name: 'startProgress',
  terms: 1,
  parameters: { progress: writes(reals()), tolerance2: real(), divergence2: real(), drop2: real() },
  body([sum], { progress, tolerance2, divergence2, drop2 }) {
    const b2 = sum as Real;
    const status = select(b2.eq(0), b2.like(STATUS.converged), b2.like(STATUS.running));
    const start = {
      status,
      iterations: 0,
      target2: b2.mul(tolerance2),
      ceiling2: b2.mul(divergence2),
      b2,
      drop2,
    };
    for (const [name, value] of Object.entries(start)) progress.set(PLACE[name as keyof typeof start], value);
  },
});

const resetSolution = reduction({
  name: 'startSolve',
  terms: 1,
  parameters: { vectors: inPackets(['b'], ['x', 'r']) },
  cost: ({ vectors: { x, r, b } }) => packetCost(2, [x, r, b]),
  body(item, { vectors: { x, r, b } }) {
    const reals = b.at(item);
    x.set(
      item,
      reals.map((value) => value.like(0)),
    );
    r.set(item, reals);
    return [Packet.of(reals, 'real').norm2()];
  },
});

export class Progress {
  /** Its first number is zero for as long as the method runs. */
  readonly array: DeviceArray<'f64'>;
  private history: number[] = [];
  /** How many times this solve has been resumed. */
  private round = 0;
  /** For each round, the iterations that it last took to gain a factor of e. */
  private readonly slowness: (number | undefined)[] = [];

  constructor(
    device: Device,
    private readonly storage: Storage,
    private readonly pace: Pace,
  ) {
    this.array = device.array('f64', PLACE.ring + LARGEST_BATCH);
  }

  /** For a right-hand side whose |b|² is not zero. */
  start(b2: number, tolerance: number): void {
    this.array.write([STATUS.running, 0, b2 * tolerance ** 2, b2 * DIVERGENCE[this.storage] ** 2, b2, 0]);
    this.history = [];
  }

  /** Sets x = 0 and r = b, and starts from there, without waiting for the device. */
  startWith(
    vectors: Record<'x' | 'r' | 'b', Vector>,
    { tolerance, dropFromPeak = 0 }: Goal,
    isResumed: boolean,
  ): void {
    const { x, r, b } = vectors;
    resetSolution.launch(b.device, packetsIn(b, x, r), { vectors }, startFrom, {
      progress: this.array,
      tolerance2: tolerance ** 2,
      divergence2: DIVERGENCE[this.storage] ** 2,
      drop2: dropFromPeak ** 2,
    });
    this.history = [];
    this.round = isResumed ? this.round + 1 : 0;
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
      const state = await this.array.readWhile(() => queue(end, queued));
      const [status = NaN, iterations = 0, , , b2 = NaN, , ...ring] = state;
      if (b2 === 0) return nothingToSolve();
      while (history.length < iterations)
        history.push(Math.sqrt((ring[history.length % LARGEST_BATCH] as number) / b2));

      if (status === STATUS.converged && !this.isSpoilt) {
        this.slowness[this.round] = this.slownessSoFar;
        return this.report('converged');
      }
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

  private get slownessSoFar(): number | undefined {
    const { residual } = this;
    return residual > 0 && residual < 1 ? this.history.length / -Math.log(residual) : undefined;
  }

  private nextBatch({ tolerance, maxIterations }: Goal): number {
    const done = this.history.length;
    const left = (slowness: number | undefined) => slowness && slowness * Math.log(this.residual / tolerance);
    const outlook = {
      done,
      byThisSolve: left(this.slownessSoFar),
      byLastSolve: left(this.slowness[this.round]),
    };
    const wanted = Math.floor(this.pace(outlook));
    return Math.min(wanted > 1 ? wanted : 1, LARGEST_BATCH, maxIterations - done);
  }
}
