/**
 * Arrays of items that each hold many reals, such as spinors. An item is cut into vectors of up to four reals,
 * and the k-th vectors of `lanes` consecutive items lie side by side. On a GPU a subgroup then reads whole
 * cache lines; on a CPU there is one lane, and an item is contiguous. Both precisions share the order, so
 * operations on every real alike need not know it.
 */
import type { Device } from './device.js';
import type { Format, RealArray } from './kernel.js';
import { ArrayView, type Index, type Int, type Real, target, uint } from './language/index.js';
import { type Precision, REAL_TYPE, type Width } from './program.js';

export interface FieldView<Item> {
  readonly precision: Precision;
  at(index: Index): Item;
  set(index: Index, item: Item): void;
}

export interface FieldFormat<Item> extends Format<RealArray, FieldView<Item>> {
  /** The reals in one item. */
  readonly reals: number;
  /** It is a whole number of lanes, and of quadruples; the padding stays zero. */
  lengthFor(device: Device, items: number): number;
  allocate(device: Device, precision: Precision, items: number): RealArray;
}

export interface ItemCodec<Item> {
  reals: number;
  fromReals: (reals: Real[]) => Item;
  toReals: (item: Item) => readonly Real[];
}

export function fieldOf<Item>({ reals, fromReals, toReals }: ItemCodec<Item>): FieldFormat<Item> {
  const width = ([4, 2, 1] as Width[]).find((candidate) => reals % candidate === 0) ?? 1;
  const vectors = Array.from({ length: reals / width }, (_, k) => k);

  function firstVector(index: Index): Int {
    const { lanes } = target();
    return uint(index)
      .div(lanes)
      .mul(lanes * vectors.length)
      .add(uint(index).rem(lanes));
  }

  function lengthFor({ target: { lanes } }: Device, items: number): number {
    return Math.ceil((Math.ceil(items / lanes) * lanes * reals) / 4) * 4;
  }

  return {
    reals,
    width,
    lengthFor,
    allocate: (device, precision, items) => device.array(REAL_TYPE[precision], lengthFor(device, items)),
    view(declaration) {
      const array = new ArrayView<Real>(declaration);
      const { lanes } = target();
      return {
        precision: array.precision,
        at(index) {
          const first = firstVector(index);
          return fromReals(vectors.flatMap((k) => array.load(first, k * lanes)));
        },
        set(index, item) {
          const first = firstVector(index);
          const values = toReals(item).map((value) => value.to(array.precision));
          for (const k of vectors) array.store(first, values.slice(k * width, (k + 1) * width), k * lanes);
        },
      };
    },
  };
}
