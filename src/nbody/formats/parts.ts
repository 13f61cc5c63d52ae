/** A snapshot that was written as several files. */
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../io/input-error.js';
import { pacer } from '../../io/pace.js';
import { countsByType, totalOf } from './batch.js';
import type { ParticleBatch, Snapshot } from './snapshot.js';

/** One file. The counts in its header are its own. */
export interface Part extends Snapshot {
  name: string;
  /** What the file says of the snapshot that it belongs to, in a format that can have several parts. */
  whole?: { files: number; counts: number[] };
  /** Whether even its first particles take much memory to read. */
  hasLargeChunks?: boolean;
}

/** As in snap_005.2 and snap_005.2.hdf5. */
const NUMBERED = /^(.*\.)(\d+)((?:\.(?:hdf5|h5|hdf|dat))?)$/i;

const numberOf = ({ name }: Part) => Number(NUMBERED.exec(name)?.[2] ?? Infinity);

/** The number of files in the snapshot. A file that has all the particles is whole, whatever it says. */
export function filesInWhole({ whole, header }: Part): number {
  return !whole || isDeepStrictEqual(whole.counts, header.counts) ? 1 : Math.max(1, whole.files);
}

function refuseForeign(first: Part, part: Part): void {
  const traitsOf = ({ format, header, whole }: Part) => ({
    format,
    time: header.time,
    box: header.box,
    cosmology: header.cosmology,
    units: header.units,
    'number of files': whole?.files,
    'total of particles': whole?.counts,
  });
  const expected = new Map(Object.entries(traitsOf(first)));
  for (const [trait, value] of Object.entries(traitsOf(part))) {
    if (isDeepStrictEqual(value, expected.get(trait))) continue;
    const [its, others] = [value, expected.get(trait)].map((stated) => JSON.stringify(stated ?? 'none'));
    throw new InputError(
      `${part.name} is not a part of the same snapshot as ${first.name}: its ${trait} is ${its}, not ${others}`,
    );
  }
}

async function firstBatchOf(part: Part): Promise<ParticleBatch | undefined> {
  for await (const batch of part.batches()) return batch;
  return undefined;
}

/** Parts do not state their number, so a repeat is known by its first particles. */
async function refuseRepeated(parts: readonly Part[]): Promise<void> {
  const seen = new Map<string, Part>();
  const sizes = parts.map(({ header }) => header.counts.join());
  const pace = pacer();
  for (const part of parts) {
    await pace();
    const counts = part.header.counts.join();
    if (sizes.indexOf(counts) === sizes.lastIndexOf(counts)) continue;
    const batch = await firstBatchOf(part);
    if (!batch) continue;
    const key = [counts, batch.ids.subarray(0, 16), batch.positions.subarray(0, 48)].join(';');
    const twin = seen.get(key);
    if (twin) throw new InputError(`${part.name} is given twice: it has the same particles as ${twin.name}`);
    seen.set(key, part);
  }
}

/** Names the first few, where the parts that were given are numbered. */
function describeMissing(first: Part, parts: readonly Part[], files: number): string {
  const [, stem, , extension = ''] = NUMBERED.exec(first.name) ?? [];
  const given = new Set(parts.map(numberOf));
  const count = files - parts.length;
  if (stem === undefined || given.size < parts.length || given.has(Infinity)) return `${count} of them`;
  const names = [];
  for (let number = 0; names.length < Math.min(count, 3); number++) {
    if (!given.has(number)) names.push(`${stem}${number}${extension}`);
  }
  return names.join(', ') + (count > names.length ? ` and ${count - names.length} more` : '');
}

/** Gives the warnings. The totals in headers are often wrong, so alone they refuse nothing. */
function checkComplete(first: Part, parts: readonly Part[], counts: number[]): string[] {
  const { files = 1, counts: stated = [] } = first.whole ?? {};
  if (isDeepStrictEqual(stated, counts)) return [];
  if (parts.length < files) {
    const missing = describeMissing(first, parts, files);
    throw new InputError(`${first.name} is one of ${files} parts, so give them all: ${missing} missing`);
  }
  if (parts.length > Math.max(1, files)) {
    const names =
      parts
        .slice(0, 10)
        .map(({ name }) => name)
        .join(', ') + (parts.length > 10 ? ', …' : '');
    const size = files > 1 ? `one of ${files} parts` : 'a whole snapshot';
    throw new InputError(`${first.name} is ${size}, but ${parts.length} files are given: ${names}`);
  }
  if (totalOf(stated) === 0) return [];
  return [`the header's totals are ${stated.join(', ')}, but the particles found are ${counts.join(', ')}`];
}

/** In the order given. Names do not decide it, as stored files have none. */
export async function joinParts(parts: readonly Part[]): Promise<Snapshot> {
  const [first] = parts;
  if (!first) throw new InputError('no particle file is given');
  for (const part of parts) refuseForeign(first, part);
  // A submission reads no large chunk, so then the comparison waits for the run.
  const comparesLater = parts.some(({ hasLargeChunks }) => hasLargeChunks);
  if (!comparesLater) await refuseRepeated(parts);
  const counts = countsByType((type) => totalOf(parts.map(({ header }) => header.counts[type] ?? 0)));
  const warnings = [...parts.flatMap((part) => part.warnings), ...checkComplete(first, parts, counts)];
  const filled = parts.filter(({ header }) => totalOf(header.counts) > 0);
  if (filled.length === 0) throw new InputError(`${first.name} has no particles`);
  return {
    format: first.format,
    header: { ...first.header, counts, hasSoftenings: filled.every(({ header }) => header.hasSoftenings) },
    warnings: [...new Set(warnings)],
    async *batches() {
      if (comparesLater) await refuseRepeated(parts);
      for (const part of filled) yield* part.batches();
    },
  };
}
