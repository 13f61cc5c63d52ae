/**
 * The products A†B of blocks, summed in a fixed order. They have too many terms for `reduction`, and what follows from
 * them is the work of a whole workgroup. Each workgroup sums a stretch of rows in their own precision, and one
 * workgroup then adds these partial sums up in double. With several ranks, it is given their total instead.
 */
import type { DeviceArray } from '../compute/device-array.js';
import { cooperativeKernel, integer, reads, type RealArray, reals, writes } from '../compute/kernel.js';
import {
  type ArrayView,
  barrier,
  Complex,
  forRange,
  type Int,
  type Range,
  Real,
  select,
  sharedArray,
  type Thread,
  uint,
  variable,
  withWorkgroupSums,
} from '../compute/language/index.js';
import type { Target } from '../compute/program.js';
import { sumOverRanks } from '../compute/ranks/sum.js';
import { MOST_GROUPS } from '../compute/stretches.js';
import { indicesBelow, SmallMatrix } from './block-matrix.js';
import type { Rows } from './block-rows.js';

/** left† · right. Of a `hermitian` one only a triangle is summed, and a `trace` comes as that multiple of 1. */
export type Product<V extends string> = readonly [left: V, right: V, kind: 'general' | 'hermitian' | 'trace'];

/** Each subgroup needs shared memory for every term. */
const MOST_SUBGROUPS = 4;

/** In double, for the sake of the registers. */
const MOST_TERMS_AT_ONCE = 36;

export function summingGroupSize({ workgroupSize, subgroupSize }: Target): number {
  return Math.min(workgroupSize, MOST_SUBGROUPS * subgroupSize);
}

/** The reals that a product is summed in. */
function termsOf([, , kind]: Product<string>, columns: number): number {
  return { general: 2 * columns ** 2, hermitian: columns ** 2, trace: 2 }[kind];
}

export function termsOfAll(products: readonly Product<string>[], columns: number): number {
  return products.reduce((sum, product) => sum + termsOf(product, columns), 0);
}

/** A Hermitian matrix keeps its real parts in the upper triangle, and its imaginary parts in the lower. */
function addRows<V extends string>(
  [left, right, kind]: Product<V>,
  columns: number,
  rows: Record<V, Rows>,
  sums: readonly Real[],
): Real[] {
  const add = (sum: Complex, i: number, j: number) => rows[left].addOverlap(sum, i, rows[right], j);
  const indices = indicesBelow(columns);
  if (kind === 'trace') return indices.reduce((sum, j) => add(sum, j, j), Complex.interleaved(sums, 0)).parts;
  return indices.flatMap((i) =>
    indices.flatMap((j) => {
      if (kind === 'general') return add(Complex.interleaved(sums, i * columns + j), i, j).parts;
      const sum = sums[i * columns + j] as Real;
      return add(new Complex(sum, sum), i, j)[i <= j ? 're' : 'im'];
    }),
  );
}

function matrixOf([, , kind]: Product<string>, columns: number, term: (index: Int | number) => Real) {
  if (kind === 'trace') return SmallMatrix.scalar(columns, new Complex(term(0), term(1)));
  return new SmallMatrix(columns, (i, j) => {
    const place = i.mul(columns).add(j);
    if (kind === 'general') return new Complex(term(place.mul(2)), term(place.mul(2).add(1)));
    const [here, mirrored] = [term(place), term(j.mul(columns).add(i))];
    const diagonal = new Complex(here);
    return select(
      i.eq(j),
      diagonal,
      select(i.lt(j), new Complex(here, mirrored.neg()), new Complex(mirrored, here)),
    );
  });
}

/** It has a workgroup for each term. */
const addPartials = cooperativeKernel({
  name: 'blockTotals',
  parameters: { partials: reads(reals()), count: integer(), totals: writes(reals()) },
  cost: () => ({ flops: 0, bytes: 0 }),
  groups: (terms) => terms,
  body({ group: term, member, size }, { partials, count, totals }) {
    const sum = variable(Real.of('double', 0));
    forRange({ from: member, below: count, step: size }, (k) =>
      sum.update((before) => before.add(partials.at(term.mul(MOST_GROUPS).add(k)).to('double'))),
    );
    withWorkgroupSums([sum.get()], (total) => totals.store(term, total));
  },
});

/** For each term, `count` numbers that add up to it. Those of two terms begin `spacing` apart. */
export interface PartialSums {
  partials: RealArray;
  count: number;
  spacing: number;
}

/** From the sums that `count` workgroups of each rank have stored. It can be recorded. */
export function sumsOfAllRanks(
  { partials, totals }: { partials: RealArray; totals: DeviceArray<'f64'> },
  terms: number,
  count: number,
): PartialSums {
  const { device } = partials;
  if (device.ranks.size === 1) {
    device.countSum();
    return { partials, count, spacing: MOST_GROUPS };
  }
  device.launch(addPartials, terms, { partials, count, totals });
  sumOverRanks(totals, terms);
  return { partials: totals, count: 1, spacing: 1 };
}

export class BlockSums<V extends string> {
  constructor(
    private readonly products: readonly Product<V>[],
    private readonly columns: number,
  ) {}

  /** Stores this workgroup's sums over `range`. */
  sumPartially(
    { group }: Thread,
    partials: ArrayView<Real>,
    range: Range,
    rowsAt: (item: Int) => Record<V, Rows>,
  ): void {
    const zeros = (count: number) => indicesBelow(count).map(() => Real.of(partials.precision, 0));
    const sums = variable(this.products.map((product) => zeros(termsOf(product, this.columns))));
    forRange(range, (item) => {
      const rows = rowsAt(item);
      sums.update((before) =>
        this.products.map((product, k) => addRows(product, this.columns, rows, before[k] as Real[])),
      );
    });
    withWorkgroupSums(sums.get().flat(), (totals) =>
      totals.forEach((total, term) => partials.set(group.add(term * MOST_GROUPS), total)),
    );
  }

  /** Adds up `PartialSums`. */
  total({ member, size }: Thread, partials: ArrayView<Real>, groups: Int, spacing: number): SmallMatrix[] {
    const terms = termsOfAll(this.products, this.columns);
    const rounds = Math.ceil(terms / MOST_TERMS_AT_ONCE);
    const offsets = indicesBelow(Math.ceil(terms / rounds));
    const shared = sharedArray('f64', terms);
    forRange({ below: terms, step: offsets.length }, (first) => {
      // The last round may repeat its last term.
      const term = (offset: number) => first.add(offset).min(terms - 1);
      const partial = (group: Int, offset: number) => partials.at(term(offset).mul(spacing).add(group));
      const sums = variable(offsets.map(() => Real.of('double', 0)));
      forRange({ from: member, below: groups, step: size }, (group) =>
        sums.update((before) => before.map((sum, offset) => sum.add(partial(group, offset).to('double')))),
      );
      withWorkgroupSums(sums.get(), (totals) =>
        totals.forEach((total, offset) => shared.set(term(offset), total)),
      );
    });
    barrier();

    let next = 0;
    return this.products.map((product) => {
      const first = uint(next);
      next += termsOf(product, this.columns);
      return matrixOf(product, this.columns, (index) => shared.at(first.add(index)));
    });
  }
}
