/**
 * What the threads of a workgroup, or of one of its subgroups, do together. Every thread concerned must reach
 * each of these. Sizes come from the device; where one is 1, as on `cpu`, the operation leaves no code.
 */
import { type NumberType, REAL_TYPE } from '../program.js';
import { type ArrayView, sharedArray } from './arrays.js';
import { forRange, mapScalars, select, variable, when } from './control.js';
import { Int, type Real, uint } from './numbers.js';
import { define, recorder, target } from './recorder.js';
import { Uint64 } from './uint64.js';
import type { Bool, Numeric } from './value.js';

export interface Thread {
  /** The workgroup's number, below `groups`. */
  group: Int;
  groups: Int;
  /** This thread's number within the workgroup, below `size`. */
  member: Int;
  size: number;
  /** This thread's number within its subgroup, below `subgroupSize`. */
  lane: Int;
  subgroupSize: number;
}

export function thisThread(): Thread {
  const { workgroupSize: size, subgroupSize } = target();
  const builtIn = (name: string) => new Int({ type: 'u32', name });
  const member = size === 1 ? uint(0) : builtIn('member');
  const lane = member.rem(subgroupSize);
  return { group: builtIn('group'), groups: builtIn('groups'), member, size, lane, subgroupSize };
}

/** Waits for the workgroup, whose writes to shared and device arrays it can then read. */
export function barrier(): void {
  if (target().workgroupSize > 1) recorder().emit({ kind: 'barrier' });
}

/** The `value` that another lane of this subgroup holds. */
export function shuffle<T extends object>(value: T, lane: Int | number): T {
  if (target().subgroupSize === 1) return value;
  return mapScalars(value, (scalar) => {
    if (scalar.constant !== undefined) return scalar;
    return scalar.holding(define(scalar.operand.type, 'shuffle', scalar.operand, uint(lane).operand));
  });
}

/** One bit for each lane of the subgroup, set where `condition` holds. */
export function ballot(condition: Bool): Uint64 {
  const { subgroupSize } = target();
  if (subgroupSize === 1) return new Uint64(select(condition, uint(1), uint(0)));
  const half = (operation: 'ballotLow' | 'ballotHigh') =>
    new Int(define('u32', operation, condition.operand));
  return new Uint64(half('ballotLow'), subgroupSize > 32 ? half('ballotHigh') : uint(0));
}

/** Combines the subgroup's values in a fixed order. Every lane gets the result; `combine` must commute. */
export function subgroupReduce<T extends object>(value: T, combine: (a: T, b: T) => T): T {
  const { lane, subgroupSize } = thisThread();
  let result = value;
  for (let distance = subgroupSize / 2; distance >= 1; distance /= 2) {
    result = combine(result, shuffle(result, lane.xor(distance)));
  }
  return result;
}

/** Combines the workgroup's values in a fixed order. Every thread gets the result; `combine` must commute. */
export function workgroupReduce<T extends Real | Int>(value: T, combine: (a: T, b: T) => T): T {
  const { member, lane, size, subgroupSize } = thisThread();
  const subgroups = size / subgroupSize;
  const partial = subgroupReduce(value, combine);
  if (subgroups === 1) return partial;

  const shared = sharedArray(value.operand.type as NumberType, subgroups) as unknown as ArrayView<T>;
  barrier();
  when(lane.eq(0), () => shared.set(member.div(subgroupSize), partial));
  barrier();
  const result = variable(shared.at(0));
  forRange({ from: 1, below: subgroups }, (subgroup) =>
    result.set(combine(result.get(), shared.at(subgroup))),
  );
  return result.get();
}

/** A value that the whole workgroup holds alike, in a form on which WGSL lets a barrier depend. It is a barrier too. */
export function uniformly(value: Int): Int {
  const { member, size } = thisThread();
  if (size === 1) return uint(value);
  const shared = sharedArray('u32', 1);
  when(member.eq(0), () => shared.set(0, uint(value)));
  return shared.uniformAt(0);
}

/** The sum over this lane and those before it. */
export function subgroupRunningSum<T extends Numeric>(value: T): T {
  const { lane, subgroupSize } = thisThread();
  let sum = value;
  for (let distance = 1; distance < subgroupSize; distance *= 2) {
    const earlier = shuffle(sum, lane.sub(distance).and(subgroupSize - 1));
    sum = select(lane.ge(distance), sum.add(earlier), sum);
  }
  return sum;
}

/** The sum of `value` over the threads of the workgroup before this one, and over all of them. */
export function workgroupRunningSum(value: Int): { before: Int; total: Int } {
  const { member, lane, size, subgroupSize } = thisThread();
  const subgroups = size / subgroupSize;
  const inSubgroup = subgroupRunningSum(uint(value));
  const subtotal = shuffle(inSubgroup, subgroupSize - 1);
  if (subgroups === 1) return { before: inSubgroup.sub(uint(value)), total: subtotal };

  // Hillis and Steele's scan of the subtotals. Every lane of a subgroup follows it, and the first one writes.
  const subgroup = member.div(subgroupSize);
  const shared = sharedArray('u32', subgroups);
  const publish = (sum: Int) => {
    barrier();
    when(lane.eq(0), () => shared.set(subgroup, sum));
    barrier();
  };
  let through = subtotal;
  for (let distance = 1; distance < subgroups; distance *= 2) {
    publish(through);
    const earlier = shared.at(subgroup.sub(distance).and(subgroups - 1));
    through = select(subgroup.ge(distance), through.add(earlier), through);
  }
  publish(through);
  return { before: through.sub(subtotal).add(inSubgroup).sub(uint(value)), total: shared.at(subgroups - 1) };
}

/** Sums each term over the workgroup in a fixed order, and runs `use` with the sums in its first thread. */
export function withWorkgroupSums(terms: readonly Real[], use: (sums: Real[]) => void): void {
  const { member, lane, size, subgroupSize } = thisThread();
  const subgroups = size / subgroupSize;
  const subtotals = terms.map((term) => subgroupReduce(term, (a, b) => a.add(b)));
  if (subgroups === 1) {
    when(member.eq(0), () => use(subtotals));
    return;
  }

  const shared = subtotals.map((subtotal) => {
    const array = sharedArray(REAL_TYPE[subtotal.precision], subgroups);
    when(lane.eq(0), () => array.set(member.div(subgroupSize), subtotal));
    return array;
  });
  barrier();
  when(member.eq(0), () => {
    const sums = shared.map((array) => {
      const sum = variable(array.at(0));
      forRange({ from: 1, below: subgroups }, (subgroup) =>
        sum.update((value) => value.add(array.at(subgroup))),
      );
      return sum.get();
    });
    use(sums);
  });
  // In a loop, the next round must not overwrite the subtotals before they are read.
  barrier();
}
