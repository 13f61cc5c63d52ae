/** What a format's header says: where the links are, how they are encoded, and what they must add up to. */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import { describeExtents, type Extents, volumeOf } from '../extents.js';
import type { Checksum } from './checksums.js';
import { type Averages, NUMBERS_PER_SITE, type ReadableFormat, sitesPerSlice } from './configuration.js';
import { bytesPerSite, type Encoding } from './encoding.js';

export const LARGEST_EXTENT = 4096;
/** A time slice is held whole. */
const LARGEST_SLICE_BYTES = 2 ** 31 - 1;

/** A number in a header, and the unit of its last digit. */
export interface Stated {
  value: number;
  resolution: number;
}

export interface Layout extends Encoding {
  format: ReadableFormat;
  lattice: Extents;
  /** Of the first link. */
  offset: number;
  checksum?: { stated: number[]; start: () => Checksum } | undefined;
  stated?: Partial<Record<keyof Averages, Stated | undefined>>;
  /** For a format with an order of its own: the time slices, from its stored blocks of the same size. */
  arrange?: (blocks: AsyncIterable<Float64Array>) => AsyncIterable<Float64Array>;
}

export interface Reader {
  /** By the file's first bytes. */
  recognises(head: Uint8Array): boolean;
  layout(source: ByteSource, given: Extents | undefined): Promise<Layout>;
}

/** `cause` continues a sentence that starts with the file's name. */
export function refusal(source: ByteSource, cause: string): InputError {
  return new InputError(`${source.name} ${cause}`);
}

export async function readHeader(source: ByteSource, offset: number, length: number): Promise<Uint8Array> {
  const bytes = await source.read(offset, length);
  if (bytes.length < length)
    throw refusal(source, `is truncated: it ends at byte ${source.size}, in a header`);
  return bytes;
}

/** The lattice, from what the header says (as numbers or as text, if anything) and what the user gave. */
export function settleLattice(
  source: ByteSource,
  stated: readonly (number | string)[] | undefined,
  given: Extents | undefined,
): Extents {
  const extents = stated ?? given;
  if (!extents) throw refusal(source, 'does not state its size: give `lattice`, as x, y, z, t');
  const isExtent = (text: string) => /^\+?\d+$/.test(text) && +text >= 1 && +text <= LARGEST_EXTENT;
  if (extents.length !== 4 || !extents.map(String).every(isExtent)) {
    const rule = `four extents from 1 to ${LARGEST_EXTENT}`;
    throw refusal(source, `cannot have the lattice size ${quoted(extents.join('×'))}: that must be ${rule}`);
  }

  const lattice = extents.map(Number) as readonly number[] as Extents;
  const size = describeExtents(lattice);
  if (given && describeExtents(given) !== size) {
    const isTimeAlone = given.slice(0, 3).every((extent, axis) => extent === lattice[axis]);
    const hint = isTimeAlone ? '. Both count slices, of which the Schrödinger functional has T + 1' : '';
    throw refusal(source, `holds a ${size} lattice, but \`lattice\` says ${describeExtents(given)}${hint}`);
  }
  if (sitesPerSlice(lattice) * NUMBERS_PER_SITE * 8 > LARGEST_SLICE_BYTES) {
    throw refusal(source, `claims a ${size} lattice, whose time slices are too large to read (over 2 GiB)`);
  }
  return lattice;
}

export function linkBytes(lattice: Extents, encoding: Omit<Encoding, 'byteOrder'>): number {
  return volumeOf(lattice) * bytesPerSite(encoding);
}

/** For a format whose links run to the end of the file. */
export function checkFileSize(source: ByteSource, layout: Layout): Layout {
  const expected = layout.offset + linkBytes(layout.lattice, layout);
  if (source.size === expected) return layout;
  const fault = source.size < expected ? 'is truncated' : 'is too long';
  const field = `a ${describeExtents(layout.lattice)} lattice in ${layout.precision} precision`;
  throw refusal(source, `${fault}: it has ${source.size} bytes, but ${field} takes ${expected}`);
}
