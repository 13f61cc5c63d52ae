/** Counts of the threads for which a condition holds. Within a subgroup a ballot does it, for far less than a sum. */
import { select } from './control.js';
import { ballot, thisThread, workgroupRunningSum } from './cooperation.js';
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

/** Among the threads of the workgroup before this one, and among all of them. */
export function workgroupCount(condition: Bool): { before: Int; total: Int } {
  const { size, subgroupSize } = thisThread();
  if (size === 1 || size > subgroupSize) return workgroupRunningSum(select(condition, uint(1), uint(0)));
  const lanes = ballot(condition);
  return { before: countBefore(lanes), total: lanes.popCount() };
}
