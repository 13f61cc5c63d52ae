/**
 * A gauge field as files have it, in global order, however it is split. The first rank reads or writes one time slice
 * at once, and deals its rows out to the ranks or collects them.
 */
import type { Communicator } from '../../compute/ranks/communicator.js';
import { volumeOf } from '../extents.js';
import { type Averages, NUMBERS_PER_SITE, sitesPerSlice } from '../formats/configuration.js';
import { type Geometry, TIME } from '../geometry.js';
import { type GaugeField, numbered, type Slices } from './field.js';
import { linkTrace, plaquette } from './observables.js';

const NOTHING = new Float64Array(0);

/** Which of a rank's own slices the global slice `t` is, if any. */
function localSlice(geometry: Geometry, rank: number, t: number): number | undefined {
  const local = t - geometry.originOf(rank)[TIME];
  return local >= 0 && local < geometry.local[TIME] ? local : undefined;
}

/** Visits each row along x of a rank's part of a slice, as a view of the part and one of the whole. */
function forEachRow(
  geometry: Geometry,
  rank: number,
  slice: { part: Float64Array; whole: Float64Array },
  visit: (inPart: Float64Array, inWhole: Float64Array) => void,
): void {
  const [x0, y0, z0] = geometry.originOf(rank);
  const [nx, ny, nz] = geometry.local;
  const [Nx, Ny] = geometry.global;
  const rowAt = (values: Float64Array, site: number) =>
    values.subarray(site * NUMBERS_PER_SITE, (site + nx) * NUMBERS_PER_SITE);
  for (let z = 0; z < nz; z++) {
    for (let y = 0; y < ny; y++)
      visit(rowAt(slice.part, (z * ny + y) * nx), rowAt(slice.whole, ((z0 + z) * Ny + y0 + y) * Nx + x0));
  }
}

function partOf(geometry: Geometry, rank: number, whole: Float64Array): Float64Array {
  if (geometry.sliceVolume === sitesPerSlice(geometry.global)) return whole;
  const part = new Float64Array(geometry.sliceVolume * NUMBERS_PER_SITE);
  forEachRow(geometry, rank, { part, whole }, (inPart, inWhole) => inPart.set(inWhole));
  return part;
}

/** `parts` are by rank, and empty for those that do not hold the slice. */
function joined(geometry: Geometry, parts: readonly Float64Array[]): Float64Array {
  const length = sitesPerSlice(geometry.global) * NUMBERS_PER_SITE;
  const complete = parts.find((part) => part.length === length);
  if (complete) return complete;
  const whole = new Float64Array(length);
  parts.forEach((part, rank) => {
    if (part.length > 0)
      forEachRow(geometry, rank, { part, whole }, (inPart, inWhole) => inWhole.set(inPart));
  });
  return whole;
}

export class WholeField {
  private readonly ranks: Communicator;
  private readonly place: (t: number) => Promise<void>;
  private readonly fetch: (t: number) => Promise<Float64Array>;
  private arriving: Float64Array | undefined;
  /** For the first rank, inside `lead`. */
  readonly averages: () => Promise<Averages>;

  /** Every rank of the job makes it. Several groups of them may hold a copy of the field each, and `group` is this one. */
  constructor(
    readonly gauge: GaugeField,
    group: Communicator = gauge.device.ranks,
  ) {
    const { device } = gauge;
    this.ranks = device.ranks;
    this.place = device.together((t: number) => this.scatterSlice(t));
    this.fetch = device.together((t: number) => this.gatherSlice(t));
    const averages = device.together(() =>
      device.among(group, async () => ({
        plaquette: await plaquette(gauge),
        linkTrace: await linkTrace(gauge),
      })),
    );
    this.averages = () => averages(undefined);
  }

  private async scatterSlice(t: number): Promise<void> {
    const { gauge, ranks, arriving } = this;
    const { geometry } = gauge;
    const parts =
      arriving &&
      Array.from({ length: ranks.size }, (_, rank) =>
        localSlice(geometry, rank, t) === undefined ? NOTHING : partOf(geometry, rank, arriving),
      );
    const mine = ranks.scatter(Float64Array, parts);
    const local = localSlice(geometry, ranks.rank, t);
    if (local !== undefined) await gauge.writeSlice(local, mine);
  }

  private async gatherSlice(t: number): Promise<Float64Array> {
    const { gauge, ranks } = this;
    const { geometry } = gauge;
    const local = ranks.rank < volumeOf(geometry.domains) ? localSlice(geometry, ranks.rank, t) : undefined;
    const parts = ranks.gather(local === undefined ? NOTHING : await gauge.readSlice(local));
    return ranks.isFirst ? joined(geometry, parts) : NOTHING;
  }

  /** Collective. Only the first rank calls `open`. */
  async load(open: () => Promise<Slices> | Slices): Promise<void> {
    const { geometry } = this.gauge;
    await this.ranks.lead(async () => {
      for await (const [t, slice] of numbered(await open(), geometry.global)) {
        this.arriving = slice;
        await this.place(t);
      }
      this.arriving = undefined;
    });
    this.gauge.fillRim();
  }

  /** For the first rank, inside `lead`. */
  async *slices(): AsyncGenerator<Float64Array> {
    for (let t = 0; t < this.gauge.geometry.global[TIME]; t++) yield await this.fetch(t);
  }
}
