/** A few real numbers for each site, which a kernel writes, and their sums over the time slices in a fixed order. */
import type { DeviceArray } from '../../compute/device-array.js';
import {
  cooperativeKernel,
  integer,
  type Parameter,
  reads,
  reals,
  struct,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, Real, variable, withWorkgroupSums } from '../../compute/language/index.js';
import type { GaugeField } from '../gauge/field.js';
import { type Geometry, TIME } from '../geometry.js';

/** Time is the slowest index, so one term on one slice is one stretch of the array. A workgroup sums it. */
const sumSlices = cooperativeKernel({
  name: 'sumSlices',
  parameters: { values: reads(reals()), sums: writes(reals()), sliceVolume: integer() },
  cost: ({ sliceVolume }) => ({ flops: sliceVolume, bytes: 8 * sliceVolume }),
  groups: (stretches) => stretches,
  body({ group, member, size }, { values, sums, sliceVolume }) {
    const first = group.mul(sliceVolume);
    const sum = variable(Real.of('double', 0));
    forRange({ from: member, below: sliceVolume, step: size }, (site) =>
      sum.update((partial) => partial.add(values.at(first.add(site)))),
    );
    withWorkgroupSums([sum.get()], (total) => sums.store(group, total));
  },
});

export class Densities {
  /** By term, then by the site's place. */
  readonly values: DeviceArray<'f64'>;
  readonly volume: number;
  private readonly geometry: Geometry;
  private readonly sums: DeviceArray<'f64'>;

  constructor(
    { device, geometry }: GaugeField,
    private readonly terms: number,
  ) {
    this.geometry = geometry;
    this.volume = geometry.volume;
    this.values = device.array('f64', terms * geometry.volume);
    this.sums = device.array('f64', terms * geometry.local[TIME]);
  }

  /** By term, then by slice of the whole lattice. */
  async sliceSums(): Promise<number[][]> {
    const { values, sums, geometry, terms } = this;
    values.device.launch(sumSlices, sums.length, { values, sums, sliceVolume: geometry.sliceVolume });
    const own = await sums.read();
    const [ownSlices, slices] = [geometry.local[TIME], geometry.global[TIME]];
    const share = new Float64Array(terms * slices);
    for (let term = 0; term < terms; term++)
      share.set(
        own.subarray(term * ownSlices, (term + 1) * ownSlices),
        term * slices + geometry.origin[TIME],
      );
    const all = values.device.ranks.sum(share);
    return Array.from({ length: terms }, (_, term) => [...all.subarray(term * slices, (term + 1) * slices)]);
  }
}

export interface DensitiesView {
  set(place: Int, terms: readonly Real[]): void;
}

export function writesDensities(): Parameter<Densities, DensitiesView> {
  const parts = struct({ values: writes(reals()), volume: integer() });
  return {
    ...parts,
    declare(densities) {
      const { values, volume } = parts.declare(densities);
      return {
        set: (place, terms) => terms.forEach((term, k) => values.set(volume.mul(k).add(place), term)),
      };
    },
  };
}
