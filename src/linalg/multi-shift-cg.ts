/**
 * Multi-shift conjugate gradients (Jegerlehner): (A + σ)x = b for many σ, at the cost of one product with A an iteration.
 * The method runs for the lowest shift, without its solution. With ρ = |r|², and β = 0 at first:
 *
 *   p ← r + βp,   α = ρ / p†(A + σ)p,   r ← r − α(A + σ)p,   β = ρ′/ρ.
 *
 * The residuals of all other shifts are multiples of r, so every solution follows from r, α and β.
 */
import type { DeviceArray } from '../compute/device-array.js';
import { reads, reals, writes } from '../compute/kernel.js';
import { Complex, type Real, when } from '../compute/language/index.js';
import type { Precision } from '../compute/program.js';
import { conclusion, reduction } from '../compute/reduce.js';
import { RecordedIterations, RUN_LENGTH } from './iterations.js';
import { ritzRange } from './lanczos.js';
import { BLOCK, type CgLog, ShiftedSolutions } from './multi-shift-solutions.js';
import { type Operator, type Vector, vectorIn } from './operator.js';
import { Packet, PACKET_REALS, packetsIn } from './packet.js';
import { paceFor } from './pace.js';
import { isRunning, noteBreakdowns, Progress } from './progress.js';
import { nothingToSolve, type Report } from './solver.js';
import { sweepsOver } from './sweep.js';
import { norm2, packetCost, setScaled } from './vectors.js';

const SCALARS = ['shift', 'rho', 'alpha', 'beta'] as const;
const slotOf = (name: (typeof SCALARS)[number]) => SCALARS.indexOf(name);
const sweep = sweepsOver({ vectors: ['r', 'next', 'p', 'Ap'], scalars: SCALARS });

const turn = sweep({
  name: 'multiShiftTurn',
  reads: ['r', 'p'],
  writes: ['p'],
  flopsPerReal: 2,
  update: ({ r, p }, { beta }) => ({ p: r.plus(beta.re, p) }),
});

const curvatures = reduction({
  name: 'multiShiftCurvature',
  terms: 2,
  parameters: { p: reads(reals(PACKET_REALS)), Ap: reads(reals(PACKET_REALS)), progress: reads(reals()) },
  cost: ({ p, Ap }) => packetCost(4, [p, Ap]),
  onlyIf: ({ progress }) => isRunning(progress),
  body(item, { p, Ap }) {
    const direction = Packet.of(p.load(item), 'real');
    return [direction.dot(Packet.of(Ap.load(item), 'real')).re, direction.norm2()];
  },
});

const findStep = conclusion({
  name: 'multiShiftFindStep',
  terms: 2,
  parameters: {
    scalars: writes(reals(2)),
    progress: writes(reals()),
    steps: writes(reals(2)),
    stepCount: writes(reals()),
  },
  body(sums, { scalars, progress, steps, stepCount }) {
    const [pAp, p2] = sums as [Real, Real];
    const scalar = (name: (typeof SCALARS)[number]) => scalars.at(slotOf(name));
    const curvature = scalar('shift').fma(p2, pAp);
    when(isRunning(progress), () => noteBreakdowns(progress, { indefiniteMatrix: curvature.le(0) }));
    when(isRunning(progress), () => {
      const [alpha, count] = [scalar('rho').div(curvature), stepCount.at(0)];
      scalars.store(slotOf('alpha'), [alpha, 0]);
      steps.store(count.truncate('u32'), [alpha, scalar('beta')]);
      stepCount.set(0, count.add(1));
    });
  },
});

const descend = sweep({
  name: 'multiShiftDescend',
  reads: ['r', 'p', 'Ap'],
  writes: ['next'],
  flopsPerReal: 6,
  update: ({ r, p, Ap }, { alpha, shift }) => ({ next: r.minus(alpha.re, Ap.plus(shift.re, p)) }),
  norms: { residual2: ({ next }) => next.norm2() },
  then: ({ residual2 }, { rho }) => ({
    scalars: { rho: new Complex(residual2), beta: new Complex(residual2.div(rho.re)) },
    residual2,
  }),
});

export interface ShiftedSystem {
  shift: number;
  /** For |b − (A + shift)x| / |b|. */
  tolerance: number;
}

