/** Rows of several arrays, of which each rank sends each other one as many as it likes, in one message. */
import { HOST_ARRAY, type HostArray } from '../../compute/backend.js';
import type { Communicator } from '../../compute/ranks/communicator.js';
import { ELEMENT_BYTES, type ElementType } from '../../compute/program.js';
import { bytesOf, joined, type Numbers } from '../../io/typed-arrays.js';
import { totalOf } from '../formats/batch.js';

export interface Column {
  type: ElementType;
  /** Values in a row. */
  width: number;
  /** The rows for the first rank, or from it, then those of the second, and so on. */
  values: HostArray;
  /** Of rows, by rank. */
  counts: readonly number[];
}

/** Where each count's stretch begins, and last their total. */
export function startsOf(counts: Iterable<number>): number[] {
  let start = 0;
  return [0, ...Array.from(counts, (count) => (start += count))];
}

/** Views of consecutive stretches. */
export function cutInto<T extends Numbers>(whole: T, lengths: readonly number[]): T[] {
  const starts = startsOf(lengths);
  return lengths.map((_, part) => whole.subarray(starts[part], starts[part + 1]) as T);
}

/** The parts of an `allToAll` that sends the same to every other rank. */
export function toAllOthers({ rank, size }: Communicator, values: Float64Array): Float64Array[] {
  return Array.from({ length: size }, (_, to) => (to === rank ? new Float64Array() : values));
}

/** The bytes of each rank's rows. */
function stretchesOf({ type, width, values, counts }: Column): Uint8Array[] {
  return cutInto(
    bytesOf(values),
    counts.map((count) => count * width * ELEMENT_BYTES[type]),
  );
}

/** A parcel has the number of rows in each column, and then the columns. With no rows it is empty. */
export function exchangeRows(ranks: Communicator, columns: readonly Column[]): Column[] {
  if (ranks.size === 1) return [...columns];
  const outgoing = columns.map(stretchesOf);
  const parcels = Array.from({ length: ranks.size }, (_, rank) => {
    const header = Uint32Array.from(columns, ({ counts }) => counts[rank] ?? 0);
    const pieces = [bytesOf(header), ...outgoing.map((stretches) => stretches[rank] as Uint8Array)];
    return header.some((count) => count > 0) ? joined(pieces) : new Uint8Array();
  });

  const received = ranks.allToAll(parcels);
  const headerBytes = 4 * columns.length;
  const headers = received.map((parcel) => new Uint32Array(parcel.slice(0, headerBytes).buffer));
  const unpacked = received.map(() => headerBytes);
  return columns.map(({ type, width }, index) => {
    const counts = headers.map((header) => header[index] ?? 0);
    const column = { type, width, counts, values: new HOST_ARRAY[type](width * totalOf(counts)) };
    stretchesOf(column).forEach((stretch, rank) => {
      const from = unpacked[rank] as number;
      stretch.set((received[rank] as Uint8Array).subarray(from, from + stretch.length));
      unpacked[rank] = from + stretch.length;
    });
    return column;
  });
}
