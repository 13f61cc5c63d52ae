/** Counts of the threads for which a condition holds. Within a subgroup a ballot does it, for far less than a sum. */
import { select } from './control.js';
import { ballot, thisThread, uniformly, workgroupRunningSum } from './cooperation.js';
import { type Int, uint } from './numbers.js';
import { Uint64 } from './uint64.js';
import type { Bool } from './value.js';

/** How many of these lanes of the subgroup come before this one. */
export function countBefore(lanes: Uint64): Int {
  const { lane, subgroupSize } = thisThread();
  const one = new Uint64(uint(1));
  if (subgroupSize <= 32) return lanes.low.and(one.low.shl(lane).sub(1)).popCount();
  return lanes.and(one.shl(lane).sub(one)).popCount();
}

/** Over the threads of the workgroup before this one, and over all of them. */
export type Counted = ReturnType<typeof workgroupRunningSum>;

const oneIf = (condition: Bool) => select(condition, uint(1), uint(0));

export function workgroupCount(condition: Bool): Counted {
  const { size, subgroupSize } = thisThread();
  if (size === 1 || size > subgroupSize) return workgroupRunningSum(oneIf(condition));
  const lanes = ballot(condition);
  return { before: countBefore(lanes), total: lanes.popCount() };
}

/** Up to four counts in a workgroup of under 256 threads. Their totals pass through `uniformly` in one word. */
export function uniformCounts<T extends Bool[]>(...conditions: T): { [K in keyof T]: Counted } {
  const counts = conditions.map(workgroupCount);
  const word = uniformly(counts.reduce((bytes, { total }, k) => bytes.or(total.shl(8 * k)), uint(0)));
  const unpacked = counts.map(({ before }, k) => ({ before, total: word.shr(8 * k).and(255) }));
  return unpacked as { [K in keyof T]: Counted };
}
