/** Streams a file's links, and refuses them if anything shows that they are not the ones that were written. */
import type { ByteSource } from '../../io/byte-source.js';
import { pacer } from '../../io/pace.js';
import { volumeOf } from '../extents.js';
import type { RunningAverages } from './averages.js';
import { type Checksum, hexadecimal } from './checksums.js';
import { type Averages, NUMBERS_PER_LINK, NUMBERS_PER_SITE, sitesPerSlice } from './configuration.js';
import { bytesPerSite, numbersIn, reordered } from './encoding.js';
import { type Layout, refusal } from './layout.js';
import { distanceFromSu3, withThirdRows } from './links.js';

/**
 * Real single-precision links miss SU(3) by up to 1e-6, and stay so when converted to double, so the limit
 * cannot depend on the file's precision. Where a checksum guards the data, it is only a test of sense.
 */
const SU3_LIMIT = { withChecksum: 1e-4, alone: 1e-5 };

/** Beyond a header's own digits. With a checksum, its averages need only confirm the order of the links. */
const AVERAGE_LIMIT = { withChecksum: 1e-5, single: 1e-6, double: 1e-12 };

/** A slice is read and checked in pieces, between which the process can do its other work. */
const SITES_PER_PIECE = 2 ** 13;

const AVERAGE_NAMES = { plaquette: 'plaquette', linkTrace: 'link trace' };

/** The last slice is held back until the file has passed. `averages`, if given, are checked against the header. */
export async function* checkedSlices(
  source: ByteSource,
  layout: Layout,
  averages: RunningAverages | undefined,
): AsyncGenerator<Float64Array> {
  const checksum = layout.checksum?.start();
  const blocks = storedBlocks(source, layout, checksum);
  let fault: string | undefined;
  let t = 0;
  for await (const slice of layout.arrange?.(blocks) ?? blocks) {
    fault ??= await linkFault(layout, slice, t);
    const isLast = ++t === layout.lattice[3];
    // After a bad link, read on: the checksum tells a damaged file from one that was written so.
    if (fault && checksum && !isLast) continue;

    await averages?.add(slice);
    if (isLast && checksum) fault = checksumFault(layout, checksum) ?? fault;
    if (isLast && averages) fault ??= averageFault(layout, await averages.result());
    if (fault) throw refusal(source, `is corrupt: ${fault}`);
    yield slice;
  }
}

/** Whole links in the file's order, as many at a time as a slice has. */
async function* storedBlocks(
  source: ByteSource,
  layout: Layout,
  checksum?: Checksum,
): AsyncGenerator<Float64Array> {
  const sites = sitesPerSlice(layout.lattice);
  const siteBytes = bytesPerSite(layout);
  for (let t = 0; t < layout.lattice[3]; t++) {
    const block = new Float64Array(sites * NUMBERS_PER_SITE);
    for (let site = 0; site < sites; site += SITES_PER_PIECE) {
      const length = Math.min(SITES_PER_PIECE, sites - site) * siteBytes;
      const stored = await source.read(layout.offset + (t * sites + site) * siteBytes, length);
      if (stored.length < length) throw refusal(source, `is truncated: it ends in time slice ${t}`);
      const native = reordered(stored, layout);
      checksum?.add(stored, new Uint32Array(native));
      const numbers = numbersIn(native, layout);
      block.set(layout.rows === 2 ? withThirdRows(numbers) : numbers, site * NUMBERS_PER_SITE);
    }
    yield block;
  }
}

async function linkFault({ lattice, checksum }: Layout, slice: Float64Array, t: number) {
  const pace = pacer();
  const [nx, ny, , nt] = lattice;
  const limit = checksum ? SU3_LIMIT.withChecksum : SU3_LIMIT.alone;
  for (let link = 0; link < slice.length; link += NUMBERS_PER_LINK) {
    if (link % (SITES_PER_PIECE * NUMBERS_PER_SITE) === 0) await pace();
    const distance = distanceFromSu3(slice, link);
    if (distance <= limit) continue;

    const numbers = slice.subarray(link, link + NUMBERS_PER_LINK);
    const direction = 'xyzt'.charAt((link / NUMBERS_PER_LINK) % 4);
    const isZero = numbers.every((number) => number === 0);
    const crossesOpenBoundary = isZero && direction === 't' && t === nt - 1;
    if (crossesOpenBoundary) continue;

    const site = Math.floor(link / NUMBERS_PER_SITE);
    const coordinates = [site % nx, Math.floor(site / nx) % ny, Math.floor(site / (nx * ny)), t];
    const name = `the ${direction} link at site (${coordinates.join(', ')})`;
    if (!numbers.every(Number.isFinite)) return `${name} holds a number that is not finite`;
    return `${name} is not in SU(3): it ${isZero ? 'is zero' : `misses by ${distance.toExponential(1)}`}`;
  }
  return undefined;
}

function checksumFault(layout: Layout, checksum: Checksum): string | undefined {
  const stated = hexadecimal(...(layout.checksum?.stated ?? []));
  const computed = hexadecimal(...checksum.sums());
  return stated === computed ? undefined : `it states the checksum ${stated}, but its links give ${computed}`;
}

function averageFault(layout: Layout, computed: Averages): string | undefined {
  const summationError = Math.sqrt(6 * volumeOf(layout.lattice)) * Number.EPSILON;
  const limit = AVERAGE_LIMIT[layout.checksum ? 'withChecksum' : layout.precision] + summationError;
  for (const key of ['plaquette', 'linkTrace'] as const) {
    const stated = layout.stated?.[key];
    if (!stated || Math.abs(stated.value - computed[key]) <= stated.resolution + limit) continue;
    return `its header states the ${AVERAGE_NAMES[key]} ${stated.value}, but its links give ${computed[key]}`;
  }
  return undefined;
}
