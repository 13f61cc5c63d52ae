/** What a picture shows: a square in the plane of two axes. */
import { Sample } from '../../domains/sample.js';
import type { Particles } from '../../particles.js';
import { countIn, type ParticleRange } from '../ranges.js';
import { quantile } from './quantile.js';

export interface Frame {
  left: number;
  bottom: number;
  side: number;
}

/** The axes that point right and up, as 0, 1 or 2. */
export interface Plane {
  across: number;
  up: number;
}

const MOST_SAMPLES = 2 ** 15;
/** An outlier is this many times further from the median than three quarters of the particles are. */
const OUTLIER_FENCE = 10;
/** Of the others, this share may lie past each edge before the margin is added. */
const TAIL = 0.01;
const MARGIN = 1.3;
/** The least side, relative to the distance from the origin, at which doubles still tell pixels apart. */
const LEAST_RELATIVE_SIDE = 1e-9;

export const SAMPLE_BYTES = Sample.bytes(MOST_SAMPLES);

/** Four values for each. */
function sampleOf(particles: Particles, ranges: readonly ParticleRange[]): Promise<Float64Array> {
  const stride = Math.max(1, Math.ceil(countIn(ranges) / MOST_SAMPLES));
  // A different particle of each stride, by Knuth's multiplicative hash, so as not to beat with a lattice.
  const within = (item: number) => Math.floor(((Math.imul(item, 0x9e3779b9) >>> 0) * stride) / 2 ** 32);
  const numbers = ranges.flatMap(({ first, count }) =>
    Array.from({ length: Math.floor(count / stride) }, (_, item) => first + item * stride + within(item)),
  );
  return new Sample(particles.bodies.device, particles, numbers).of(particles.bodies);
}

function withoutOutliers(xs: Float64Array, ys: Float64Array): [Float64Array, Float64Array] {
  const [x0, y0] = [quantile(xs.toSorted(), 0.5), quantile(ys.toSorted(), 0.5)];
  const distances = xs.map((x, item) => Math.hypot(x - x0, (ys[item] as number) - y0));
  const fence = OUTLIER_FENCE * quantile(distances.filter((distance) => distance > 0).sort(), 0.75);
  const isInside = (_: number, item: number) => (distances[item] as number) <= fence;
  return [xs.filter(isInside), ys.filter(isInside)];
}

function spanOf(coordinates: Float64Array): { centre: number; width: number } {
  const sorted = coordinates.toSorted();
  const [low, high] = [quantile(sorted, TAIL), quantile(sorted, 1 - TAIL)];
  return { centre: (low + high) / 2, width: high - low };
}

/** A frame about the bulk of the particles, judged from a sample. Where they all coincide, its side is 1. */
export async function frameOfBulk(
  particles: Particles,
  ranges: readonly ParticleRange[],
  { across, up }: Plane,
): Promise<Frame> {
  const bodies = await sampleOf(particles, ranges);
  const along = (axis: number) => bodies.filter((_, index) => index % 4 === axis);

  const [xs, ys] = withoutOutliers(along(across), along(up));
  const [x, y] = [spanOf(xs), spanOf(ys)];
  const least = LEAST_RELATIVE_SIDE * Math.hypot(x.centre, y.centre);
  const side = Math.max(MARGIN * Math.max(x.width, y.width) || 1, least);
  return { left: x.centre - side / 2, bottom: y.centre - side / 2, side };
}
