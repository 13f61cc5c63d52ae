/** How far a run's accelerations are from direct sums in double (Ewald's, in a periodic box), on a sample of its particles. */
import type { Device } from '../../compute/device.js';
import { Guests } from '../domains/guests.js';
import { Sample, spreadNumbers } from '../domains/sample.js';
import { capacityOf, LEAST_GUESTS, type Particles, totalIn } from '../particles.js';
import { DirectSum, type Wanted } from './direct.js';
import { EWALD_CLOUD, FourierSum } from './ewald.js';
import { periodicFrame } from './frame.js';
import type { Gravity } from './gravity.js';
import { Law } from './law.js';
import { completeLongRange } from './long-range.js';
import { type Forces, outputTo } from './solver.js';

/** On several ranks, the whole sample is each rank's guest. */
const SAMPLE_SIZE = LEAST_GUESTS;

/** Of |a − a_exact| / |a_exact|, which counts as 1 where it is more. */
export type ForceError = Record<'p50' | 'p90' | 'p99' | 'max' | 'rms' | 'sampleSize', number>;

function summary(errors: number[]): ForceError {
  const sorted = errors.toSorted((a, b) => a - b);
  const percentile = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  return {
    p50: percentile(0.5),
    p90: percentile(0.9),
    p99: percentile(0.99),
    max: percentile(1),
    rms: Math.sqrt(errors.reduce((sum, error) => sum + error ** 2, 0) / errors.length),
    sampleSize: errors.length,
  };
}

export class ForceCheck {
  private readonly sample: Sample;
  private readonly guests: Guests | undefined;
  private readonly sampled: Forces;
  private readonly pairs: DirectSum;
  private readonly waves: FourierSum | undefined;

  constructor(
    private readonly device: Device,
    private readonly particles: Particles,
    private readonly gravity: Gravity,
    sampleSize = SAMPLE_SIZE,
  ) {
    const [count, total] = [capacityOf(particles), totalIn(particles)];
    const { softening, periodic } = gravity.options;
    const size = Math.min(total, sampleSize);
    this.sample = new Sample(device, particles, spreadNumbers(total, size));
    this.guests = particles.share && new Guests(device, particles, softening.lengths, size);
    this.sampled = device.array('f64', 4 * size);
    const law = new Law(softening.kernel, 'double', periodic && EWALD_CLOUD.order);
    this.pairs = new DirectSum(device, law, softening, { count, mostTargets: size });
    this.waves = periodic && new FourierSum(device, count);
  }

  static bytes(count: number, isPeriodic: boolean): number {
    const size = Math.min(count, SAMPLE_SIZE);
    return (
      Sample.bytes(size) +
      36 * size +
      DirectSum.bytes(count, size) +
      (isPeriodic ? FourierSum.bytes(count) : 0)
    );
  }

  /** Gravity must be up to date for all particles. */
  measure(): Promise<ForceError> {
    return this.device.phase('force check', async () => {
      const [found, exact] = [await this.found(), await this.exact()];
      const sumOf = (parts: Float64Array[], item: number) =>
        [0, 1, 2].map((axis) => parts.reduce((sum, part) => sum + (part[4 * item + axis] ?? 0), 0));

      const errors = Array.from({ length: this.sample.size }, (_, item) => {
        const [a, b] = [sumOf(found, item), sumOf(exact, item)];
        const difference = Math.hypot(...a.map((component, axis) => component - (b[axis] ?? 0)));
        return difference === 0 ? 0 : difference / Math.max(Math.hypot(...b), difference);
      });
      return summary(errors);
    });
  }

  private async found(): Promise<Float64Array[]> {
    const { gravity, sample } = this;
    const parts = [];
    for (const forces of [gravity.shortRange, gravity.longRange])
      if (forces) parts.push(await sample.of(forces));
    return parts;
  }

  /** A guest is in one place with the particle that it copies, which therefore does not pull it. */
  private async targets(): Promise<Wanted> {
    const { particles, sample, guests } = this;
    if (!guests) return { list: sample.numbers, size: sample.size, packed: true };
    const { lengths } = this.gravity.options.softening;
    return guests.receive(await sample.of(particles.bodies), lengths && (await sample.of(lengths, 1)));
  }

  private async exact(): Promise<Float64Array[]> {
    const { device, particles, gravity, waves, sampled: forces } = this;
    const { G, periodic } = gravity.options;
    const frame = periodic ? periodicFrame(periodic.box, EWALD_CLOUD.radius) : await gravity.findFrame();
    const wanted = await this.targets();
    if (particles.count === 0) forces.clear();
    else await this.pairs.sum(particles, frame, outputTo(forces, G, particles, frame.unit), wanted);
    const parts = [device.ranks.sum(await forces.read())];
    if (!waves || !periodic) return parts;

    const { list } = wanted;
    waves.evaluate(particles.bodies, particles.count, periodic.box, forces, list);
    completeLongRange(device, waves, { G, ...periodic }, { particles, forces, list });
    return [...parts, await forces.read()];
  }
}
