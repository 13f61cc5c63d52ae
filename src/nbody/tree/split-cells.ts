/** Makes the cells from the root down, a generation at a time. The device keeps count, and the host looks at the end. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { atomics, cooperativeKernel, integer, integers, writes } from '../../compute/kernel.js';
import {
  breakIf,
  forRange,
  type Int,
  loop,
  select,
  uint,
  variable,
  when,
} from '../../compute/language/index.js';
import { groupsFor, stretchOf } from '../../compute/stretches.js';
import { type Cells, spanAt } from './cells.js';
import { commonLevel, digitsAt, type Keys, keysParameter, MOST_WORDS } from './curve.js';
import { LEVELS_PER_WORD } from './hilbert.js';

/** The tally holds these two, and then the size of each generation. */
const [OVERFLOWED, FULLEST_LEAF, SIZES] = [0, 1, 2];
const TALLY_LENGTH = SIZES + MOST_WORDS * LEVELS_PER_WORD + 2;

/**
 * The nine places where the eighths of a cell begin and end. The seven searches halve their ranges in step, so that their
 * loads overlap: near the root there are too few cells to hide the wait for each.
 */
function boundariesOf(digitAt: (place: Int) => Int, first: Int, count: Int): Int[] {
  const digits = [1, 2, 3, 4, 5, 6, 7];
  const search = variable({ starts: digits.map(() => first), length: count });
  const isBefore = (place: Int, k: number) => digitAt(place).lt(digits[k] as number);
  loop(() => {
    const { starts, length } = search.get();
    breakIf(length.eq(1));
    const half = length.shr(1);
    search.set({
      starts: starts.map((start, k) => select(isBefore(start.add(half), k), start.add(half), start)),
      length: length.sub(half),
    });
  });
  const inner = search.get().starts.map((start, k) => select(isBefore(start, k), start.add(1), start));
  return [first, ...inner, first.add(count)];
}

const splitGeneration = cooperativeKernel({
  name: 'splitGeneration',
  parameters: {
    spans: writes(integers(4)),
    tally: atomics(),
    keys: keysParameter(),
    generation: integer(),
    leafSize: integer(),
    capacity: integer(),
  },
  // The items only say how many workgroups may be of use.
  cost: () => ({ flops: 0, bytes: 0 }),
  unchargedWork: 100,
  groups: groupsFor,
  body(thread, { spans, tally, keys, generation, leafSize, capacity }) {
    const sizeOf = (which: Int) => tally.peek(which.add(SIZES));
    const older = variable(uint(0));
    forRange({ below: generation }, (earlier) => older.update((sum) => sum.add(sizeOf(earlier))));
    const size = select(tally.peek(OVERFLOWED).eq(0), sizeOf(generation), uint(0));
    const stretch = stretchOf({ ...thread, items: size });

    forRange({ from: stretch.first.add(thread.member), below: stretch.end, step: thread.size }, (number) => {
      const cell = older.get().add(number);
      const { first, count } = spanAt(spans, cell);
      const level = commonLevel(keys, first, first.add(count).sub(1));
      const children = variable(uint(0));

      function split(): void {
        const boundaries = boundariesOf(digitsAt(keys, level), first, count);
        const eighths = boundaries.slice(1).map((end, k) => {
          const start = boundaries[k] as Int;
          return { start, length: end.sub(start) };
        });
        const found = eighths.reduce((sum, { length }) => sum.add(length.min(1)), uint(0));

        const eldest = older
          .get()
          .add(size)
          .add(tally.atomic('add', generation.add(SIZES + 1), found));
        const store = () => {
          children.set(eldest.shl(3).or(found.sub(1)));
          let child = eldest;
          for (const { start, length } of eighths) {
            when(length.gt(0), () => spans.store(child, [start, length, 0, 0]));
            child = child.add(length.min(1));
          }
        };
        when(eldest.add(found).le(capacity), store, () => tally.atomic('or', OVERFLOWED, 1));
      }

      when(count.gt(leafSize), () =>
        when(level.lt(keys.words.mul(LEVELS_PER_WORD)), split, () =>
          tally.atomic('max', FULLEST_LEAF, count),
        ),
      );
      spans.store(cell, [first, count, children.get(), level]);
    });
  },
});

export interface Census {
  /** The number of cells in each generation that has any, from the root down. */
  generations: number[];
  /** The most particles in a leaf that could not be split, as they have equal keys. */
  fullestLeaf: number;
  /** No cell has more forebears. */
  levels: number;
}

/**
 * The walk is compiled for a bound on the depth, which sizes its stack in shared memory. Few trees are deeper than this,
 * and under Vulkan a smaller stack lets more groups walk at once.
 */
const USUAL_LEVELS = 15;

/** Generations that are launched before the host asks whether there are more. */
const BETWEEN_LOOKS = 12;

export class CellSplitter {
  private readonly tally: DeviceArray<'u32'>;

  constructor(
    private readonly device: Device,
    private readonly cells: Cells,
  ) {
    this.tally = device.array('u32', TALLY_LENGTH);
  }

  /** Gives undefined where the cells do not fit. */
  async split(keys: Keys, count: number, leafSize: number): Promise<Census | undefined> {
    const { device, tally } = this;
    const { spans, capacity } = this.cells;
    tally.clear();
    tally.write([1], SIZES);
    spans.write([0, count, 0, 0]);

    const deepest = keys.words * LEVELS_PER_WORD;
    for (let generation = 0; ; generation++) {
      const most = Math.min(8 ** generation, capacity);
      device.launch(splitGeneration, most, { spans, tally, keys, generation, leafSize, capacity });
      if ((generation + 1) % BETWEEN_LOOKS !== 0 && generation < deepest) continue;

      const counted = await tally.read();
      if (counted[OVERFLOWED]) return undefined;
      if (counted[SIZES + generation + 1]) continue;
      const generations = [...counted.subarray(SIZES)].filter((size) => size > 0);
      const levels = generations.length <= USUAL_LEVELS + 1 ? USUAL_LEVELS : deepest;
      return { generations, fullestLeaf: counted[FULLEST_LEAF] ?? 0, levels };
    }
  }
}
