/**
 * The pattern of C = AB on a CPU, where a merge mispredicts a branch at every step. A row's columns are collected without
 * one, through a table that drops most repeats, and then sorted by insertion, which drops the rest.
 */
import { cooperativeKernel, integers, optional, writes } from '../../compute/kernel.js';
import {
  type ArrayView,
  Bool,
  breakIf,
  forRange,
  type Int,
  loop,
  privateArray,
  select,
  uint,
  variable,
  when,
} from '../../compute/language/index.js';
import { groupsFor, stretchOf } from '../../compute/stretches.js';
import { fillsPattern, readsPattern } from './pattern.js';

/** Of the table, which remembers the last column with each remainder. It is prime, so that no grid's stride suits it badly. */
const REMAINDERS = 4093;
const MOST_COLLECTED = 1024;

/** In place, and without repeats. Gives how many are left. */
function sortDistinct(list: ArrayView<Int>, count: Int): Int {
  const kept = variable(uint(0));
  forRange({ below: count }, (next) => {
    const [column, place] = [list.at(next), variable(kept.get())];
    loop(() => {
      breakIf(place.get().eq(0));
      const before = list.at(place.get().sub(1));
      breakIf(before.le(column));
      list.set(place.get(), before);
      place.update((at) => at.sub(1));
    });
    const isRepeat = place
      .get()
      .gt(0)
      .and(list.at(place.get().max(1).sub(1)).eq(column));
    const closeGap = () =>
      forRange({ from: place.get(), below: kept.get() }, (at) => list.set(at, list.at(at.add(1))));
    when(isRepeat, closeGap, () => {
      list.set(place.get(), column);
      kept.update((length) => length.add(1));
    });
  });
  return kept.get();
}

/** It counts, or fills. If a row is too long for it, it sets `gaveUp`, and its results are void. */
export const collectRows = cooperativeKernel({
  name: 'collectRows',
  parameters: {
    lengths: optional(writes(integers())),
    C: optional(fillsPattern()),
    A: readsPattern(),
    B: readsPattern(),
    gaveUp: writes(integers()),
  },
  cost: ({ A, B }) => ({ flops: 0, bytes: 4 * A.meanLength * (1 + B.meanLength) }),
  groups: groupsFor,
  body(thread, { lengths, C, A, B, gaveUp }) {
    // Columns are stored plus one, so that 0 is none.
    const [seen, list] = [privateArray('u32', REMAINDERS), privateArray('u32', MOST_COLLECTED + 1)];
    forRange({ below: REMAINDERS }, (remainder) => seen.set(remainder, 0));

    const { first, end } = stretchOf(thread);
    forRange({ from: first, below: end }, (row) => {
      const [count, displaced] = [variable(uint(0)), variable(uint(0))];
      A.forEachEntry(row, (_, k) =>
        B.forEachEntry(k, (_, column) => {
          const remainder = column.rem(REMAINDERS);
          const last = seen.at(remainder);
          const isNew = last.ne(column.add(1));
          displaced.update((any) => any.or(select(isNew, last, uint(0))));
          seen.set(remainder, column.add(1));
          list.set(count.get(), column);
          count.update((so) => so.add(select(isNew, uint(1), uint(0))).min(MOST_COLLECTED));
        }),
      );
      when(count.get().eq(MOST_COLLECTED), () => gaveUp.set(0, 1));
      breakIf(count.get().eq(MOST_COLLECTED));

      // There are no repeats unless a column has lost its place in the table, and counting needs no order.
      when(C ? Bool.of(true) : displaced.get().ne(0), () => count.set(sortDistinct(list, count.get())));
      const length = count.get();
      forRange({ below: length }, (entry) => {
        seen.set(list.at(entry).rem(REMAINDERS), 0);
        C?.setColumn(C.span(row).first.add(entry.mul(C.stride)), list.at(entry));
      });
      lengths?.set(row, length);
    });
  },
});
