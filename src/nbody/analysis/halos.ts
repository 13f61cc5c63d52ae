/** Friends-of-friends halos (Davis, Efstathiou, Frenk and White 1985), found exactly and wholly on the device. */
import type { MemoryNeed } from '../../compute/description.js';
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { integer, integers, kernel, writes } from '../../compute/kernel.js';
import type { Particles } from '../particles.js';
import { sortIntoHalos } from './halos/membership.js';
import { type Halo, measureHalos, MOMENTS_BYTES, SURVEY_BYTES } from './halos/properties.js';
import { spaceOf } from './halos/space.js';
import { countIn, disjointRanges, type ParticleRange } from './ranges.js';

export type { Halo };

export interface HaloOptions {
  /** The side of a periodic box. Without it, space is open. */
  box?: number | undefined;
  /** Two particles are friends when they are no further apart than this. */
  linkingDistance: number;
  minMembers: number;
  /** The particles to include; by default, all. */
  ranges?: readonly ParticleRange[] | undefined;
}

/** Where each particle is a clump: its index, halo, clump, set and size, 4 words of the table, and the crowds' boxes. */
const BYTES_PER_PARTICLE = 5 * 4 + 16 + 2;

/** The most that `findHalos` takes beside the particles, when it includes `count` of them. */
export function haloBytes(count: number): MemoryNeed {
  return {
    totalBytes: BYTES_PER_PARTICLE * count + MOMENTS_BYTES,
    largestBufferBytes: Math.max(SURVEY_BYTES * count, MOMENTS_BYTES),
  };
}

const listIndices = kernel({
  name: 'listIndices',
  parameters: { indices: writes(integers()), place: integer(), first: integer() },
  cost: () => ({ flops: 0, bytes: 4 }),
  body: (item, { indices, place, first }) => indices.set(place.add(item), first.add(item)),
});

function indicesIn(device: Device, ranges: readonly ParticleRange[]): DeviceArray<'u32'> {
  const indices = device.array('u32', countIn(ranges));
  let place = 0;
  for (const { first, count } of ranges) {
    device.launch(listIndices, count, { indices, place, first });
    place += count;
  }
  return indices;
}

/** The largest come first, and of equal ones, that with the lowest member. */
export const byHaloSize = (a: Halo, b: Halo) => b.members - a.members || a.firstMember - b.firstMember;

/** Of one rank's particles, in the order `byHaloSize`. */
export async function findHalos(device: Device, particles: Particles, options: HaloOptions): Promise<Halo[]> {
  const { box, linkingDistance, minMembers, ranges } = options;
  if (!(linkingDistance > 0 && Number.isFinite(linkingDistance))) {
    throw new RangeError(`a linking distance must be positive and finite, and is ${linkingDistance}`);
  }
  return device.scope(async () => {
    const order = indicesIn(device, disjointRanges(particles.count, ranges));
    if (order.length < Math.max(1, minMembers)) return [];
    const sorted = { space: spaceOf(linkingDistance, box), bodies: particles.bodies, order };
    const halos = await measureHalos(sorted, particles, await sortIntoHalos(sorted, minMembers));
    return halos.sort(byHaloSize);
  });
}
