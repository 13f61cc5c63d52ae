import { bytesOf } from '../../io/typed-arrays.js';
import { describeExtents } from '../extents.js';
import { type FieldToWrite, NUMBERS_PER_SITE, sitesPerSlice } from './configuration.js';
import { FULL_BIG_ENDIAN, reordered } from './encoding.js';

/** Each time slice as it is written, and as the 32-bit words that the host holds. */
export async function* storedSlices(
  field: FieldToWrite,
): AsyncGenerator<{ stored: Uint8Array; native: Uint32Array }> {
  const misshapen = () =>
    new Error(`the slices to write are not those of a ${describeExtents(field.lattice)} lattice`);
  let count = 0;
  for await (const slice of field.slices()) {
    if (slice.length !== sitesPerSlice(field.lattice) * NUMBERS_PER_SITE) throw misshapen();
    count++;
    yield {
      stored: new Uint8Array(reordered(bytesOf(slice), FULL_BIG_ENDIAN)),
      native: new Uint32Array(slice.buffer, slice.byteOffset, 2 * slice.length),
    };
  }
  if (count !== field.lattice[3]) throw misshapen();
}
