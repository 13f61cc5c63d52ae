/** Between the particles' numbers, by which files and checkpoints have them, and the ranks that hold them. */
import type { Device } from '../../compute/device.js';
import { integer, integers, kernel, reads, writes } from '../../compute/kernel.js';
import { uint } from '../../compute/language/index.js';
import type { ParticleRange } from '../analysis/ranges.js';
import { homeOf, type Particles } from '../particles.js';
import { type Column, exchangeRows } from './parcels.js';
import { firstPlace } from './search.js';

const findPlaces = kernel({
  name: 'findPlaces',
  parameters: { bounds: writes(integers()), numbers: reads(integers()), count: integer() },
  cost: () => ({ flops: 0, bytes: 100 }),
  body(item, { bounds, numbers, count }) {
    const number = bounds.at(item);
    bounds.set(
      item,
      firstPlace(uint(0), count, (place) => numbers.at(place).ge(number)),
    );
  },
});

/** For each range of numbers, the places of those that this rank holds. */
export async function heldOf(
  { count, share }: Pick<Particles, 'count' | 'share'>,
  ranges: readonly ParticleRange[],
): Promise<readonly ParticleRange[]> {
  if (!share) return ranges;
  const { numbers } = share;
  const { device } = numbers;
  const places = await device.scope(() => {
    const ends = ranges.flatMap(({ first, count: size }) => [first, first + size]);
    const bounds = device.array('u32', ends.length).write(ends);
    device.launch(findPlaces, ends.length, { bounds, numbers, count });
    return bounds.read();
  });
  return ranges.map((_, range) => {
    const [first = 0, end = 0] = places.subarray(2 * range);
    return { first, count: end - first };
  });
}

/** The part of a range that lies in another, counted from the start of that. */
export function partWithin({ first, count }: ParticleRange, outer: ParticleRange): ParticleRange {
  const inside = (number: number) => Math.max(0, Math.min(outer.count, number - outer.first));
  return { first: inside(first), count: inside(first + count) - inside(first) };
}

/** The first rank gets the rows of the particles in a range, in their order. `read` gives those at some places. */
export async function gatherInOrder(
  particles: Particles,
  range: ParticleRange,
  width: number,
  read: (held: ParticleRange) => Promise<Float64Array>,
): Promise<Float64Array> {
  const { share } = particles;
  if (!share) return read(range);
  const { ranks } = share.numbers.device;
  const [held] = (await heldOf(particles, [range])) as [ParticleRange];
  const counts = Array.from({ length: ranks.size }, (_, rank) => (rank === 0 ? held.count : 0));
  const [{ values: numbers }, { values }] = exchangeRows(ranks, [
    { type: 'u32', width: 1, values: await share.numbers.read(held.first, held.count), counts },
    { type: 'f64', width, values: await read(held), counts },
  ]) as [Column, Column];

  if (ranks.isFirst && numbers.length !== range.count)
    throw new Error(
      `the ranks hold ${numbers.length} of the ${range.count} particles from ${range.first} on`,
    );
  const ordered = new Float64Array(values.length);
  for (let row = 0; row < numbers.length; row++) {
    const to = width * ((numbers[row] as number) - range.first);
    for (let column = 0; column < width; column++)
      ordered[to + column] = values[width * row + column] as number;
  }
  return ordered;
}

/**
 * Every rank makes this. The first calls it while it leads, with arrays of these widths for a range of particles, and
 * each rank then gets to `store` those of its home, from a place on.
 */
export function homeDelivery(
  device: Device,
  total: number,
  widths: readonly number[],
  store: (place: number, arrays: Float64Array[]) => void,
): (range: ParticleRange, arrays: readonly Float64Array[]) => Promise<void> {
  const { ranks } = device;
  const homes = Array.from({ length: ranks.size }, (_, rank) => homeOf(total, { rank, size: ranks.size }));
  let sending: readonly Float64Array[] = [];
  const deliver = device.together((range: ParticleRange) => {
    const counts = homes.map((home) => (ranks.isFirst ? partWithin(range, home).count : 0));
    const columns = widths.map((width, index): Column => ({
      type: 'f64',
      width,
      values: sending[index] ?? new Float64Array(),
      counts,
    }));
    const received = exchangeRows(ranks, columns).map(({ values }) => values as Float64Array);
    store(partWithin(range, homeOf(total, ranks)).first, received);
    return device.synchronize();
  });
  return (range, arrays) => {
    sending = arrays;
    return deliver(range);
  };
}
