/**
 * Slots of one back end and memory tier form a class, with one queue. A job is offered to the queue of every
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
}

function tierOf(bytes: number): number {
  const unit = 2 ** Math.max(0, Math.floor(Math.log2(bytes)) + 1 - TIER_BITS);
  return Math.floor(bytes / unit) * unit;
}

export function classOf(device: DeviceInfo): ResourceClass {
  const memoryBytes = tierOf(device.memoryBytes);
  const largestBufferBytes = Math.min(tierOf(device.largestBufferBytes), memoryBytes);
  return {
    queue: `${device.backend}-${memoryBytes}-${largestBufferBytes}`,
    device: { ...device, memoryBytes, largestBufferBytes },
  };
}

export function classesOf(devices: readonly DeviceInfo[]): ResourceClass[] {
  return [...new Map(devices.map(classOf).map((found) => [found.queue, found])).values()];
}

export function needOf(job: { memoryBytes: bigint; largestBufferBytes: bigint }): MemoryNeed {
  return { totalBytes: Number(job.memoryBytes), largestBufferBytes: Number(job.largestBufferBytes) };
}

export function fits(need: MemoryNeed, { device }: ResourceClass): boolean {
  return misfit(need, device) === undefined;
}

export function whyWaiting(need: MemoryNeed, classes: readonly ResourceClass[]): string {
  const [largest] = classes.toSorted((a, b) => b.device.memoryBytes - a.device.memoryBytes);
  if (!largest) return 'no runner is connected';
  if (classes.some((candidate) => fits(need, candidate))) return 'it is waiting for a free slot';
  return `no runner's device fits it: it ${misfit(need, largest.device) ?? ''}`;
}
