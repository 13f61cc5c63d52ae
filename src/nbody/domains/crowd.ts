/** Copies of particles on the host, which ranks pass among themselves for an analysis while the run's own stay put. */
import type { Communicator } from '../../compute/ranks/communicator.js';
import { joined } from '../../io/typed-arrays.js';
import type { ParticleRange } from '../analysis/ranges.js';
import type { Particles, Share } from '../particles.js';
import { type Column, exchangeRows, startsOf } from './parcels.js';

export interface Crowd {
  numbers: Uint32Array;
  bodies: Float64Array;
  velocities: Float64Array;
}

/** Of the particles at these places. */
export async function crowdOf(
  particles: Particles,
  share: Share,
  held: readonly ParticleRange[],
): Promise<Crowd> {
  const parts = {
    numbers: [] as Uint32Array[],
    bodies: [] as Float64Array[],
    velocities: [] as Float64Array[],
  };
  for (const { first, count } of held) {
    parts.numbers.push(await share.numbers.read(first, count));
    parts.bodies.push(await particles.bodies.read(4 * first, 4 * count));
    parts.velocities.push(await particles.velocities.read(3 * first, 3 * count));
  }
  return {
    numbers: joined(parts.numbers),
    bodies: joined(parts.bodies),
    velocities: joined(parts.velocities),
  };
}

export function rowsAt(values: Float64Array, width: number, rows: Uint32Array): Float64Array {
  const picked = new Float64Array(width * rows.length);
  rows.forEach((row, place) => {
    for (let column = 0; column < width; column++)
      picked[width * place + column] = values[width * row + column] as number;
  });
  return picked;
}

export function partOf({ numbers, bodies, velocities }: Crowd, rows: Uint32Array): Crowd {
  return {
    numbers: rows.map((row) => numbers[row] as number),
    bodies: rowsAt(bodies, 4, rows),
    velocities: rowsAt(velocities, 3, rows),
  };
}

/** The rows that go to the first rank, then those that go to the second, and so on. */
export interface Routes {
  rows: Uint32Array;
  counts: number[];
}

/** `address` names each rank to which a row goes, if any. It is asked twice. */
export function routesOf(
  count: number,
  ranks: number,
  address: (row: number, sendTo: (rank: number) => void) => void,
): Routes {
  const counts = Array.from({ length: ranks }, () => 0);
  for (let row = 0; row < count; row++) address(row, (rank) => (counts[rank] as number)++);
  const next = startsOf(counts);
  const rows = new Uint32Array(next.at(-1) ?? 0);
  for (let row = 0; row < count; row++) address(row, (rank) => (rows[(next[rank] as number)++] = row));
  return { rows, counts };
}

/** Gives those that come to this rank, and how many from each. */
export function sendCrowd(
  ranks: Communicator,
  crowd: Crowd,
  { rows, counts }: Routes,
): Crowd & Pick<Routes, 'counts'> {
  const leaving = partOf(crowd, rows);
  const [numbers, bodies, velocities] = exchangeRows(ranks, [
    { type: 'u32', width: 1, values: leaving.numbers, counts },
    { type: 'f64', width: 4, values: leaving.bodies, counts },
    { type: 'f64', width: 3, values: leaving.velocities, counts },
  ]) as [Column, Column, Column];
  return {
    numbers: numbers.values as Uint32Array,
    bodies: bodies.values as Float64Array,
    velocities: velocities.values as Float64Array,
    counts: [...numbers.counts],
  };
}
