/** How links become bytes. */
import { endianness } from 'node:os';
import type { Configuration } from './configuration.js';

export type Encoding = Pick<Configuration, 'precision' | 'byteOrder' | 'rows'>;

const HOST_ORDER = endianness() === 'LE' ? 'little' : 'big';

/** What Ergodic writes. */
export const FULL_BIG_ENDIAN: Encoding = { precision: 'double', byteOrder: 'big', rows: 3 };

export function bytesPerSite({ precision, rows }: Omit<Encoding, 'byteOrder'>): number {
  return 4 * rows * 6 * (precision === 'single' ? 4 : 8);
}

/** An aligned copy, turned from the encoding's byte order into the host's, or back. */
export function reordered(bytes: Uint8Array, { precision, byteOrder }: Encoding): ArrayBuffer {
  const { buffer } = new Uint8Array(bytes);
  if (byteOrder === HOST_ORDER) return buffer;
  if (precision === 'single') Buffer.from(buffer).swap32();
  else Buffer.from(buffer).swap64();
  return buffer;
}

/** The numbers in a buffer that is in the host's byte order. */
export function numbersIn(buffer: ArrayBuffer, { precision }: Encoding): Float64Array {
  return precision === 'double' ? new Float64Array(buffer) : new Float64Array(new Float32Array(buffer));
}
