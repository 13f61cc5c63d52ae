/** The links as quarks read them: two rows each, which saves a third of the traffic, and in each storage. */
import { fieldOf, type FieldView } from '../../compute/field.js';
import { WITHIN_ONE } from '../../compute/fixed-point.js';
import { HalfCopy } from '../../compute/half-copy.js';
import { kernel, type Parameter, reads, type RealArray, writes } from '../../compute/kernel.js';
import type { Precision, Storage } from '../../compute/program.js';
import { type GaugeField, linkField } from '../gauge/field.js';
import { ColourMatrix, ColourVector } from '../su3.js';
import { SiteOrder } from './site-order.js';

const TWO_ROW_REALS = 12;
const PACKED_BYTES = TWO_ROW_REALS * (4 + 8);

export const twoRowField = fieldOf({
  reals: TWO_ROW_REALS,
  fromReals: (values) =>
    ColourMatrix.fromTwoRows(ColourVector.fromReals(values, 0), ColourVector.fromReals(values, 1)),
  toReals: (link) => link.reals.slice(0, TWO_ROW_REALS),
  packing: WITHIN_ONE,
});

const packLinks = kernel({
  name: 'packLinks',
  parameters: { U: reads(linkField), single: writes(twoRowField), double: writes(twoRowField) },
  cost: () => ({ flops: 0, bytes: 8 * TWO_ROW_REALS + PACKED_BYTES }),
  body(link, { U, single, double }) {
    const matrix = U.at(link);
    single.set(link, matrix);
    double.set(link, matrix);
  },
});

/** An array of links, and how each is held in it. */
export interface LinkArray {
  array: RealArray;
  format: typeof linkField;
}

/** `access` is `streams` for a kernel that reads each link once. */
export function readsLinks(access = reads): Parameter<LinkArray, FieldView<ColourMatrix>> {
  return {
    variant: ({ array, format }) => `${access(format).variant(array)} ${format.reals}`,
    declare: ({ array, format }) => access(format).declare(array),
    bind: ({ array }, bindings) => bindings.arrays.push(array),
  };
}

export function bytesPerLink({ array, format }: LinkArray): number {
  return format.reals * array.elementBytes;
}

/** All the quarks on one gauge field share these. */
export class QuarkLinks {
  /** For the hops on a lattice that is split. */
  readonly siteOrder: SiteOrder | undefined;
  private readonly packed: Record<Precision, RealArray>;
  private readonly half: HalfCopy;

  /**
   * A file in single precision holds links that are unitary to seven digits, and rebuilding their third rows would
   * move results by as much. So in double, `in` gives the field's own whole matrices unless they are `unitary`.
   */
  constructor(
    readonly gauge: GaugeField,
    private readonly known: { unitary: boolean } = { unitary: false },
  ) {
    const { device, geometry } = gauge;
    const allocate = (precision: Precision) => twoRowField.allocate(device, precision, geometry.storedLinks);
    this.siteOrder = geometry.split.length > 0 ? new SiteOrder(device, geometry) : undefined;
    this.packed = { single: allocate('single'), double: allocate('double') };
    this.half = new HalfCopy(twoRowField, this.packed.single);
  }

  /** Keeps the links in 16 bits too, from now on. */
  prepareHalf(): void {
    this.half.prepare();
  }

  in(storage: Storage): LinkArray {
    if (storage === 'double' && !this.known.unitary) return { array: this.gauge.links, format: linkField };
    return { array: storage === 'half' ? this.half.array : this.packed[storage], format: twoRowField };
  }

  /** Must follow every change of the gauge field. */
  update(): void {
    const { device, geometry, links: U } = this.gauge;
    device.launch(packLinks, geometry.storedLinks, { U, ...this.packed });
    this.half.update();
  }
}
