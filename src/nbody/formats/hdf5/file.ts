/** An HDF5 file to read, of which only the bytes that are needed are fetched. There is nothing to close. */
import type { Metadata } from 'h5wasm';
import type { ByteSource } from '../../../io/byte-source.js';
import { InputError } from '../../../io/input-error.js';
import { quoted } from '../../../io/quoted.js';
import { askHdf5 } from './library.js';
import { Attributes, CLASS, isNumeric } from './values.js';
import type { Hdf5Object, RawValues } from './worker.js';

/** The library's small reads are served from pages, as a source may be slow to answer. */
const PAGE_BYTES = 2 ** 16;
const MOST_PAGES = 32;
/** A chunk is unpacked whole. */
const LARGEST_CHUNK_BYTES = 2 ** 29;
const MOST_SLAB_ROWS = 2 ** 22;
/** The library takes kilobytes for each chunk that a query touches, however small the chunk. */
const MOST_CHUNK_ROWS_AT_ONCE = 1024;
/** Deflate, shuffle, Fletcher's checksum, SZIP, n-bit and scale-offset are the filters 1 to 6. */
const LAST_BUILT_IN_FILTER = 6;
const N_BIT_FILTER = 5;

export interface Dataset {
  path: string;
  shape: number[];
  metadata: Metadata;
}

function paged(source: ByteSource): ByteSource {
  const pages = new Map<number, Uint8Array>();
  async function read(offset: number, length: number): Promise<Uint8Array> {
    const within = offset % PAGE_BYTES;
    if (within + length > PAGE_BYTES) return source.read(offset, length);
    const page = pages.get(offset - within) ?? (await source.read(offset - within, PAGE_BYTES));
    if (pages.size === MOST_PAGES) pages.clear();
    pages.set(offset - within, page);
    return page.subarray(within, within + length);
  }
  return { name: source.name, size: source.size, read };
}

function chunkBytesOf({ chunks, size }: Metadata): number {
  return chunks?.reduce((product, extent) => product * extent, size) ?? 0;
}

/** What is unpacked to get at one row: its chunks, or more where a chunk has only some of the columns. */
export function slabBytesOf({ shape: [, columns = 1], metadata }: Dataset): number {
  return chunkBytesOf(metadata) * Math.ceil(columns / (metadata.chunks?.[1] || 1));
}

function obstacleIn({ metadata, filters }: Extract<Hdf5Object, { kind: 'dataset' }>): string | undefined {
  // The library would give zeros for the files that it cannot find.
  if (metadata.virtual_sources) return 'it is a virtual dataset, so give the files that hold its data';
  if (!isNumeric(metadata)) return 'it does not hold plain numbers';
  const foreign = filters.find(({ id }) => id > LAST_BUILT_IN_FILTER);
  if (foreign) return `it is compressed with the filter ${quoted(foreign.name)}, so save it again with gzip`;
  // h5wasm gives such floats in their own layout, and does not say what that is.
  if (metadata.type === CLASS.float && filters.some(({ id }) => id === N_BIT_FILTER)) {
    return 'its floats have a shortened layout (the n-bit filter), so save it again as float32';
  }
  const chunkBytes = chunkBytesOf(metadata);
  if (chunkBytes > LARGEST_CHUNK_BYTES)
    return `its chunks have ${chunkBytes} bytes, so save it with smaller ones`;
  return undefined;
}

export class Hdf5File {
  private readonly source: ByteSource;

  constructor(source: ByteSource) {
    this.source = paged(source);
  }

  fault(path: string, cause: string): InputError {
    return new InputError(`${this.source.name}, ${path}: ${cause}`);
  }

  async hasGroup(path: string): Promise<boolean> {
    return (await this.objectAt(path)).kind === 'group';
  }

  /** None, where the group is absent. */
  async attributes(path: string): Promise<Attributes> {
    if (!(await this.hasGroup(path))) return new Attributes();
    return new Attributes(await askHdf5(this.source, { ask: 'attributes', path }));
  }

  async dataset(path: string): Promise<Dataset | undefined> {
    const object = await this.objectAt(path);
    if (object.kind !== 'dataset') return undefined;
    const obstacle = obstacleIn(object);
    if (obstacle) throw this.fault(path, obstacle);
    return { path, shape: object.metadata.shape ?? [], metadata: object.metadata };
  }

  /** For reading rows in order. It keeps the rest of a chunk, which the library would unpack again. */
  rowReader(dataset: Dataset): (first: number, count: number) => Promise<RawValues> {
    const {
      metadata,
      path,
      shape: [rows = 0],
    } = dataset;
    const chunkRows = Math.min(metadata.chunks?.[0] ?? 1, MOST_SLAB_ROWS);
    const rowsAtOnce = metadata.chunks ? MOST_CHUNK_ROWS_AT_ONCE * chunkRows : Infinity;
    const rowBytes = (metadata.total_size / rows) * metadata.size;

    const bytesOf = async (first: number, end: number) => {
      const pieces = [];
      for (let from = first; from < end; from += rowsAtOnce) {
        const query = { ask: 'rows', path, first: from, count: Math.min(rowsAtOnce, end - from) } as const;
        const { bytes } = await askHdf5(this.source, query, query.count * rowBytes + slabBytesOf(dataset));
        if (query.count === end - first) return bytes;
        pieces.push(bytes);
      }
      return new Uint8Array(Buffer.concat(pieces));
    };

    let slab = { first: 0, end: 0, bytes: new Uint8Array() };
    return async (first, count) => {
      if (first < slab.first || first + count > slab.end) {
        const end = Math.min(rows, Math.ceil((first + count) / chunkRows) * chunkRows);
        slab = { first, end, bytes: await bytesOf(first, end) };
      }
      const start = (first - slab.first) * rowBytes;
      return { metadata, bytes: slab.bytes.slice(start, start + count * rowBytes) };
    };
  }

  private async objectAt(path: string): Promise<Hdf5Object> {
    const object = await askHdf5(this.source, { ask: 'object', path });
    if (object.kind === 'link') throw this.fault(path, 'it is a link to something that is not in this file');
    return object;
  }
}
