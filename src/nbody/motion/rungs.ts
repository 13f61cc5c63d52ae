/**
 * Block steps. A particle on rung r takes 2^r substeps in a step: the fewest that are no longer than √(2ηε / |a|).
 * It may go to a higher rung after any substep, and to a lower one only where that rung's substeps begin.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  atomics,
  integer,
  integers,
  kernel,
  optional,
  reads,
  real,
  reals,
  writes,
} from '../../compute/kernel.js';
import { breakIf, loop, uint, variable, when } from '../../compute/language/index.js';
import type { Forces, Softening } from '../gravity/solver.js';
import { capacityOf, type Particles } from '../particles.js';
import { loadFour, Vector } from '../vector.js';
import type { Interval } from './interval.js';

export interface BlockSteps {
  /** η */
  accuracy: number;
  /** The highest rung. */
  levels: number;
}

const kickRungs = kernel({
  name: 'kickRungs',
  parameters: {
    velocities: writes(reals()),
    rungs: writes(integers()),
    highestWanted: atomics(),
    forces: reads(reals(4)),
    /** For each rung: the half kick that ends a substep now, and the one that begins the next. */
    halfKicks: reads(reals()),
    softenings: optional(reads(reals())),
    softening: real(),
    urgency: real(),
    lowest: integer(),
    levels: integer(),
  },
  cost: () => ({ flops: 0, bytes: 4 }),
  body(
    particle,
    { velocities, rungs, highestWanted, forces, halfKicks, softenings, softening, urgency, lowest, levels },
  ) {
    const old = rungs.at(particle);
    when(old.ge(lowest), () => {
      const [acceleration] = loadFour(forces, particle);
      const ratio = urgency.div(softenings?.at(particle) ?? softening);
      const [substepsSquared, wanted] = [variable(acceleration.times(ratio).length()), variable(uint(0))];
      loop(() => {
        breakIf(substepsSquared.get().le(1).or(wanted.get().gt(levels)));
        substepsSquared.update((square) => square.mul(0.25));
        wanted.update((rung) => rung.add(1));
      });
      when(wanted.get().gt(highestWanted.peek(0)), () => highestWanted.atomic('max', 0, wanted.get()));

      const rung = wanted.get().max(lowest).min(levels);
      const factor = halfKicks.at(old.mul(2)).add(halfKicks.at(rung.mul(2).add(1)));
      acceleration.fma(factor, Vector.at(velocities, particle)).storeIn(velocities, particle);
      rungs.set(particle, rung);
    });
  },
});

export class Rungs {
  readonly rungs: DeviceArray<'u32'>;
  private readonly highestWanted: DeviceArray<'u32'>;
  private readonly halfKicks: DeviceArray<'f64'>;

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    private readonly softening: Softening,
    readonly steps: BlockSteps,
  ) {
    this.rungs = device.array('u32', capacityOf(particles));
    this.highestWanted = device.array('u32', 1);
    this.halfKicks = device.array('f64', 2 * (steps.levels + 1));
  }

  /**
   * Ends the substeps of the rungs from `lowest` up, and begins their next, as far as these lie within the step.
   * Gives the highest rung that a particle asks for, which may be one more than there is.
   */
  async kick(forces: Forces, interval: Interval, now: number, lowest: number): Promise<number> {
    const { device, particles, rungs, highestWanted, halfKicks, softening } = this;
    const { accuracy, levels } = this.steps;
    const factors = Array.from({ length: levels + 1 }, (_, rung) => {
      const half = rung < lowest ? 0 : 2 ** -(rung + 1);
      return [interval.kick(Math.max(0, now - half), now), interval.kick(now, Math.min(1, now + half))];
    });
    halfKicks.write(factors.flat());
    highestWanted.clear();
    device.launch(kickRungs, particles.count, {
      ...{ velocities: particles.velocities, rungs, highestWanted, forces, halfKicks, lowest, levels },
      softenings: softening.lengths,
      softening: softening.length,
      urgency: interval.durationSquared(now) / (2 * accuracy),
    });
    const [highest = 0] = device.ranks.max(await highestWanted.read());
    return highest;
  }
}
