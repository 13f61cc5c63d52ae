/** Moves particles between a snapshot and a device. */
import type { Device } from '../compute/device.js';
import { kernel, real, reals, writes } from '../compute/kernel.js';
import { batchRanges, consecutiveIds, totalOf } from './formats/batch.js';
import type { QuantityName } from './formats/gadget-hdf5-writer.js';
import type { ParticleBatch, Snapshot } from './formats/snapshot.js';
import type { Forces } from './gravity/solver.js';
import { allocateParticles, type Particles } from './particles.js';
import { loadFour, storeFour } from './vector.js';

/** Particles, and what the host keeps of them. */
export interface Population {
  particles: Particles;
  /** By type. */
  counts: readonly number[];
  /** By type, and in all, in the job's unit of mass. */
  masses: readonly number[];
  totalMass: number;
  /** Without these, the particles are numbered from 1. */
  ids?: BigUint64Array;
  /** The file's own, where it has them. */
  softenings?: Float64Array | undefined;
  warnings?: string[];
}

/** The place of each type's first particle. */
export function firstOfEachType(counts: readonly number[]): number[] {
  return counts.map((_, type) => totalOf(counts.slice(0, type)));
}

const scaleMasses = kernel({
  name: 'scaleMasses',
  parameters: { bodies: writes(reals(4)), factor: real() },
  cost: () => ({ flops: 1, bytes: 64 }),
  body(particle, { bodies, factor }) {
    const [position, mass] = loadFour(bodies, particle);
    storeFour(bodies, particle, position, mass.mul(factor));
  },
});

/** A power of two, so that the masses keep every digit. */
function unitNear(mass: number): number {
  return mass > 0 ? 2 ** Math.ceil(Math.log2(mass)) : 1;
}

function intoBox(x: number, box: number): number {
  const inside = x - box * Math.floor(x / box);
  return inside < box ? Math.max(inside, 0) : 0;
}

function bodiesOf(
  { positions, masses }: ParticleBatch,
  massUnit: number,
  box: number | undefined,
): Float64Array {
  const bodies = new Float64Array(4 * masses.length);
  for (let particle = 0; particle < masses.length; particle++) {
    for (let axis = 0; axis < 3; axis++) {
      const x = positions[3 * particle + axis] as number;
      bodies[4 * particle + axis] = box === undefined ? x : intoBox(x, box);
    }
    bodies[4 * particle + 3] = (masses[particle] as number) / massUnit;
  }
  return bodies;
}

/** Enough particles that they would fill a box of the right size. */
const FILLING_COUNT = 1000;

/** A box in the wrong unit is off by a large factor, which wrapping would hide. */
function warningsOnBox(
  box: number | undefined,
  count: number,
  [low, high]: readonly [number, number],
): string[] {
  if (box === undefined || count < FILLING_COUNT || (high - low < 3 * box && high - low > box / 30))
    return [];
  return [
    `the particles reach from ${low.toPrecision(4)} to ${high.toPrecision(4)}, and the box is ${box}: is it in their unit of length?`,
  ];
}

/** Positions are wrapped into `box`, and velocities multiplied by `velocityFactor`. */
export async function upload(
  device: Device,
  snapshot: Pick<Snapshot, 'header' | 'batches'>,
  { box, velocityFactor }: { box?: number | undefined; velocityFactor: number },
): Promise<Population> {
  const { counts, hasSoftenings } = snapshot.header;
  const count = totalOf(counts);
  const { bodies, velocities } = allocateParticles(device, count, 1);
  const ids = new BigUint64Array(count);
  const softenings = hasSoftenings ? new Float64Array(count) : undefined;
  const next = firstOfEachType(counts);
  const masses = counts.map(() => 0);

  // The mean mass is known only at the end, so the first masses lend their unit until then.
  let [totalMass, provisionalUnit] = [0, 1];
  let [low, high] = [Infinity, -Infinity];
  for await (const batch of snapshot.batches()) {
    const [first, size] = [next[batch.type] ?? 0, batch.masses.length];
    const mass = batch.masses.reduce((sum, one) => sum + one, 0);
    if (totalMass === 0) provisionalUnit = unitNear(mass / size);
    totalMass += mass;
    masses[batch.type] = (masses[batch.type] ?? 0) + mass;
    next[batch.type] = first + size;
    low = batch.positions.reduce((least, x) => Math.min(least, x), low);
    high = batch.positions.reduce((most, x) => Math.max(most, x), high);

    bodies.write(bodiesOf(batch, provisionalUnit, box), 4 * first);
    velocities.write(
      batch.velocities.map((v) => v * velocityFactor),
      3 * first,
    );
    ids.set(batch.ids, first);
    softenings?.set(batch.softenings ?? [], first);
    await device.synchronize();
  }
  const massUnit = unitNear(totalMass / count);
  device.launch(scaleMasses, count, { bodies, factor: provisionalUnit / massUnit });
  return {
    particles: { count, bodies, velocities, massUnit },
    counts,
    masses,
    totalMass,
    ids,
    softenings,
    warnings: warningsOnBox(box, count, [low, high]),
  };
}

/** Some of each four numbers, times a factor. */
function columns(fours: Float64Array, from: number, width: number, factor: number): Float64Array {
  const values = new Float64Array((fours.length / 4) * width);
  for (let item = 0; item < fours.length / 4; item++) {
    for (let column = 0; column < width; column++)
      values[width * item + column] = factor * (fours[4 * item + from + column] as number);
  }
  return values;
}

/** The device waits for this, and `map` takes several times as long. */
function scaleInPlace(values: Float64Array, factor: number): Float64Array {
  for (let at = 0; at < values.length; at++) values[at] = factor * (values[at] as number);
  return values;
}

export interface Contents {
  velocityFactor: number;
  /** The parts that add up to the whole force. */
  forces: readonly Forces[];
}

/** One quantity of all particles, in pieces. */
export async function* download(
  { particles, counts, ids, softenings }: Population,
  { velocityFactor, forces }: Contents,
  quantity: QuantityName,
): AsyncGenerator<Float64Array | BigUint64Array> {
  const { bodies, velocities, massUnit } = particles;

  async function forcesOn(first: number, count: number): Promise<Float64Array> {
    const sum = new Float64Array(4 * count);
    for (const part of forces) {
      (await part.read(4 * first, 4 * count)).forEach((value, at) => (sum[at] = (sum[at] as number) + value));
    }
    return sum;
  }

  for (const { first, count } of batchRanges(totalOf(counts))) {
    const read = {
      positions: async () => columns(await bodies.read(4 * first, 4 * count), 0, 3, 1),
      masses: async () => columns(await bodies.read(4 * first, 4 * count), 3, 1, massUnit),
      velocities: async () => scaleInPlace(await velocities.read(3 * first, 3 * count), velocityFactor),
      ids: () => ids?.subarray(first, first + count) ?? consecutiveIds({ first: first + 1, count }),
      softenings: () => softenings?.subarray(first, first + count) ?? new Float64Array(count),
      accelerations: async () => columns(await forcesOn(first, count), 0, 3, 1),
      potentials: async () => columns(await forcesOn(first, count), 3, 1, 1),
    };
    yield await read[quantity]();
  }
}
