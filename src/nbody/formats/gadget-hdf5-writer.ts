/** Snapshots as GADGET HDF5. The file is streamed, with one pass over the particles for each quantity. */
import { InputError } from '../../io/input-error.js';
import { totalOf } from './batch.js';
import { describingGroups, suitsOwlsLayout } from './gadget-hdf5-attributes.js';
import { type DatasetLayout, type Group, hdf5Start, type NumberType } from './hdf5/encoding.js';
import type { ParticleBatch, SnapshotHeader } from './snapshot.js';

export type QuantityName = Exclude<keyof ParticleBatch, 'type'> | 'accelerations' | 'potentials';

export interface OutputSnapshot {
  header: SnapshotHeader;
  /** One quantity of all particles, by type, in pieces of any size. */
  valuesOf(quantity: QuantityName): AsyncIterable<Float64Array | BigUint64Array>;
}

export interface OutputOptions {
  precision: 'single' | 'double';
  withForces: boolean;
}

interface Quantity {
  name: string;
  key: QuantityName;
  components: 1 | 3;
  type: NumberType;
}

function quantitiesOf(
  { hasSoftenings }: SnapshotHeader,
  { precision, withForces }: OutputOptions,
): Quantity[] {
  const type = precision === 'single' ? 'f32' : 'f64';
  const quantities: (Quantity | false)[] = [
    { name: 'Coordinates', key: 'positions', components: 3, type },
    { name: 'Velocities', key: 'velocities', components: 3, type },
    // In grams, a galaxy's particles are beyond the range of f32.
    { name: 'Masses', key: 'masses', components: 1, type: 'f64' },
    { name: 'ParticleIDs', key: 'ids', components: 1, type: 'u64' },
    hasSoftenings && { name: 'Softenings', key: 'softenings', components: 1, type },
    withForces && { name: 'Acceleration', key: 'accelerations', components: 3, type },
    withForces && { name: 'Potential', key: 'potentials', components: 1, type },
  ];
  return quantities.filter((quantity) => quantity !== false);
}

/** A coordinate below `box` stays below it. */
function inSingle(values: Float64Array, name: string, box = Infinity): Float32Array {
  const singles = new Float32Array(values);
  for (let at = 0; at < singles.length; at++) {
    const single = singles[at] as number;
    const value = values[at] as number;
    if (Math.abs(single) === Infinity) {
      throw new InputError(
        `${name} has ${value}, which is beyond single precision: save in double precision`,
      );
    }
    if (single >= box && value < box) singles[at] = box * (1 - 2 ** -23);
  }
  return singles;
}

async function* bytesOf(snapshot: OutputSnapshot, { name, key, components, type }: Quantity) {
  const { counts, box } = snapshot.header;
  let written = 0;
  for await (const values of snapshot.valuesOf(key)) {
    written += values.length;
    // Either way it is a copy, as the piece may be used again.
    const isNarrowed = type === 'f32' && values instanceof Float64Array;
    const stored = isNarrowed
      ? inSingle(values, name, key === 'positions' ? box : undefined)
      : values.slice();
    yield new Uint8Array(stored.buffer);
  }
  if (written !== components * totalOf(counts))
    throw new Error(`the ${key} do not match the header's counts`);
}

/** The same snapshot always gives the same bytes. */
export async function* gadgetHdf5File(
  snapshot: OutputSnapshot,
  options: OutputOptions,
): AsyncGenerator<Uint8Array> {
  const { header } = snapshot;
  const quantities = quantitiesOf(header, options);
  const families = header.counts.flatMap((count, type) => {
    const members: Record<string, DatasetLayout> = {};
    return count > 0 ? { name: `PartType${type}`, count, members } : [];
  });

  const datasets: DatasetLayout[] = [];
  for (const { name, components, type } of quantities) {
    for (const { count, members } of families) {
      const dataset = { type, shape: components === 1 ? [count] : [count, components] };
      datasets.push(dataset);
      members[name] = dataset;
      if (name === 'Masses' && suitsOwlsLayout(header)) members.Mass = dataset;
    }
  }
  const groups: Record<string, Group> = describingGroups(header);
  for (const { name, members } of families) groups[name] = { members };

  yield hdf5Start({ members: groups }, datasets);
  for (const quantity of quantities) yield* bytesOf(snapshot, quantity);
}
