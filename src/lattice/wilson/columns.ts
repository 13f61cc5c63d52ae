/**
 * A block is several quark fields, its columns, one after the other in one array. Kernels give the same few sites
 * of every column to adjacent subgroups, so that what the columns share is fetched once and then found in cache.
 */
import type { Device } from '../../compute/device.js';
import { Bool, type Index, type Int, target, uint, when } from '../../compute/language/index.js';
import type { Target } from '../../compute/program.js';
import type { Space } from '../../linalg/operator.js';
import type { Geometry } from '../geometry.js';
import { inWholeLanes, placeAndColumn } from '../quarks/faces.js';
import { spinorField } from './spinor.js';

export function quarkSpace(device: Device, geometry: Geometry, columns = 1): Space {
  return { device, length: columns * spinorField.lengthFor(device, geometry.halfVolume), numbers: 'complex' };
}

/** The sites of one parity, with the padding that fills the last lanes. */
export function paddedSites({ halfVolume }: Geometry, on: Target): number {
  return inWholeLanes(halfVolume, on);
}

/** Where a block holds the spinor that a field holds at `index`. */
export function inColumn(geometry: Geometry, column: Index, index: Int): Int {
  return uint(column).mul(paddedSites(geometry, target())).add(index);
}

/** For a kernel of `parts · paddedSites` items, which does `parts` pieces of work at each site of one parity. */
export function withSiteAndPart(
  geometry: Geometry,
  item: Int,
  parts: Index,
  work: (index: Int, part: Int) => void,
): void {
  const { place: index, column: part } = placeAndColumn(item, parts);
  const isSite = geometry.halfVolume % target().lanes === 0 ? Bool.of(true) : index.lt(geometry.halfVolume);
  when(isSite, () => work(index, part));
}
