/** The HDF5 snapshots of GADGET and its descendants, and of SWIFT: /Header, and a group /PartTypeN for each type. */
import type { ByteSource } from '../../io/byte-source.js';
import {
  batchRanges,
  checked,
  consecutiveIds,
  countsByType,
  describeType,
  type Range,
  totalOf,
} from './batch.js';
import { epochOf, withoutAbsent } from './epoch.js';
import { type Dialect, dialectOf } from './hdf5-dialects.js';
import { type Dataset, Hdf5File, slabBytesOf } from './hdf5/file.js';
import { type Attributes, idsIn, realsIn } from './hdf5/values.js';
import type { Part } from './parts.js';
import { type ParticleBatch, TYPE_NAMES } from './snapshot.js';

/** Even equal positions take more of a file than this, after deflate's utmost of 1032 to 1. */
const LEAST_BYTES_PER_PARTICLE = 0.005;
const LARGE_CHUNK_BYTES = 2 ** 25;

/** The particles of one type. A number stands for a dataset whose entries would all be equal. */
interface Family {
  type: number;
  count: number;
  positions: Dataset;
  velocities: Dataset | undefined;
  ids: Dataset | undefined;
  masses: Dataset | number;
  softenings: Dataset | number | undefined;
}

/** The first of these datasets that a group has. */
async function datasetIn(file: Hdf5File, group: string, names: string[], components: number, rows?: number) {
  for (const name of names) {
    const dataset = await file.dataset(`${group}/${name}`);
    if (!dataset) continue;
    const [length, width = 1, ...more] = dataset.shape;
    const isRight = length !== undefined && length === (rows ?? length) && width === components;
    if (isRight && more.length === 0) return dataset;
    const expected = `${rows ?? 'N'}${components > 1 ? ` × ${components}` : ''}`;
    throw file.fault(
      dataset.path,
      `its shape is ${dataset.shape.join(' × ') || 'a scalar'}, but should be ${expected}`,
    );
  }
  return undefined;
}

async function familyOf(file: Hdf5File, header: Attributes, dialect: Dialect, type: number) {
  const group = `/PartType${type}`;
  const stated = header.numbers('NumPart_ThisFile')?.[type] ?? 0;
  const positions = (await file.hasGroup(group))
    ? await datasetIn(file, group, ['Coordinates'], 3)
    : undefined;
  const count = positions?.shape[0] ?? 0;
  if (stated > count) {
    const found = positions ? `there are ${count}` : 'the dataset is missing';
    throw file.fault(`${group}/Coordinates`, `the header counts ${stated} particles, but ${found}`);
  }
  if (!positions || count === 0) return undefined;

  const find = (components: number, ...names: string[]) => datasetIn(file, group, names, components, count);
  const findMasses = () => find(1, 'Masses', 'Mass', 'DynamicalMasses');
  const tableMass = header.numbers('MassTable')?.[type] ?? 0;
  // GADGET looks first in the table, and SWIFT in the dataset.
  const masses =
    tableMass !== 0 && dialect.format === 'gadget-hdf5' ? tableMass : ((await findMasses()) ?? tableMass);
  if (masses === 0) throw file.fault(group, 'it has no dataset Masses, and no mass in MassTable');
  return {
    type,
    count,
    positions,
    masses,
    velocities: await find(3, 'Velocities', 'Velocity'),
    ids: await find(1, 'ParticleIDs'),
    softenings: (await find(1, 'Softenings')) ?? dialect.softeningOfType?.(type),
  } satisfies Family;
}

function warningsOf({ type, count, velocities, ids }: Family, header: Attributes): string[] {
  const stated = header.numbers('NumPart_ThisFile')?.[type] ?? 0;
  const isMiscounted = header.has('NumPart_ThisFile') && stated !== count;
  return [
    isMiscounted && `has ${count} particles, which are all read, but the header counts ${stated}`,
    !velocities && 'has no velocities, so it is taken to be at rest',
    !ids && 'has no ids, so its particles are numbered by their place in the file, from 0',
  ].flatMap((warning) => (warning ? `${describeType(type)} ${warning}` : []));
}

function hasLargeChunks({ positions, velocities, ids, masses, softenings }: Family): boolean {
  const datasets = [positions, velocities, ids, masses, softenings].filter((one) => typeof one === 'object');
  return datasets.some((dataset) => slabBytesOf(dataset) > LARGE_CHUNK_BYTES);
}