export interface MultiShiftOptions {
  precision: Precision;
  /** The most shifts in one solve. */
  capacity: number;
  maxIterations: number;
}

/** A + σ must be Hermitian and positive definite. Residuals are the recursion's own, not recomputed. */
export class MultiShiftCg {
  readonly precision: Precision;
  private readonly solutions: ShiftedSolutions;
  /** Those of one block of iterations. */
  private readonly residuals: Vector[];
  private readonly p: Vector;
  private readonly Ap: Vector;
  private readonly scalars: DeviceArray<'f64'>;
  private readonly log: CgLog;
  private readonly progress: Progress;
  private readonly iterations: RecordedIterations;

  constructor(
    private readonly A: Operator,
    private readonly options: MultiShiftOptions,
  ) {
    const { space } = A;
    const { device } = space;
    const { precision, capacity, maxIterations } = options;
    this.precision = precision;
    this.solutions = new ShiftedSolutions(space, precision, capacity);
    this.residuals = Array.from({ length: BLOCK }, () => vectorIn(space, precision));
    this.p = vectorIn(space, precision);
    this.Ap = vectorIn(space, precision);
    this.scalars = device.array('f64', 2 * SCALARS.length);
    this.log = { steps: device.array('f64', 2 * maxIterations), stepCount: device.array('f64', 1) };
    this.progress = new Progress(device, precision, paceFor(device, false));
    this.iterations = new RecordedIterations(device, {
      period: BLOCK,
      runLength: RUN_LENGTH,
      iterate: (phase) => this.iterate(phase),
    });
  }

  /** From x = 0. The report is that of the lowest shift, which goes on to the tightest of the tolerances. */
  async solve(b: Vector, systems: readonly ShiftedSystem[]): Promise<Report> {
    const { solutions, residuals, progress, log } = this;
    const lowest = Math.min(...systems.map(({ shift }) => shift));
    const tolerance = Math.min(...systems.map((system) => system.tolerance));
    solutions.start(systems.map((system) => ({ ...system, delta: system.shift - lowest })));
    for (const array of [...residuals, this.p, this.Ap, log.stepCount]) array.clear();

    const r = residuals[0] as Vector;
    setScaled(r, 1, b);
    const b2 = await norm2(r);
    const scalars = { shift: lowest, rho: b2, alpha: 0, beta: 0 };
    this.scalars.write(SCALARS.flatMap((name) => [scalars[name], 0]));
    if (b2 === 0) return nothingToSolve();

    progress.start(b2, tolerance);
    const goal = { tolerance, maxIterations: this.options.maxIterations };
    const report = await progress.follow(goal, (first, end) => this.iterations.queue(first, end));
    await solutions.finish(residuals, log);
    return report;
  }

  private iterate(phase: number): void {
    const { A, residuals, p, Ap, scalars, log } = this;
    const [r, next] = [residuals[phase], residuals[(phase + 1) % BLOCK]] as [Vector, Vector];
    const progress = this.progress.array;
    const workspace = { space: A.space, vectors: { r, next, p, Ap }, scalars, progress };
    turn(workspace);
    A.apply(Ap, p);
    curvatures.launch(p.device, packetsIn(p), { p, Ap, progress }, findStep, { scalars, progress, ...log });
    if (phase === BLOCK - 1) this.solutions.absorb(residuals, log);
    descend(workspace);
  }

  /** x = the solution of one of the last solve's systems, in either precision. */
  copySolution(x: Vector, index: number): void {
    this.solutions.copyTo(x, index);
  }

  /** How far the last solve has shown the spectrum of A to reach, if it made a step. */
  async spectrumSeen(): Promise<[lowest: number, highest: number] | undefined> {
    const [count = 0] = await this.log.stepCount.read();
    if (count === 0) return undefined;
    const numbers = await this.log.steps.read(0, 2 * count);
    const steps = Array.from({ length: count }, (_, k) => ({
      alpha: numbers[2 * k] as number,
      beta: numbers[2 * k + 1] as number,
    }));
    const [shift = 0] = await this.scalars.read(2 * slotOf('shift'), 1);
    const [lowest, highest] = ritzRange(steps);
    return [lowest - shift, highest - shift];
  }
}
