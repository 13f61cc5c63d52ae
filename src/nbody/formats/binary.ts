/** Arrays of numbers in a binary file, of either byte order. */
import { endianness } from 'node:os';
import type { ByteSource } from '../../io/byte-source.js';
import { viewOf } from '../../io/typed-arrays.js';

export interface Encoding {
  /** The bytes of one number. */
  width: 4 | 8;
  littleEndian: boolean;
}

export async function viewAt(source: ByteSource, offset: number, length: number): Promise<DataView> {
  return viewOf(await source.read(offset, length));
}

async function inHostOrder(source: ByteSource, offset: number, count: number, encoding: Encoding) {
  // The copy is aligned, and leaves the source's own bytes as they are.
  const { buffer } = new Uint8Array(await source.read(offset, count * encoding.width));
  if (encoding.littleEndian !== (endianness() === 'LE')) {
    if (encoding.width === 4) Buffer.from(buffer).swap32();
    else Buffer.from(buffer).swap64();
  }
  return buffer;
}

export async function realsAt(source: ByteSource, offset: number, count: number, encoding: Encoding) {
  const buffer = await inHostOrder(source, offset, count, encoding);
  return encoding.width === 8 ? new Float64Array(buffer) : new Float64Array(new Float32Array(buffer));
}

export async function idsAt(source: ByteSource, offset: number, count: number, encoding: Encoding) {
  const buffer = await inHostOrder(source, offset, count, encoding);
  return encoding.width === 8 ? new BigUint64Array(buffer) : widenedIds(new Uint32Array(buffer));
}

export function widenedIds(ids: ArrayLike<number>): BigUint64Array {
  const wide = new BigUint64Array(ids.length);
  for (let at = 0; at < ids.length; at++) wide[at] = BigInt(ids[at] ?? 0);
  return wide;
}
