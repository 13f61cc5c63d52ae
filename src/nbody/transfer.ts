/** Moves particles from a snapshot to the devices. */
import type { Device } from '../compute/device.js';
import { kernel, real, reals, writes } from '../compute/kernel.js';
import { homeDelivery } from './domains/global-order.js';
import { totalOf } from './formats/batch.js';
import type { ParticleBatch, Snapshot } from './formats/snapshot.js';
import { allocateParticles, type Particles } from './particles.js';
import { loadFour, storeFour } from './vector.js';

/** Particles, and what the host keeps of them. The ids and softenings are those of the rank's home, and stay there. */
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

type Doubles = Float64Array;
type Readable = Pick<Snapshot, 'header' | 'batches'>;
type Space = { box?: number | undefined; velocityFactor: number };
type Delivery = ReturnType<typeof homeDelivery>;

/** Reads the batches, and gives what only all of them tell. */
async function deliverAll(snapshot: Readable, { box, velocityFactor }: Space, deliver: Delivery) {
  const { counts } = snapshot.header;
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

    await deliver({ first, count: size }, [
      bodiesOf(batch, provisionalUnit, box),
      batch.velocities.map((v) => v * velocityFactor),
      // Only their bytes are copied.
      new Float64Array(batch.ids.buffer, batch.ids.byteOffset, size),
      batch.softenings ?? new Float64Array(),
    ]);
  }
  return { masses, totalMass, provisionalUnit, warnings: warningsOnBox(box, totalOf(counts), [low, high]) };
}

/** Positions are wrapped into `box`, and velocities multiplied by `velocityFactor`. Only the first rank reads. */
export async function upload(device: Device, snapshot: Readable, space: Space): Promise<Population> {
  const { counts, hasSoftenings } = snapshot.header;
  const total = totalOf(counts);
  const particles = allocateParticles(device, total, 1);
  const { count, bodies, velocities } = particles;
  const ids = new BigUint64Array(count);
  const softenings = hasSoftenings ? new Float64Array(count) : undefined;

  const deliver = homeDelivery(device, total, [4, 3, 1, hasSoftenings ? 1 : 0], (place, arrays) => {
    const [someBodies, someVelocities, someIds, someSoftenings] = arrays as [
      Doubles,
      Doubles,
      Doubles,
      Doubles,
    ];
    bodies.write(someBodies, 4 * place);
    velocities.write(someVelocities, 3 * place);
    ids.set(new BigUint64Array(someIds.buffer, someIds.byteOffset, someIds.length), place);
    softenings?.set(someSoftenings, place);
  });
  const { provisionalUnit, ...totals } = await device.ranks.lead(() => deliverAll(snapshot, space, deliver));
  const massUnit = unitNear(totals.totalMass / total);
  device.launch(scaleMasses, count, { bodies, factor: provisionalUnit / massUnit });
  return { particles: { ...particles, massUnit }, counts, ...totals, ids, softenings };
}
