/** Device arrays in a checkpoint: little-endian doubles, one array after another, streamed in pieces. */
import type { DeviceArray } from '../compute/device-array.js';
import type { ByteSource } from '../io/byte-source.js';
import { bytesOf } from '../io/typed-arrays.js';

type Doubles = DeviceArray<'f64'>;

const PIECE = 2 ** 20;

function* piecesOf(arrays: readonly Doubles[]) {
  for (const array of arrays) {
    for (let first = 0; first < array.length; first += PIECE) {
      yield { array, first, length: Math.min(PIECE, array.length - first) };
    }
  }
}

export async function* savedArrays(arrays: readonly Doubles[]): AsyncGenerator<Uint8Array> {
  for (const { array, first, length } of piecesOf(arrays)) yield bytesOf(await array.read(first, length));
}

export function checkFieldBytes(source: ByteSource, expected: number): void {
  if (source.size !== expected)
    throw new Error(`${source.name} holds ${source.size} bytes of fields, and this job has ${expected}`);
}

/** `first` and `length` count doubles. */
export async function readDoubles(source: ByteSource, first: number, length: number): Promise<Float64Array> {
  // The copy is aligned, which what was read need not be.
  return new Float64Array(new Uint8Array(await source.read(8 * first, 8 * length)).buffer);
}

export async function restoreArrays(arrays: readonly Doubles[], source: ByteSource): Promise<void> {
  checkFieldBytes(
    source,
    arrays.reduce((bytes, array) => bytes + 8 * array.length, 0),
  );
  let offset = 0;
  for (const { array, first, length } of piecesOf(arrays)) {
    array.write(await readDoubles(source, offset, length), first);
    offset += length;
  }
}
