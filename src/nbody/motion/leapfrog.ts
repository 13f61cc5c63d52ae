/**
 * Kick, drift, kick. The long-range force kicks at the ends of a step, and the short-range one there too or at those of
 * each particle's substeps. All particles are in step at the end, so positions and velocities are the whole state.
 */
import type { Device } from '../../compute/device.js';
import { kernel, optional, reads, real, reals, writes } from '../../compute/kernel.js';
import type { Gravity } from '../gravity/gravity.js';
import type { Forces, Interactions } from '../gravity/solver.js';
import { particleMemory, type Particles } from '../particles.js';
import { loadFour, storeFour, Vector, wrapped } from '../vector.js';
import type { Interval } from './interval.js';
import { type BlockSteps, Rungs } from './rungs.js';

const kickAll = kernel({
  name: 'kickAll',
  parameters: { velocities: writes(reals()), forces: reads(reals(4)), factor: real() },
  cost: () => ({ flops: 6, bytes: 80 }),
  body(particle, { velocities, forces, factor }) {
    const [acceleration] = loadFour(forces, particle);
    acceleration.fma(factor, Vector.at(velocities, particle)).storeIn(velocities, particle);
  },
});

const driftAll = kernel({
  name: 'driftAll',
  parameters: { bodies: writes(reals(4)), velocities: reads(reals()), factor: real(), box: optional(real()) },
  cost: () => ({ flops: 6, bytes: 88 }),
  body(particle, { bodies, velocities, factor, box }) {
    const [position, mass] = loadFour(bodies, particle);
    const moved = Vector.at(velocities, particle).fma(factor, position);
    storeFour(bodies, particle, box ? wrapped(moved, box) : moved, mass);
  },
});

/** Adds `factor` times the velocities to the positions, and wraps them into a periodic `box`. */
export function drift(
  device: Device,
  { count, bodies, velocities }: Particles,
  factor: number,
  box?: number,
): void {
  device.launch(driftAll, count, { bodies, velocities, factor, box });
}

export interface StepReport {
  /** On this rank. */
  interactions: Interactions;
  /** Evaluations of the short-range force. */
  substeps: number;
  /** Whether a particle asked for a higher rung than there is. */
  wantedShorter: boolean;
}

type PhaseSpace = Pick<Particles, 'bodies' | 'velocities'>;

export class Leapfrog {
  private readonly before: PhaseSpace;
  private readonly rungs: Rungs | undefined;
  private forcesAreCurrent = false;

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    private readonly gravity: Gravity,
    blockSteps?: BlockSteps,
  ) {
    const like = ({ length }: Particles['bodies']) => device.array('f64', length);
    this.before = { bodies: like(particles.bodies), velocities: like(particles.velocities) };
    this.rungs = blockSteps && new Rungs(device, particles, gravity.options.softening, blockSteps);
    if (this.rungs) gravity.domains?.weighBy(this.rungs.rungs);
  }

  static bytes(count: number, hasBlockSteps: boolean): number {
    return particleMemory(count).totalBytes + (hasBlockSteps ? 4 * count : 0);
  }

  /** The forces follow from the positions alone, and on several ranks the cuts between domains, so after a checkpoint they come out as they were. */
  async updateForces(): Promise<Interactions> {
    const interactions = await this.gravity.updateShortRange();
    await this.gravity.updateLongRange();
    this.forcesAreCurrent = true;
    return interactions;
  }

  /** Takes a step and gives what `conclude` makes of it. If either throws, the particles are as they were. */
  async step<T>(interval: Interval, conclude: (report: StepReport) => Promise<T>): Promise<T> {
    const { device, particles, before } = this;
    const undoMigration = await device.phase('integration', () => {
      copyParticles(before, particles);
      return this.gravity.domains?.remember();
    });
    try {
      if (!this.forcesAreCurrent) await this.updateForces();
      return await conclude(await device.phase('integration', () => this.integrate(interval)));
    } catch (error) {
      this.forcesAreCurrent = false;
      copyParticles(particles, before);
      undoMigration?.();
      throw error;
    }
  }

  private async integrate(interval: Interval): Promise<StepReport> {
    const { gravity, rungs } = this;
    this.kick(gravity.longRange, interval.kick(0, 0.5));
    const report = await (rungs ? this.blockSteps(interval, rungs) : this.sharedStep(interval));
    await gravity.updateLongRange();
    this.kick(gravity.longRange, interval.kick(0.5, 1));
    return report;
  }

  private async sharedStep(interval: Interval): Promise<StepReport> {
    this.kick(this.gravity.shortRange, interval.kick(0, 0.5));
    this.drift(interval.drift(0, 1));
    const interactions = await this.gravity.updateShortRange();
    this.kick(this.gravity.shortRange, interval.kick(0.5, 1));
    return { interactions, substeps: 1, wantedShorter: false };
  }

  private async blockSteps(interval: Interval, rungs: Rungs): Promise<StepReport> {
    const { gravity } = this;
    const { levels } = rungs.steps;
    const report = { interactions: { particles: 0, cells: 0 }, substeps: 0, wantedShorter: false };
    let [now, lowest] = [0, 0];
    while (now < 1) {
      const wanted = await rungs.kick(gravity.shortRange, interval, now, lowest);
      const next = now + 2 ** -Math.max(lowest, Math.min(wanted, levels));
      this.drift(interval.drift(now, next));
      [now, lowest] = [next, lowestRungEndingAt(next)];

      const felt = await gravity.updateShortRange(
        lowest > 0 ? { rungs: rungs.rungs, from: lowest } : undefined,
      );
      report.interactions.particles += felt.particles;
      report.interactions.cells += felt.cells;
      report.substeps++;
      report.wantedShorter ||= wanted > levels;
    }
    await rungs.kick(gravity.shortRange, interval, now, lowest);
    return report;
  }

  private kick(forces: Forces | undefined, factor: number): void {
    const { count, velocities } = this.particles;
    if (forces) this.device.launch(kickAll, count, { velocities, forces, factor });
  }

  private drift(factor: number): void {
    drift(this.device, this.particles, factor, this.gravity.options.periodic?.box);
  }
}

function lowestRungEndingAt(moment: number): number {
  let rung = 0;
  while (!Number.isInteger(moment * 2 ** rung)) rung++;
  return rung;
}

function copyParticles(to: PhaseSpace, from: PhaseSpace): void {
  to.bodies.copyFrom(from.bodies);
  to.velocities.copyFrom(from.velocities);
}
