/**
 * Slots of one back end, memory tier and release form a class, with one queue. A job is offered to the queue of every
 * class that it fits, and the first slot to claim it in the database has it. So a slot listens to a single queue,
 * in which priorities hold exactly and nothing is too large for it.
 */
import { type DeviceInfo, misfit, type MemoryNeed } from '../../compute/description.js';

/** Rounding down to this many bits costs at most 3%, and puts nodes that differ by a few pages in one tier. */
const TIER_BITS = 6;

export interface ResourceClass {
  queue: string;
  /** A device of the class, with the limits of its tier. */
  device: DeviceInfo;
  reader: string;
}

export interface OfferedDevice extends DeviceInfo {
  /** Names what the slot's runner can read: its `READER`. */
  reader?: string;
}

/** How small jobs share a slot. */
export interface Sharing {
  /** 0 while the slot is out of service, and 1 if absent. */
  jobsAtOnce?: number | undefined;
  /** A larger job runs alone, as does any that needs more than its share of the memory. */
  smallJobBytes?: number | undefined;
}

function tierOf(bytes: number): number {
  const unit = 2 ** Math.max(0, Math.floor(Math.log2(bytes)) + 1 - TIER_BITS);
  return Math.floor(bytes / unit) * unit;
}

export function classOf({ reader = '', ...device }: OfferedDevice): ResourceClass {
  const memoryBytes = tierOf(device.memoryBytes);
  const largestBufferBytes = Math.min(tierOf(device.largestBufferBytes), memoryBytes);
  return {
    queue: `${device.backend}-${memoryBytes}-${largestBufferBytes}${reader && `-${reader}`}`,
    reader,
    device: { ...device, memoryBytes, largestBufferBytes },
  };
}

export function classesOf(devices: readonly OfferedDevice[]): ResourceClass[] {
  return [...new Map(devices.map(classOf).map((found) => [found.queue, found])).values()];
}

/** What a job asks of a class. */
export interface Need extends MemoryNeed {
  /** The readers that have found that they cannot read it, and the last one's reason. */
  declinedBy?: readonly string[] | undefined;
  declinedBecause?: string | null | undefined;
}

export function needOf(
  job: { memoryBytes: bigint; largestBufferBytes: bigint } & Omit<Need, keyof MemoryNeed>,
): Need {
  const { memoryBytes, largestBufferBytes, declinedBy, declinedBecause } = job;
  return {
    totalBytes: Number(memoryBytes),
    largestBufferBytes: Number(largestBufferBytes),
    declinedBy,
    declinedBecause,
  };
}

export function fits(need: Need, { device, reader }: ResourceClass): boolean {
  return misfit(need, device) === undefined && need.declinedBy?.includes(reader) !== true;
}

export function whyWaiting(need: Need, classes: readonly ResourceClass[]): string {
  const [largest] = classes.toSorted((a, b) => b.device.memoryBytes - a.device.memoryBytes);
  if (!largest) return 'no runner is connected';
  if (classes.some((candidate) => fits(need, candidate))) return 'it is waiting for a free slot';
  if (classes.some(({ device }) => misfit(need, device) === undefined))
    return `it waits for a newer runner, since ${need.declinedBecause ?? ''}`;
  return `no runner's device fits it: it ${misfit(need, largest.device) ?? ''}`;
}