async function* batchesOf(file: Hdf5File, family: Family, firstId: number, softeningScale: number) {
  function realsOf(values: Dataset | number, components: number, scale = 1) {
    if (typeof values === 'number')
      return ({ count }: Range) => new Float64Array(components * count).fill(values);
    const read = file.rowReader(values);
    return async ({ first, count }: Range) => {
      const reals = realsIn(await read(first, count));
      return scale === 1 ? reals : reals.map((value) => value / scale);
    };
  }
  function idsOf(dataset: Dataset | undefined) {
    if (!dataset) return ({ first, count }: Range) => consecutiveIds({ first: firstId + first, count });
    const read = file.rowReader(dataset);
    return async ({ first, count }: Range) => {
      const ids = idsIn(await read(first, count));
      if (!ids) throw file.fault(dataset.path, 'not all of these are whole numbers');
      return ids;
    };
  }

  const positions = realsOf(family.positions, 3);
  const velocities = realsOf(family.velocities ?? 0, 3);
  const masses = realsOf(family.masses, 1);
  const ids = idsOf(family.ids);
  const softenings =
    family.softenings === undefined ? undefined : realsOf(family.softenings, 1, softeningScale);
  for (const range of batchRanges(family.count)) {
    yield {
      type: family.type,
      positions: await positions(range),
      velocities: await velocities(range),
      masses: await masses(range),
      ids: await ids(range),
      ...(softenings && { softenings: await softenings(range) }),
    } satisfies ParticleBatch;
  }
}

function cubicEpochOf(file: Hdf5File, header: Attributes, dialect: Dialect) {
  const sides = header.numbers('BoxSize') ?? [];
  const [box = 0] = sides;
  const { epoch, warnings } = epochOf({ ...dialect.stated, box });
  const isCube = !dialect.isStretched && sides.every((side) => Math.abs(side - box) <= 1e-9 * box);
  if (epoch.box !== undefined && !isCube) {
    const shape = dialect.isStretched ? 'stretched by LONG_X, LONG_Y or LONG_Z' : sides.join(' × ');
    throw file.fault('/Header', `the periodic box is ${shape}, and only a cube can be used`);
  }
  return { epoch, warnings };
}

async function familiesIn(file: Hdf5File, header: Attributes, dialect: Dialect): Promise<Family[]> {
  if (totalOf(header.numbers('NumPart_ThisFile')?.slice(TYPE_NAMES.length) ?? []) > 0) {
    throw file.fault('/Header', `it has particles of a type above ${TYPE_NAMES.length - 1}`);
  }
  const families = [];
  for (const type of TYPE_NAMES.keys()) families.push(await familyOf(file, header, dialect, type));
  return families.filter((family) => family !== undefined);
}

export async function openHdf5Snapshot(source: ByteSource): Promise<Part> {
  const file = new Hdf5File(source);
  if (!(await file.hasGroup('/Header'))) {
    throw file.fault('/Header', 'there is no such group, so this HDF5 file is no GADGET or SWIFT snapshot');
  }
  const header = await file.attributes('/Header');
  const dialect = await dialectOf(file, header);
  const { epoch, warnings } = cubicEpochOf(file, header, dialect);
  const families = await familiesIn(file, header, dialect);
  const counts = countsByType((type) => families.find((family) => family.type === type)?.count);
  if (totalOf(counts) * LEAST_BYTES_PER_PARTICLE > source.size) {
    throw file.fault('/Header', `${source.size} bytes cannot hold ${totalOf(counts)} particles`);
  }

  warnings.push(...families.flatMap((family) => warningsOf(family, header)));
  const hasSoftenings = families.every(({ softenings }) => softenings !== undefined);
  if (!hasSoftenings && families.some(({ softenings }) => softenings !== undefined)) {
    warnings.push('only some types have softenings, so none are read');
  }
  const { format, G, velocityExponent, plummerKernelFactor, softening, softeningScale } = dialect;
  const units = dialect.units(epoch.redshift !== undefined);
  const totals = header.numbers('NumPart_Total');
  return {
    name: source.name,
    format,
    whole: {
      files: header.number('NumFilesPerSnapshot') ?? 1,
      counts: countsByType((type) => totals?.[type]),
    },
    header: withoutAbsent({
      counts,
      ...epoch,
      units,
      G,
      velocityExponent,
      hasSoftenings,
      plummerKernelFactor,
      softening,
    }),
    warnings,
    hasLargeChunks: families.some(hasLargeChunks),
    async *batches() {
      for (const family of families) {
        const used = hasSoftenings ? family : { ...family, softenings: undefined };
        const firstId = totalOf(counts.slice(0, family.type));
        for await (const batch of batchesOf(file, used, firstId, softeningScale))
          yield checked(source.name, batch);
      }
    },
  };
}
