/** Gauge fields as streams of time slices, so that none is ever whole in the host's memory. */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { bytesOf } from '../../io/typed-arrays.js';
import { NUMBERS_PER_LINK, NUMBERS_PER_SITE, sitesPerSlice } from '../formats/configuration.js';
import { type Geometry, TIME } from '../geometry.js';
import type { BoundaryPhases } from '../theory.js';

/** Links that were stored in single precision are within this of the boundary fields. */
const LARGEST_MISMATCH = 1e-5;

/** Node reads, writes and hashes less than 2 GiB at once, and a slice of 160³ is more. */
const PIECE_BYTES = 2 ** 24;

function* piecesOf(slice: Float64Array): Generator<Uint8Array> {
  const bytes = bytesOf(slice);
  for (let first = 0; first < bytes.length; first += PIECE_BYTES)
    yield bytes.subarray(first, first + PIECE_BYTES);
}

/** The links of a checkpoint: little-endian doubles in the order of files, with no header. */
export async function* rawLinks(slices: AsyncIterable<Float64Array>): AsyncGenerator<Uint8Array> {
  for await (const slice of slices) yield* piecesOf(slice);
}

export async function* slicesOfRawLinks(
  source: ByteSource,
  geometry: Geometry,
): AsyncGenerator<Float64Array> {
  for (let offset = 0; offset < source.size;) {
    const slice = new Float64Array(sitesPerSlice(geometry.global) * NUMBERS_PER_SITE);
    if (offset + slice.byteLength > source.size) throw new RangeError('the links end within a time slice');
    for (const piece of piecesOf(slice)) {
      piece.set(await source.read(offset, piece.length));
      offset += piece.length;
    }
    yield slice;
  }
}

function isZeroLink(slice: Float64Array, link: number): boolean {
  const first = link * NUMBERS_PER_LINK;
  return slice[first] === 0 && slice.subarray(first, first + NUMBERS_PER_LINK).every((value) => value === 0);
}

/** Refuses a file unless the links that are zero are just those that the boundary leaves out. */
export async function* matchingBoundary(
  slices: AsyncIterable<Float64Array>,
  { boundary, global }: Geometry,
): AsyncGenerator<Float64Array> {
  let t = 0;
  for await (const slice of slices) {
    const endsTime = boundary !== 'periodic' && ++t === global[TIME];
    for (let link = 0; link < slice.length / NUMBERS_PER_LINK; link++) {
      const isAbsent = endsTime && link % 4 === TIME;
      if (isZeroLink(slice, link) === isAbsent) continue;
      if (isAbsent)
        throw new InputError(
          `its last time links are not zero, so it is periodic, and the boundary is ${boundary}`,
        );
      throw new InputError(
        boundary === 'periodic'
          ? 'it has links that are zero, so it is not periodic: set `boundary` to `open` or `schrodinger`'
          : 'it has links that are zero, other than the time links of its last slice',
      );
    }
    yield slice;
  }
}

/** The largest difference of a number in the slice's spatial links from diag exp(i · angle/L). */
export function boundaryMismatch(
  slice: Float64Array,
  { global }: Geometry,
  angles: readonly number[],
): number {
  const fixedLinks = global
    .slice(0, TIME)
    .map((L) =>
      angles.flatMap((angle, row) =>
        angles.flatMap((_, column) => (row === column ? [Math.cos(angle / L), Math.sin(angle / L)] : [0, 0])),
      ),
    );
  return slice.reduce((largest, value, place) => {
    const direction = Math.floor(place / NUMBERS_PER_LINK) % 4;
    const expected = fixedLinks[direction]?.[place % NUMBERS_PER_LINK] ?? value;
    return Math.max(largest, Math.abs(value - expected));
  }, 0);
}

/** Refuses a file of the Schrödinger functional that was made with other boundary fields. */
export async function* matchingPhases(
  slices: AsyncIterable<Float64Array>,
  geometry: Geometry,
  phases: BoundaryPhases | undefined,
): AsyncGenerator<Float64Array> {
  const anglesAt = new Map([
    [0, phases?.first],
    [geometry.global[TIME] - 1, phases?.last],
  ]);
  let t = 0;
  for await (const slice of slices) {
    const angles = anglesAt.get(t++);
    const mismatch = angles ? boundaryMismatch(slice, geometry, angles) : 0;
    if (mismatch > LARGEST_MISMATCH) {
      const remedy = 'give the `eta` and `nu`, or the `phases`, that it was made with';
      throw new InputError(
        `its boundary fields differ by ${mismatch.toPrecision(2)} from those of \`gauge\`: ${remedy}`,
      );
    }
    yield slice;
  }
}
