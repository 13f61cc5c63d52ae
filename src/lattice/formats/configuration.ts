/**
 * A gauge field as the rest of the program sees it, whatever file it came from: time slices, t = 0 first,
 * each ordered z, y, x, direction (x, y, z, t), row, column, real and imaginary part, slowest first.
 */
import type { Extents } from '../extents.js';

export const NUMBERS_PER_LINK = 18;
export const NUMBERS_PER_SITE = 4 * NUMBERS_PER_LINK;

export type ReadableFormat = 'nersc' | 'ildg' | 'scidac' | 'milc' | 'openqcd';
export type WritableFormat = 'nersc' | 'ildg';

/** Means of Re tr / 3. */
export interface Averages {
  plaquette: number;
  linkTrace: number;
}

export interface Configuration {
  readonly format: ReadableFormat;
  readonly lattice: Extents;
  readonly precision: 'single' | 'double';
  readonly byteOrder: 'big' | 'little';
  /** How many rows of each link the file stores. */
  readonly rows: 2 | 3;
  /** As the file states it, in hexadecimal. Absent where the file has none. */
  readonly checksum: string | undefined;
  /**
   * A fresh array for each time slice, with the links as stored. A corrupt file throws an InputError, at the
   * latest in place of the last slice, so nothing may be trusted until that one has come.
   */
  slices(): AsyncIterable<Float64Array>;
  /** Reads the whole file on the host, with every check that it allows. */
  verify(): Promise<Averages>;
}

export interface FieldToWrite extends Averages {
  lattice: Extents;
  /** The step of the chain that made it. */
  step: number;
  /** May be called more than once. The arrays are left unchanged. */
  slices(): AsyncIterable<Float64Array>;
}

export function sitesPerSlice([x, y, z]: Extents): number {
  return x * y * z;
}
