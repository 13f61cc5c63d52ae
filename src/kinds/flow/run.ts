/** A run of `cfd.flow`: it steps the physics, and measures, averages and saves what comes of each step. */
import { FieldAverages, type Moments, withSample } from '../../fem/flow/averages.js';
import type { Tick } from '../../fem/flow/clock.js';
import { InvertedCellError } from '../../fem/flow/motion/inversion.js';
import { Probes } from '../../fem/flow/probes.js';
import type { Peaks, StepReport } from '../../fem/flow/stepper.js';
import { cellCount, type Mesh, nodeCount } from '../../fem/mesh/mesh.js';
import { meshQuality, type MeshQuality, qualityWarnings } from '../../fem/mesh/quality.js';
import type { JsonObject, OutputFile, Simulation, SimulationContext, StepOutput } from '../kind.js';
import { loadMesh } from '../mesh/input.js';
import { refuse } from '../mesh/refusal.js';
import { restoreArrays, savedArrays } from '../saved-arrays.js';
import { flowFiles, isSaved, Snapshot } from './files.js';
import { type Physics, physicsOf } from './physics.js';
import { effortsOf, type Latest, quantitiesOf, resultOf } from './report.js';
import { type Line, lineFile, locateProbes, sampleLines } from './samples.js';
import { checkDimension, type FlowSpec } from './spec.js';
import { withEarlier } from './start.js';
import { adapts, expectedInTime, expectedSteady, stepsOf, tickOf } from './time.js';

/** Where a run stands. With the arrays, it is all that the next step depends on. */
type Standing = {
  step: number;
  peaks: Peaks;
  latest?: Latest;
  /** For a step that adapts: the last, the CFL number of one of unit length, and the times of those that were saved. */
  adapted?: { tick?: Tick; rate: number; frames: number[] };
  /** Of each observable, with the time that it has been averaged over. */
  averages?: Record<string, Moments & { duration: number }>;
  lines?: Record<string, Line>;
  quality?: MeshQuality;
};

class FlowRun implements Simulation {
  standing: Standing = { step: 0, peaks: { drivingSpeed: 0, velocity: 0 } };
  private readonly averages: FieldAverages | undefined;
  private hasInverted = false;

  constructor(
    private readonly spec: FlowSpec,
    private readonly context: SimulationContext,
    private readonly mesh: Mesh,
    private readonly physics: Physics,
    private readonly probes: Probes,
  ) {
    this.averages = spec.average && new FieldAverages(physics.fields());
  }

  /** Only of the next step, unless all steps are equal. */
  tick(step: number): Tick {
    const { adapted } = this.standing;
    return tickOf(this.spec, step, adapted?.tick, adapted?.rate);
  }

  async start(): Promise<void> {
    const { spec, context, physics, mesh } = this;
    const quality = await context.device.phase('mesh', () => meshQuality(mesh));
    for (const warning of qualityWarnings(quality)) context.log('warning', warning);
    const peaks = await withEarlier(spec, context, (earlier) => physics.stepper.start(earlier));
    const adapted = adapts(spec) && { adapted: { rate: await this.rate(), frames: [] } };
    this.standing = { step: 0, peaks, quality, ...adapted };
  }

  async restore({ values, bytes }: NonNullable<SimulationContext['saved']>): Promise<void> {
    await restoreArrays(this.arrays(), bytes);
    this.standing = values as Standing;
  }

  async advance(step: number): Promise<StepOutput> {
    const { device } = this.context;
    const tick = this.tick(step);
    this.checkReach(step, tick);
    const report = await this.physics.stepper.advance(step, this.standing.peaks).catch((error: unknown) => {
      this.hasInverted = error instanceof InvertedCellError;
      throw error;
    });
    // The step has been taken, so the run must not be stopped before it has been recorded.
    return device.interruptible(undefined, () =>
      device.phase('measure', () => this.record(step, tick, report)),
    );
  }

  evidence(): OutputFile[] {
    return this.hasInverted ? [new Snapshot(this.mesh, this.physics.fields()).vtu('last-good.vtu')] : [];
  }

  isFinished(): boolean {
    const { latest, adapted } = this.standing;
    return latest?.converged === true || this.isEnd(adapted?.tick);
  }

  save() {
    return { values: this.standing, bytes: savedArrays(this.arrays()) };
  }

