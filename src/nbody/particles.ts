/**
 * Particles on a device. They keep their order for a whole run: by type, and within a type as they were given.
 * A particle's number is its place in that order. Each of several ranks holds some of them, by rising number.
 */
import type { MemoryNeed } from '../compute/description.js';
import type { DeviceArray } from '../compute/device-array.js';
import type { Device } from '../compute/device.js';
import { integer, integers, kernel, writes } from '../compute/kernel.js';
import { InputError } from '../io/input-error.js';
import type { ParticleRange } from './analysis/ranges.js';

export interface Particles {
  /** On this rank. On one of several it changes as they migrate, and the arrays have room for more. */
  count: number;
  /** x, y, z and mass. In a periodic box of side L, each coordinate is in [0, L). A mass may be zero. */
  readonly bodies: DeviceArray<'f64'>;
  /** Three for each particle. In an expanding box they are a² dx/dt, which is a times the peculiar velocity. */
  readonly velocities: DeviceArray<'f64'>;
  /** The masses in `bodies` are in this unit, which is within a factor of two of their mean, so that any fit in f32. */
  readonly massUnit: number;
  /** Only on several ranks. */
  readonly share?: Share | undefined;
}

export interface Share {
  /** On all ranks. */
  readonly total: number;
  /** Of those that this rank holds. */
  readonly numbers: DeviceArray<'u32'>;
}

/** Their numbers have 32 bits, with room for a kernel to round a count up. */
export const MOST_PARTICLES = 2 ** 31;

/** A rank whose particles are cheap may hold this many times the mean. */
const MOST_OVER_MEAN = 1.3;

/** Places that always stay free behind a rank's own particles, for those of others whose forces it helps to sum. */
export const LEAST_GUESTS = 1024;

/** The most particles that a rank owns. */
export function mostOwned(total: number, ranks: number): number {
  return Math.min(total, Math.ceil((MOST_OVER_MEAN * total) / ranks) + 64);
}

/** The length of a rank's arrays. */
export function capacityFor(total: number, ranks: number): number {
  return ranks === 1 ? total : mostOwned(total, ranks) + Math.max(LEAST_GUESTS, ranks);
}

export const capacityOf = ({ bodies }: Pick<Particles, 'bodies'>) => bodies.length / 4;
export const totalIn = ({ count, share }: Pick<Particles, 'count' | 'share'>) => share?.total ?? count;

/** The numbers with which a rank starts, when the particles are made, read or restored. */
export function homeOf(total: number, { rank, size }: { rank: number; size: number }): ParticleRange {
  const firstOf = (which: number) => Math.floor((total * which) / size);
  return { first: firstOf(rank), count: firstOf(rank + 1) - firstOf(rank) };
}

export function particleMemory(total: number, ranks = 1): MemoryNeed {
  const capacity = capacityFor(total, ranks);
  return { totalBytes: (7 * 8 + (ranks > 1 ? 4 : 0)) * capacity, largestBufferBytes: 4 * 8 * capacity };
}

export const countUp = kernel({
  name: 'countUp',
  parameters: { numbers: writes(integers()), first: integer() },
  cost: () => ({ flops: 0, bytes: 4 }),
  body: (item, { numbers, first }) => numbers.set(item, first.add(item)),
});

/** Each rank gets those of its home. */
export function allocateParticles(device: Device, total: number, massUnit: number): Particles {
  if (total > MOST_PARTICLES)
    throw new InputError(`a job takes at most ${MOST_PARTICLES} particles, and this has ${total}`);
  const { ranks } = device;
  const capacity = capacityFor(total, ranks.size);
  const { first, count } = homeOf(total, ranks);
  const share = ranks.size > 1 ? { total, numbers: device.array('u32', capacity) } : undefined;
  if (share) device.launch(countUp, count, { numbers: share.numbers, first });
  return {
    count,
    massUnit,
    share,
    bodies: device.array('f64', 4 * capacity),
    velocities: device.array('f64', 3 * capacity),
  };
}
