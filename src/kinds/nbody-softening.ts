/** The softening lengths of an `nbody.evolve` job. */
import type { Device } from '../compute/device.js';
import { InputError } from '../io/input-error.js';
import { describeType, totalOf } from '../nbody/formats/batch.js';
import type { Softening } from '../nbody/gravity/solver.js';
import { capacityOf, homeOf } from '../nbody/particles.js';
import { firstOfEachType, type Population } from '../nbody/transfer.js';
import type { EvolveSpec } from './nbody-evolve-spec.js';
import type { Source } from './nbody-source.js';

export const SOFTENING_FIELD = 'spec.gravity.softening.length';

export interface SofteningPlan {
  kernel: Softening['kernel'];
  length: number | readonly number[] | 'file';
  /** These two, as far as they are known before the particles are read. */
  least: number;
  largest: number;
  mayDiffer: boolean;
}

function defaultLength({ header, format }: Pick<Source, 'header' | 'format'>, box: number | undefined) {
  const perSide = Math.cbrt(totalOf(header.counts));
  if (header.hasSoftenings) return 'file';
  if (header.softening?.lengths) return header.softening.lengths;
  if (box !== undefined) return box / perSide / 30;
  // A quarter of the mean spacing within the half-mass radius.
  return format === 'plummer' ? 0.4 / perSide : 0;
}

export function softeningPlan(
  given: EvolveSpec['gravity']['softening'],
  source: Pick<Source, 'header' | 'format'>,
  box: number | undefined,
): SofteningPlan {
  const { counts, hasSoftenings } = source.header;
  const kernel = given.kernel ?? source.header.softening?.kernel ?? 'spline';
  const length = given.length ?? defaultLength(source, box);
  const refusal = (message: string) => new InputError([{ field: SOFTENING_FIELD, message }]);
  if (length === 'file') {
    if (!hasSoftenings) throw refusal('is "file", but the particles come with no softening lengths');
    return { kernel, length, least: Infinity, largest: 0, mayDiffer: true };
  }
  if (typeof length === 'number') return { kernel, length, least: length, largest: length, mayDiffer: false };

  const unlisted = counts.findIndex((count, type) => count > 0 && type >= length.length);
  if (unlisted >= 0) throw refusal(`lists types from 0 on, and has none for ${describeType(unlisted)}`);
  const used = new Set(length.filter((_, type) => (counts[type] ?? 0) > 0));
  return { kernel, length, least: Math.min(...used), largest: Math.max(...used), mayDiffer: used.size > 1 };
}

/** Of the particles of a rank's home. */
function lengthOfEach(
  { kernel, length }: SofteningPlan,
  source: Source,
  population: Population,
  home: { first: number },
): Float64Array {
  const { counts, particles, softenings = new Float64Array() } = population;
  if (length === 'file') {
    const factor = kernel === 'plummer' ? (source.header.plummerKernelFactor ?? 1) : 1;
    return softenings.map((own) => own * factor);
  }
  const lengths = new Float64Array(particles.count);
  firstOfEachType(counts).forEach((first, type) =>
    lengths.fill([length].flat()[type] ?? 0, Math.max(0, first - home.first)),
  );
  return lengths;
}

/** On the device, with the smallest length beside it. */
export function softeningOf(
  device: Device,
  plan: SofteningPlan,
  source: Source,
  population: Population,
): Softening & { least: number } {
  const { kernel, largest } = plan;
  if (!plan.mayDiffer) return { kernel, length: largest, least: largest };
  const { ranks } = device;
  const lengths = lengthOfEach(plan, source, population, homeOf(totalOf(population.counts), ranks));
  const [least = 0] = ranks.min([lengths.reduce((a, b) => Math.min(a, b), Infinity)]);
  const [length = 0] = ranks.max([lengths.reduce((a, b) => Math.max(a, b), 0)]);
  return {
    kernel,
    length,
    least,
    lengths:
      least < length ? device.array('f64', capacityOf(population.particles)).write(lengths) : undefined,
  };
}
