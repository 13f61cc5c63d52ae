/** Gauge fields as streams of time slices, so that none is ever whole in the host's memory. */
import { bytesOf } from '../../compute/backend.js';
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { NUMBERS_PER_LINK } from '../formats/configuration.js';
import type { Geometry } from '../geometry.js';
import { type GaugeField, LINK_BYTES } from './field.js';

/** The links of a checkpoint: little-endian doubles in the order of files, with no header. */
export async function* rawLinks(gauge: GaugeField): AsyncGenerator<Uint8Array> {
  for await (const slice of gauge.slices()) yield bytesOf(slice);
}

export async function* slicesOfRawLinks(
  source: ByteSource,
  geometry: Geometry,
): AsyncGenerator<Float64Array> {
  const sliceBytes = 4 * geometry.sliceVolume * LINK_BYTES;
  for (let offset = 0; offset < source.size; offset += sliceBytes) {
    // The copy is aligned, which what was read need not be.
    yield new Float64Array(new Uint8Array(await source.read(offset, sliceBytes)).buffer);
  }
}

/** Files with open boundaries hold links that are zero, and no SU(3) matrix is nearest to those. */
export async function* refusingZeroLinks(slices: AsyncIterable<Float64Array>): AsyncGenerator<Float64Array> {
  for await (const slice of slices) {
    for (let first = 0; first < slice.length; first += NUMBERS_PER_LINK) {
      if (
        slice[first] === 0 &&
        slice.subarray(first, first + NUMBERS_PER_LINK).every((value) => value === 0)
      ) {
        throw new InputError(
          'it has links that are zero, as open boundaries do, so no periodic chain can start from it',
        );
      }
    }
    yield slice;
  }
}
