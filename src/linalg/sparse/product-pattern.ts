/**
 * The pattern of C = AB. Row i of C is the union of the rows k of B for which A has an entry (i, k). Those are sorted,
 * so they are merged: the next column is the least of their heads. This needs no table whose size would have to be
 * guessed, and gives ascending columns. It runs twice, to count and to fill.
 */
import { cooperativeKernel, integer, integers, optional, writes } from '../../compute/kernel.js';
import {
  ballot,
  type Bool,
  breakIf,
  forRange,
  type Int,
  loop,
  privateArray,
  select,
  shuffle,
  target,
  uint,
  variable,
  when,
} from '../../compute/language/index.js';
import { collectRows } from './collect-rows.js';
import { fillsPattern, type Layout, Pattern, type PatternView, readsPattern } from './pattern.js';

/** The head of a row that is used up. */
const NO_COLUMN = 2 ** 32 - 1;
/** The rows of B in which a thread remembers its place. In any further ones it searches. */
const CURSORS = { gpu: 32, cpu: 4096 };
const ROWS_PER_THREAD = 2;

function headOf(B: PatternView, slot: Int, end: Int): Int {
  const head = variable(uint(NO_COLUMN));
  when(slot.lt(end), () => head.set(B.column(slot)));
  return head.get();
}

/** Merges the `count` rows of B that `rowOf` names. It gives their least column from a bound up, which may only rise. */
function merger(B: PatternView, count: Int, rowOf: (index: Int) => Int): (bound: Int) => Int {
  const capacity = CURSORS[target().workgroupSize > 1 ? 'gpu' : 'cpu'];
  const cursorArray = () => privateArray('u32', capacity);
  const [slots, ends, heads] = [cursorArray(), cursorArray(), cursorArray()];
  const remembered = count.min(capacity);
  forRange({ below: remembered }, (index) => {
    const { first, end } = B.span(rowOf(index));
    slots.set(index, first);
    ends.set(index, end);
    heads.set(index, headOf(B, first, end));
  });

  return (bound) => {
    const least = variable(uint(NO_COLUMN));
    forRange({ below: remembered }, (index) => {
      when(heads.at(index).lt(bound), () => {
        const slot = slots.at(index).add(B.stride);
        slots.set(index, slot);
        heads.set(index, headOf(B, slot, ends.at(index)));
      });
      least.update((column) => column.min(heads.at(index)));
    });
    forRange({ from: capacity, below: count }, (index) => {
      const row = rowOf(index);
      const head = headOf(B, B.find(row, bound), B.span(row).end);
      least.update((column) => column.min(head));
    });
    return least.get();
  };
}

function inNoLane(condition: Bool): Bool {
  const { low, high } = ballot(condition);
  return low.or(high).eq(0);
}

const mergeRows = cooperativeKernel({
  name: 'mergeRows',
  parameters: {
    lengths: optional(writes(integers())),
    C: optional(fillsPattern()),
    A: readsPattern(),
    B: readsPattern(),
    /** For each row: a power of two, up to the size of a subgroup. */
    threads: integer(),
  },
  cost: ({ A, B, threads }) => ({ flops: 0, bytes: (4 * A.meanLength * (1 + B.meanLength)) / threads }),
  body({ group, member, size, lane, items }, { lengths, C, A, B, threads }) {
    const item = group.mul(size).add(member);
    const [row, place] = [item.min(items.sub(1)).div(threads), item.rem(threads)];
    const leads = item.lt(items).and(place.eq(0));
    const { first } = A.span(row);
    const share = select(item.lt(items), A.length(row).add(threads).sub(place).sub(1).div(threads), uint(0));
    const leastFrom = merger(B, share, (index) =>
      A.column(first.add(index.mul(threads).add(place).mul(A.stride))),
    );

    const [bound, found] = [variable(uint(0)), variable(uint(0))];
    loop(() => {
      const [least, distance] = [variable(leastFrom(bound.get())), variable(threads.shr(1))];
      loop(() => {
        breakIf(distance.get().eq(0));
        least.update((column) => column.min(shuffle(column, lane.xor(distance.get()))));
        distance.update((last) => last.shr(1));
      });
      const column = least.get();
      breakIf(inNoLane(column.ne(NO_COLUMN)));
      when(column.ne(NO_COLUMN), () => {
        if (C) when(leads, () => C.setColumn(C.span(row).first.add(found.get().mul(C.stride)), column));
        found.update((count) => count.add(1));
        bound.set(column.add(1));
      });
    });
    if (lengths) when(leads, () => lengths.set(row, found.get()));
  },
});

async function collectedPattern(A: Pattern, B: Pattern, layout?: Layout): Promise<Pattern | undefined> {
  const { device, rows } = A;
  const [lengths, gaveUp] = [device.array('u32', rows), device.array('u32', 1)];
  device.launch(collectRows, rows, { lengths, C: undefined, A, B, gaveUp });
  const [hasGivenUp] = await gaveUp.read();
  const C = hasGivenUp ? undefined : await Pattern.withLengths(lengths, B.columns, layout);
  if (C) device.launch(collectRows, rows, { lengths: undefined, C, A, B, gaveUp });
  lengths.free();
  gaveUp.free();
  return C;
}

/** Every entry that AB can have, whatever the values are. */
export async function productPattern(A: Pattern, B: Pattern, layout?: Layout): Promise<Pattern> {
  if (A.columns !== B.rows) throw new RangeError(`a product joins ${A.columns} columns with ${B.rows} rows`);
  const { device, rows } = A;
  const collected = device.target.workgroupSize === 1 ? await collectedPattern(A, B, layout) : undefined;
  if (collected) return collected;

  const wanted = Math.max(1, A.meanLength / ROWS_PER_THREAD, A.size.longestRow / CURSORS.gpu);
  const threads = Math.min(2 ** Math.ceil(Math.log2(wanted)), device.target.subgroupSize);

  const lengths = device.array('u32', rows);
  device.launch(mergeRows, rows * threads, { lengths, C: undefined, A, B, threads });
  const C = await Pattern.withLengths(lengths, B.columns, layout);
  device.launch(mergeRows, rows * threads, { lengths: undefined, C, A, B, threads });
  lengths.free();
  return C;
}
