/**
 * The exclusive scan: every count is replaced by the sum of those before it. Each workgroup totals its stretch,
 * one workgroup scans those totals, and then each scans its stretch from its offset.
 */
import type { DeviceArray } from './device-array.js';
import type { Device } from './device.js';
import { cooperativeKernel, integers, optional, reads, writes } from './kernel.js';
import { forRange, uint, variable, when, workgroupRunningSum } from './language/index.js';
import { groupsFor, MOST_GROUPS, stretchOf } from './stretches.js';

type Counts = DeviceArray<'u32'>;

const totalStretches = cooperativeKernel({
  name: 'totalStretches',
  parameters: { totals: writes(integers()), counts: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 4 }),
  groups: groupsFor,
  body(thread, { totals, counts }) {
    const { first, end } = stretchOf(thread);
    const sum = variable(uint(0));
    forRange({ from: first.add(thread.member), below: end, step: thread.size }, (item) =>
      sum.update((value) => value.add(counts.at(item))),
    );
    const { total } = workgroupRunningSum(sum.get());
    when(thread.member.eq(0), () => totals.set(thread.group, total));
  },
});

function scanner(name: string, groups: typeof groupsFor) {
  return cooperativeKernel({
    name,
    parameters: { counts: writes(integers()), offsets: optional(reads(integers())) },
    cost: () => ({ flops: 0, bytes: 8 }),
    groups,
    body(thread, { counts, offsets }) {
      const { first, end } = stretchOf(thread);
      const carried = variable(offsets?.at(thread.group) ?? uint(0));
      forRange({ from: first, below: end, step: thread.size }, (round) => {
        const item = round.add(thread.member);
        const count = variable(uint(0));
        when(item.lt(end), () => count.set(counts.at(item)));
        const { before, total } = workgroupRunningSum(count.get());
        when(item.lt(end), () => counts.set(item, carried.get().add(before)));
        carried.update((sum) => sum.add(total));
      });
    },
  });
}

const scanTotals = scanner('scanTotals', () => 1);
const scanStretches = scanner('scanStretches', groupsFor);

const scratch = new WeakMap<Device, Counts>();

/** In place, modulo 2³². To learn the total, let the last count be a spare one. It only launches kernels. */
export function scan(counts: Counts, items = counts.length): void {
  const { device } = counts;
  const totals = scratch.get(device) ?? device.array('u32', MOST_GROUPS, 'device');
  scratch.set(device, totals);
  device.launch(totalStretches, items, { totals, counts });
  device.launch(scanTotals, groupsFor(items, device.target), { counts: totals, offsets: undefined });
  device.launch(scanStretches, items, { counts, offsets: totals });
}

/** Scans all of `counts`, whose last element is a spare one, and waits for the total. */
export async function scanToTotal(counts: Counts): Promise<number> {
  scan(counts);
  const [total = 0] = await counts.read(counts.length - 1, 1);
  return total;
}
