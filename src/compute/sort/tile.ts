/**
 * How a GPU moves the pairs of a radix sort. It first sorts a tile by the digit in shared memory, so that neighbouring
 * threads write to neighbouring places. Each subgroup ranks a part of the tile, with counters of its own.
 */
import { countBefore } from '../language/counting.js';
import {
  type ArrayView,
  type AtomicView,
  ballot,
  barrier,
  forRange,
  type Int,
  select,
  sharedArray,
  sharedAtomics,
  shuffle,
  target,
  type Thread,
  uint,
  Uint64,
  variable,
  when,
  workgroupRunningSum,
} from '../language/index.js';
import type { Target } from '../program.js';

const THREADS = 128;
const MOST_COUNTERS = 1024;
export const MOST_RADIX = 256;
export const MOST_STRETCHES = 4096;

export function sortingShape({ workgroupSize, subgroupSize }: Target) {
  const threads = Math.min(workgroupSize, THREADS);
  const radix = Math.min(MOST_RADIX, (MOST_COUNTERS * subgroupSize) / threads);
  // At least four pairs for each counter in the table. Narrow subgroups have few digits, and compile slowly.
  const tile = threads === 1 ? 4 * radix : threads * (subgroupSize < 32 ? 4 : 16);
  const groupsFor = (items: number) => Math.min(MOST_STRETCHES, Math.ceil(items / tile));
  return { threads, radix, tile, groupsFor };
}

/** One workgroup's stretch, in one pass. */
export interface Pairs {
  from: Record<'keys' | 'values', ArrayView<Int>>;
  to: Record<'keys' | 'values', ArrayView<Int>>;
  first: Int;
  end: Int;
  digitOf: (key: Int) => Int;
  /** Where the stretch's first pair with this digit goes. */
  firstPlaceOf: (digit: Int) => Int;
}

/** The lanes of the subgroup that hold the same digit as this one. */
function lanesWith(digit: Int, radix: number, subgroupSize: number): Uint64 {
  let lanes = Uint64.of(2n ** BigInt(subgroupSize) - 1n);
  for (let bit = 0; 2 ** bit < radix && subgroupSize > 1; bit++) {
    const own = digit.shr(bit).and(1);
    lanes = lanes.and(ballot(own.eq(1)).xor(new Uint64(own.sub(1), own.sub(1))));
  }
  return lanes;
}

/** Counts each lane's digit in the order of the lanes, and gives how many with it were counted before. */
function takeTicket({ lane }: Thread, counters: AtomicView, counter: Int, peers: Uint64): Int {
  const leader = uint(63).sub(peers.leadingZeros());
  const counted = variable(uint(0));
  when(lane.eq(leader), () => counted.set(counters.atomic('add', counter, peers.popCount())));
  return shuffle(counted.get(), leader).add(countBefore(peers));
}

export function moveTiles(thread: Thread, { from, to, first, end, digitOf, firstPlaceOf }: Pairs): void {
  const { member, size, lane, subgroupSize } = thread;
  const { radix, tile } = sortingShape(target());
  const [subgroups, subgroup] = [size / subgroupSize, member.div(subgroupSize)];
  const rounds = Array.from({ length: tile / size }, (_, round) => round);
  const counters = sharedAtomics('u32', subgroups * radix);
  const exchange = sharedArray('u32', tile);
  /** By digit: what to add to a place in the sorted tile, for the place in the output. */
  const shifts = sharedArray('u32', radix);

  // Each thread keeps the books of a few digits.
  const share = Math.ceil(radix / size);
  const books = Array.from({ length: share }, (_, k) => {
    const digit = member
      .mul(share)
      .add(k)
      .min(radix - 1);
    return { digit, isOwn: member.mul(share).lt(radix), next: variable(firstPlaceOf(digit)) };
  });

  /** Turns the counts into the places in the tile where each subgroup's pairs with each digit begin. */
  function scanCounters(): void {
    const totals = books.map(({ digit, isOwn }) => {
      const total = variable(uint(0));
      forRange({ from: digit, below: subgroups * radix, step: radix }, (at) =>
        total.update((sum) => sum.add(counters.peek(at))),
      );
      return select(isOwn, total.get(), uint(0));
    });
    const place = variable(workgroupRunningSum(totals.reduce((a, b) => a.add(b))).before);
    books.forEach(({ digit, isOwn, next }, k) =>
      when(isOwn, () => {
        shifts.set(digit, next.get().sub(place.get()));
        next.update((sum) => sum.add(totals[k] as Int));
        forRange({ from: digit, below: subgroups * radix, step: radix }, (at) => {
          const count = counters.peek(at);
          counters.set(at, place.get());
          place.update((sum) => sum.add(count));
        });
      }),
    );
  }

  /** Each thread leaves its numbers at their places in the sorted tile, and takes those that it is to write. */
  function sorted(numbers: readonly Int[], places: readonly Int[]): Int[] {
    numbers.forEach((number, round) => exchange.set(places[round] as Int, number));
    barrier();
    const taken = rounds.map((round) => exchange.at(member.add(round * size)));
    barrier();
    return taken;
  }

  forRange({ from: first, below: end, step: tile }, (start) => {
    forRange({ from: member, below: subgroups * radix, step: size }, (at) => counters.set(at, 0));
    barrier();
    const own = start.add(subgroup.mul(tile / subgroups)).add(lane);
    const items = rounds.map((round) => own.add(round * subgroupSize));
    const keys = items.map((item) => from.keys.at(item.min(end.sub(1))));

    // What lies past the end takes the highest digit, and so the last places.
    const tickets = keys.map((key, round) => {
      const digit = select((items[round] as Int).lt(end), digitOf(key), uint(radix - 1));
      const counter = subgroup.mul(radix).add(digit);
      return {
        counter,
        number: takeTicket(thread, counters, counter, lanesWith(digit, radix, subgroupSize)),
      };
    });
    barrier();
    scanCounters();
    barrier();

    const places = tickets.map(({ counter, number }) => counters.peek(counter).add(number));
    const values = items.map((item) => from.values.at(item.min(end.sub(1))));
    const [sortedKeys, sortedValues] = [sorted(keys, places), sorted(values, places)];
    sortedKeys.forEach((key, round) => {
      const inTile = member.add(round * size);
      when(start.add(inTile).lt(end), () => {
        const place = shifts.at(digitOf(key)).add(inTile);
        to.keys.set(place, key);
        to.values.set(place, sortedValues[round] as Int);
      });
    });
  });
}