  result(): JsonObject {
    const { spec, mesh } = this;
    const { step, latest, adapted, averages, lines, quality } = this.standing;
    return {
      steps: step,
      time: spec.time === 'steady' ? undefined : (adapted?.tick ?? this.tick(step)).time,
      ...resultOf(spec, latest),
      averages,
      lines,
      mesh: { dimension: mesh.dimension, nodes: nodeCount(mesh), cells: cellCount(mesh), quality },
    };
  }

  private arrays() {
    return [...this.physics.stepper.arrays(), ...(this.averages?.arrays ?? [])];
  }

  private async rate(): Promise<number> {
    return (await this.physics.stepper.rate?.()) ?? 0;
  }

  private isEnd(tick: Tick | undefined): boolean {
    const { time } = this.spec;
    return time !== 'steady' && tick?.time === time.end;
  }

  private checkReach(step: number, tick: Tick): void {
    if (!adapts(this.spec) || this.isEnd(tick) || (step < stepsOf(this.spec) && tick.length > 0)) return;
    throw new Error(
      `the time step is ${tick.length.toPrecision(3)} at t = ${tick.time.toPrecision(6)}, and time.end is out of reach: ` +
        'raise time.cfl or time.stepLimit, or coarsen the smallest cells',
    );
  }

  private async record(step: number, tick: Tick, report: StepReport): Promise<StepOutput> {
    const { spec, physics } = this;
    const latest = { ...report, probes: await this.probes.read(physics.fields()) };
    const isLast = report.converged || step === stepsOf(spec) || this.isEnd(tick);
    const standing = (this.standing = { ...this.standing, step, peaks: report.peaks, latest } as Standing);
    if (standing.adapted) {
      const frames = [...standing.adapted.frames, ...(isLast || isSaved(spec, step) ? [tick.time] : [])];
      standing.adapted = { tick, rate: await this.rate(), frames };
    }
    const quantities = quantitiesOf(spec, latest);
    this.average(tick, quantities);

    const averaged = spec.average && tick.time > spec.average.from ? (this.averages?.fields ?? []) : [];
    const snapshot = new Snapshot(this.mesh, [...physics.fields(), ...averaged]);
    if (isLast) await this.conclude(snapshot, report);
    const timeOf = (saved: number, frame: number) => standing.adapted?.frames[frame] ?? this.tick(saved).time;
    return {
      observables: {
        ...(spec.time !== 'steady' && { time: tick.time }),
        ...(standing.adapted && { timeStep: tick.length, cfl: tick.length * standing.adapted.rate }),
        ...effortsOf(latest),
        ...quantities,
      },
      files: [
        ...flowFiles(spec, snapshot, { step, isLast, timeOf }),
        ...Object.entries(standing.lines ?? {}).map(([name, line]) => lineFile(name, line)),
      ],
      expectedSteps:
        spec.time === 'steady'
          ? expectedSteady(spec, step, report)
          : expectedInTime(spec, step, tick, standing.adapted?.rate ?? 0),
    };
  }

  /** The values at the end of a step stand for as much of it as lies after the start of the averages. */
  private average({ time, length }: Tick, quantities: Record<string, number>): void {
    const elapsed = time - (this.spec.average?.from ?? Infinity);
    if (!(elapsed > 0)) return;
    const weight = Math.min(length, elapsed);
    this.averages?.add(this.physics.fields(), weight / elapsed);

    const averages = { ...this.standing.averages };
    for (const [name, value] of Object.entries(quantities)) {
      const duration = (averages[name]?.duration ?? 0) + weight;
      averages[name] = { ...withSample(averages[name], value, weight / duration), duration };
    }
    this.standing.averages = averages;
  }

  private async conclude(snapshot: Snapshot, { measured = {} }: StepReport): Promise<void> {
    for (const warning of this.physics.review(measured)) this.context.log('warning', warning);
    if (!this.spec.lines) return;
    const { mesh, values } = await snapshot.read();
    this.standing.lines = sampleLines(this.spec.lines, mesh, snapshot.fields, values);
  }
}

export async function startFlow(spec: FlowSpec, context: SimulationContext): Promise<Simulation> {
  const { device, inputs, saved, log } = context;
  const mesh = await device.phase('mesh', () => loadMesh(spec.mesh, inputs, log));
  refuse(checkDimension(spec, mesh.dimension));
  const locations = await device.phase('mesh', () => locateProbes(spec, mesh));

  const physics = await physicsOf(spec, mesh, (step) => run.tick(step), context);
  const probes = new Probes(device, mesh, locations, physics.fields(), physics.drift);
  const run: FlowRun = new FlowRun(spec, context, mesh, physics, probes);
  await (saved ? run.restore(saved) : run.start());
  return run;
}
