/**
 * openQCD's export format, little-endian: the extents t, x, y, z, the mean of Re tr U_p, then the odd sites in
 * the order t, x, y, z, with z fastest. For each direction t, x, y, z a site has U_μ(x), then U_μ(x − μ).
 */
import { viewOf } from '../../io/typed-arrays.js';
import type { Extents } from '../extents.js';
import { NUMBERS_PER_LINK, NUMBERS_PER_SITE } from './configuration.js';
import { checkFileSize, LARGEST_EXTENT, type Reader, readHeader, settleLattice } from './layout.js';

const HEADER_BYTES = 24;
const PLAQUETTE_AT = 16;
const TIME = 3;

function extentsIn(header: Uint8Array): number[] {
  return [4, 8, 12, 0].map((offset) => viewOf(header).getInt32(offset, true));
}

export const openQcdReader: Reader = {
  /** There is no magic number, but few other files start with four small even integers. */
  recognises: (head) =>
    head.length >= PLAQUETTE_AT &&
    extentsIn(head).every((extent) => extent > 0 && extent <= LARGEST_EXTENT && extent % 2 === 0),

  async layout(source, given) {
    const header = await readHeader(source, 0, HEADER_BYTES);
    const lattice = settleLattice(source, extentsIn(header), given);
    return checkFileSize(source, {
      format: 'openqcd',
      lattice,
      precision: 'double',
      byteOrder: 'little',
      rows: 3,
      offset: HEADER_BYTES,
      stated: { plaquette: { value: viewOf(header).getFloat64(PLAQUETTE_AT, true) / 3, resolution: 0 } },
      arrange: (blocks) => timeSlices(lattice, blocks),
    });
  },
};

/** The time links of a slice's even sites are stored with the odd sites of the next. */
async function* timeSlices(
  lattice: Extents,
  blocks: AsyncIterable<Float64Array>,
): AsyncGenerator<Float64Array> {
  let first: Float64Array | undefined;
  let previous: Float64Array | undefined;
  let t = 0;
  for await (const block of blocks) {
    if (previous) yield timeSlice(lattice, t++, previous, block);
    first ??= block;
    previous = block;
  }
  if (first && previous) yield timeSlice(lattice, t, previous, first);
}

function timeSlice([nx, ny, nz]: Extents, t: number, block: Float64Array, next: Float64Array): Float64Array {
  const slice = new Float64Array(block.length);
  const storedAt = (x: number, y: number, z: number) => (((x * ny + y) * nz + z) >> 1) * 2 * NUMBERS_PER_SITE;
  const forward = (mu: number) => ((mu + 1) % 4) * 2 * NUMBERS_PER_LINK;
  const arriving = (mu: number) => forward(mu) + NUMBERS_PER_LINK;
  let filled = 0;
  const append = (from: Float64Array, link: number) => {
    for (let i = 0; i < NUMBERS_PER_LINK; i++) slice[filled + i] = from[link + i] as number;
    filled += NUMBERS_PER_LINK;
  };

  for (let z = 0; z < nz; z++) {
    for (let y = 0; y < ny; y++) {
      for (let x = 0; x < nx; x++) {
        if ((t + x + y + z) % 2 === 1) {
          for (let mu = 0; mu <= TIME; mu++) append(block, storedAt(x, y, z) + forward(mu));
        } else {
          append(block, storedAt((x + 1) % nx, y, z) + arriving(0));
          append(block, storedAt(x, (y + 1) % ny, z) + arriving(1));
          append(block, storedAt(x, y, (z + 1) % nz) + arriving(2));
          append(next, storedAt(x, y, z) + arriving(TIME));
        }
      }
    }
  }
  return slice;
}
