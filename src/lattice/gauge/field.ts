/**
 * The links U_μ(x), as whole matrices in double, so that a file's links are used just as they were stored.
 * On a split lattice the rim is always current: whatever writes links does so through `change`.
 */
import type { Device } from '../../compute/device.js';
import { fieldOf } from '../../compute/field.js';
import { integer, kernel, reads, type RealArray, reals, writes } from '../../compute/kernel.js';
import { when } from '../../compute/language/index.js';
import { randomStream } from '../../compute/random.js';
import type { Extents } from '../extents.js';
import { NUMBERS_PER_LINK, NUMBERS_PER_SITE, sitesPerSlice } from '../formats/configuration.js';
import { type Geometry, geometryParameter, TIME } from '../geometry.js';
import { PURPOSE } from '../random-purposes.js';
import { Rim } from '../rim.js';
import { ColourMatrix, ColourVector } from '../su3.js';

export const LINK_BYTES = 8 * NUMBERS_PER_LINK;

export const linkField = fieldOf({
  reals: NUMBERS_PER_LINK,
  fromReals: (values) => ColourMatrix.fromReals(values),
  toReals: (link) => link.reals,
});

const GRAM_SCHMIDT_FLOPS = 126;

const setToUnity = kernel({
  name: 'coldStart',
  parameters: { U: writes(linkField) },
  cost: () => ({ flops: 0, bytes: LINK_BYTES }),
  body: (link, { U }) => U.set(link, ColourMatrix.scalar('double', 1)),
});

/** Two Gaussian rows, made orthonormal, are distributed by the Haar measure. */
const drawFromHaar = kernel({
  name: 'hotStart',
  parameters: { geometry: geometryParameter, U: writes(linkField), random: randomStream() },
  cost: () => ({ flops: GRAM_SCHMIDT_FLOPS, bytes: LINK_BYTES }),
  body(item, { geometry, U, random }) {
    const { x, mu } = geometry.linkOfItem(item);
    const normals = random.normals(x.globalIndex.mul(4).add(mu), 12);
    U.set(
      x.link(mu),
      ColourMatrix.orthonormalizing(ColourVector.fromReals(normals, 0), ColourVector.fromReals(normals, 1)),
    );
  },
});

const orthonormalize = kernel({
  name: 'reunitarize',
  parameters: { geometry: geometryParameter, U: writes(linkField) },
  cost: () => ({ flops: GRAM_SCHMIDT_FLOPS, bytes: 2 * LINK_BYTES }),
  body(item, { geometry, U }) {
    const { x, mu } = geometry.linkOfItem(item);
    when(x.linkMoves(mu), () => {
      const [first, second] = U.at(x.link(mu)).rows;
      U.set(x.link(mu), ColourMatrix.orthonormalizing(first, second));
    });
  },
});

/** Moves time slice `t` between the field and an array in the order of files, either way. */
function sliceTransfer(direction: 'load' | 'store') {
  const [toField, toSlice] = direction === 'load' ? [writes, reads] : [reads, writes];
  return kernel({
    name: `${direction}Slice`,
    parameters: {
      geometry: geometryParameter,
      U: toField(linkField),
      slice: toSlice(reals(2)),
      t: integer(),
    },
    cost: () => ({ flops: 0, bytes: 2 * LINK_BYTES }),
    body(item, { geometry, U, slice, t }) {
      const link = geometry.siteInOrder(t.mul(geometry.sliceVolume).add(item.shr(2))).link(item.and(3));
      const first = item.mul(9);
      if (direction === 'load') {
        U.set(link, ColourMatrix.fromReals(Array.from({ length: 9 }, (_, k) => slice.load(first, k)).flat()));
      } else {
        const entries = U.at(link).rows.flatMap((row) => row.entries);
        entries.forEach((entry, k) => slice.store(first, entry.parts, k));
      }
    },
  });
}

const loadSlice = sliceTransfer('load');
const storeSlice = sliceTransfer('store');

/** Each time slice in turn, in the order of files: z, y, x, direction, row, column, real and imaginary. */
export type Slices = AsyncIterable<Float64Array> | Iterable<Float64Array>;

/** Gives each slice its time, and makes sure that they fill these extents. */
export async function* numbered(slices: Slices, extents: Extents): AsyncGenerator<[number, Float64Array]> {
  let t = 0;
  for await (const values of slices) {
    if (t === extents[TIME] || values.length !== sitesPerSlice(extents) * NUMBERS_PER_SITE)
      throw new RangeError('the links are of another lattice');
    yield [t++, values];
  }
  if (t < extents[TIME]) throw new RangeError('the links end before the lattice does');
}

export class GaugeField {
  readonly links: RealArray;
  private readonly slice: RealArray;
  private readonly rim: Rim<ColourMatrix>;

  constructor(
    readonly device: Device,
    readonly geometry: Geometry,
    lender?: GaugeField,
  ) {
    this.links = linkField.allocate(device, 'double', geometry.storedLinks);
    this.slice = lender?.slice ?? device.array('f64', geometry.sliceVolume * NUMBERS_PER_SITE);
    this.rim = lender?.rim ?? new Rim(device, geometry, linkField, 4);
  }

  /** A field of the same geometry, which borrows this one's buffers and must not outlive it. */
  another(): GaugeField {
    return new GaugeField(this.device, this.geometry, this);
  }

  /** `write` launches what writes the owned links, or only those along `mu`. Then the ghosts follow, so it is collective. */
  change(write: (U: RealArray) => void, mu?: number): void {
    write(this.links);
    this.fillRim(mu);
  }

  fillRim(mu?: number): void {
    this.rim.fill(this.links, mu);
  }

  setCold(): void {
    this.device.launch(setToUnity, this.geometry.storedLinks, { U: this.links });
  }

  setHot(seed: number): void {
    const { device, geometry } = this;
    const random = { seed, step: 0, purpose: PURPOSE.hotStart };
    this.change((U) => device.launch(drawFromHaar, geometry.links, { geometry, U, random }));
  }

  /** Removes the rounding that has led the links out of SU(3). */
  reunitarize(): void {
    const { device, geometry } = this;
    this.change((U) => device.launch(orthonormalize, geometry.links, { geometry, U }));
  }

  copyFrom(other: GaugeField): void {
    this.links.copyFrom(other.links);
  }

  /** One slice of this rank's domain. `fillRim` must follow the last. */
  async writeSlice(t: number, values: Float64Array): Promise<void> {
    const { device, geometry, links: U, slice } = this;
    slice.write(values);
    device.launch(loadSlice, 4 * geometry.sliceVolume, { geometry, U, slice, t });
    await device.synchronize();
  }

  async readSlice(t: number): Promise<Float64Array> {
    const { device, geometry, links: U, slice } = this;
    device.launch(storeSlice, 4 * geometry.sliceVolume, { geometry, U, slice, t });
    return (await slice.read()) as Float64Array;
  }

  /** Those of this rank's domain. `WholeField` takes and gives those of a split lattice. */
  async load(slices: Slices): Promise<void> {
    for await (const [t, values] of numbered(slices, this.geometry.local)) await this.writeSlice(t, values);
    this.fillRim();
  }

  async *slices(): AsyncGenerator<Float64Array> {
    for (let t = 0; t < this.geometry.local[TIME]; t++) yield await this.readSlice(t);
  }
}
