/** How sums, scans and sorts share their items out: each of a bounded number of workgroups takes one stretch. */
import type { Int, Thread } from './language/index.js';
import type { Target } from './program.js';

export const MOST_GROUPS = 1024;

export function groupsFor(items: number, { workgroupSize, itemsPerThread }: Target): number {
  return Math.max(1, Math.min(MOST_GROUPS, Math.ceil(items / (workgroupSize * itemsPerThread))));
}

/** A stretch is a whole number of rounds of the workgroup, so that each round starts on a cache line. */
export function stretchOf({ group, groups, size, items }: Thread & { items: Int }): { first: Int; end: Int } {
  const round = groups.mul(size);
  const stretch = items.add(round).sub(1).div(round).mul(size);
  const first = group.mul(stretch);
  return { first, end: first.add(stretch).min(items) };
}
