/**
 * Arrays of items that each hold many reals, such as spinors. An item is cut into vectors of up to four reals,
 * and the k-th vectors of `lanes` consecutive items lie side by side. On a GPU a subgroup then reads whole
 * cache lines; on a CPU there is one lane, and an item is contiguous. Both precisions share the order, so
 * operations on every real alike need not know it. In 16 bits the vectors are of words, with two reals in each.
 */
import type { Device } from './device.js';
import type { Packing } from './fixed-point.js';
import type { Format, RealArray } from './kernel.js';
import { ArrayView, type Index, type Int, type Real, target, uint } from './language/index.js';
import { type ArrayDeclaration, type Precision, REAL_TYPE, type Storage, type Width } from './program.js';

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
  allocate(device: Device, storage: Storage, items: number): RealArray;
}

export interface ItemCodec<Item> {
  reals: number;
  fromReals: (reals: Real[]) => Item;
  toReals: (item: Item) => readonly Real[];
  /** For a field that may be held in 16 bits. */
  packing?: Packing | undefined;
}

function widthFor(elements: number): Width {
  return ([4, 2, 1] as Width[]).find((candidate) => elements % candidate === 0) ?? 1;
}

/** An array's items, as lists of `count` elements. */
function itemsIn<Element extends Real | Int>(declaration: ArrayDeclaration, count: number) {
  const array = new ArrayView<Element>(declaration);
  const { width } = declaration;
  const { lanes } = target();
  const vectors = Array.from({ length: count / width }, (_, k) => k);
  const firstVector = (index: Index) =>
    uint(index)
      .div(lanes)
      .mul(lanes * vectors.length)
      .add(uint(index).rem(lanes));

  return {
    at(index: Index): Element[] {
      const first = firstVector(index);
      return vectors.flatMap((k) => array.load(first, k * lanes));
    },
    set(index: Index, elements: readonly Element[]): void {
      const first = firstVector(index);
      for (const k of vectors) array.store(first, elements.slice(k * width, (k + 1) * width), k * lanes);
    },
  };
}

export function fieldOf<Item>({ reals, fromReals, toReals, packing }: ItemCodec<Item>): FieldFormat<Item> {
  function lengthFor({ target: { lanes } }: Device, items: number): number {
    return Math.ceil((Math.ceil(items / lanes) * lanes * reals) / 4) * 4;
  }

  return {
    reals,
    width: widthFor(reals),
    packedWidth: packing && widthFor(reals / 2),
    lengthFor,
    allocate: (device, storage, items) => device.array(REAL_TYPE[storage], lengthFor(device, items)),
    view(declaration, { storage, precision }) {
      const realsOf = (item: Item) => toReals(item).map((value) => value.to(precision));
      if (packing && storage === 'half') {
        const words = itemsIn<Int>(declaration, reals / 2);
        return {
          precision,
          at: (index) => fromReals(packing.unpack(words.at(index))),
          set: (index, item) => words.set(index, packing.pack(realsOf(item))),
        };
      }
      const values = itemsIn<Real>(declaration, reals);
      return {
        precision,
        at: (index) => fromReals(values.at(index)),
        set: (index, item) => values.set(index, realsOf(item)),
      };
    },
  };
}
