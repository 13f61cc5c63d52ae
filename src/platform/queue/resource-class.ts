/**
 * Slots of one back end, memory tier, offer of ranks and release form a class, with one queue. A job is offered to the queue of every
 * class that it fits, and the first slot to claim it in the database has it. So a slot listens to a single queue,
 * in which priorities hold exactly and nothing is too large for it.
 */
import { type DeviceInfo, misfit, type MemoryNeed } from '../../compute/description.js';

/** Rounding down to this many bits costs at most 3%, and puts nodes that differ by a few pages in one tier. */
const TIER_BITS = 6;

/** How a runner starts a job of several ranks. They are dealt out evenly over its slots, on every node. */
export interface RankOffer {
  most: number;
  slots: number;
  nodes: number;
}

const ONE_RANK: RankOffer = { most: 1, slots: 1, nodes: 1 };

export interface ResourceClass {
  queue: string;
  /** A device of the class, with the limits of its tier. */
  device: DeviceInfo;
  ranks: RankOffer;
  reader: string;
}

export interface OfferedDevice extends DeviceInfo {
  /** Names what the slot's runner can read: its `READER`. */
  reader?: string;
  ranks?: RankOffer | undefined;
}

/** How small jobs share a slot. */
export interface Sharing {
  /** 0 while the slot is out of service, and 1 if absent. */
  jobsAtOnce?: number | undefined;
  /** A larger job runs alone, as does any that needs more than its share of the memory. */
  smallJobBytes?: number | undefined;
}

export function devicesOf({ slots, nodes }: RankOffer): number {
  return slots * nodes;
}

/** How many of its runner's slots a job holds. */
export function slotsHeldBy(
  { ranks = 1 }: { ranks?: number | undefined },
  { ranks: offer }: ResourceClass,
): number {
  return Math.min(ranks, offer.slots);
}

function tierOf(bytes: number): number {
  const unit = 2 ** Math.max(0, Math.floor(Math.log2(bytes)) + 1 - TIER_BITS);
  return Math.floor(bytes / unit) * unit;
}

export function classOf({ reader = '', ranks = ONE_RANK, ...device }: OfferedDevice): ResourceClass {
  const memoryBytes = tierOf(device.memoryBytes);
  const largestBufferBytes = Math.min(tierOf(device.largestBufferBytes), memoryBytes);
  const width = ranks.most > 1 ? `-${ranks.most}on${devicesOf(ranks)}` : '';
  return {
    queue: `${device.backend}-${memoryBytes}-${largestBufferBytes}${width}${reader && `-${reader}`}`,
    ranks,
    reader,
    device: { ...device, memoryBytes, largestBufferBytes },
  };
}

export function classesOf(devices: readonly OfferedDevice[]): ResourceClass[] {
  return [...new Map(devices.map(classOf).map((found) => [found.queue, found])).values()];
}

/** What a job asks of a class. Its memory is that of each rank. */
export interface Need extends MemoryNeed {
  ranks?: number | undefined;
  /** The readers that have found that they cannot read it, and the last one's reason. */
  declinedBy?: readonly string[] | undefined;
  declinedBecause?: string | null | undefined;
}

export function needOf(
  job: { memoryBytes: bigint; largestBufferBytes: bigint } & Omit<Need, keyof MemoryNeed>,
): Need {
  const { memoryBytes, largestBufferBytes, ranks, declinedBy, declinedBecause } = job;
  return {
    totalBytes: Number(memoryBytes),
    largestBufferBytes: Number(largestBufferBytes),
    ranks,
    declinedBy,
    declinedBecause,
  };
}

function hasRanksFor({ ranks = 1 }: Need, resourceClass: ResourceClass): boolean {
  return ranks <= resourceClass.ranks.most;
}

/** Ranks that share a device add up. */
function memoryMisfit(need: Need, { device, ranks: offer }: ResourceClass): string | undefined {
  const sharers = Math.ceil((need.ranks ?? 1) / devicesOf(offer));
  const why = misfit({ ...need, totalBytes: sharers * need.totalBytes }, device);
  return why && sharers > 1 ? `${why}, which ${sharers} of its ranks would share` : why;
}

/** `readyFor` says the same in SQL. */
export function fits(need: Need, resourceClass: ResourceClass): boolean {
  if (need.declinedBy?.includes(resourceClass.reader)) return false;
  return hasRanksFor(need, resourceClass) && memoryMisfit(need, resourceClass) === undefined;
}

function whyTooFewRanks({ ranks = 1 }: Need, classes: readonly ResourceClass[]): string {
  const most = Math.max(...classes.map((candidate) => candidate.ranks.most));
  const offered = most > 1 ? `the most on offer is ${most}` : 'none offers more than one';
  const remedy = `start one with --ranks ${ranks} where MPI is installed, or pause the job and resume it with fewer`;
  return `no runner can start ${ranks} ranks, and ${offered}; ${remedy}`;
}

export function whyWaiting(need: Need, classes: readonly ResourceClass[]): string {
  if (classes.length === 0) return 'no runner is connected';
  const wide = classes.filter((candidate) => hasRanksFor(need, candidate));
  const [largest] = wide.toSorted((a, b) => b.device.memoryBytes - a.device.memoryBytes);
  if (!largest) return whyTooFewRanks(need, classes);
  const slots = Math.min(...wide.filter((one) => fits(need, one)).map((one) => slotsHeldBy(need, one)));
  if (slots === 1) return 'it is waiting for a free slot';
  if (slots < Infinity) return `it is waiting for ${slots} free slots on one runner`;
  if (wide.some((candidate) => memoryMisfit(need, candidate) === undefined))
    return `it waits for a newer runner, since ${need.declinedBecause ?? ''}`;
  return `no runner's device fits it: it ${memoryMisfit(need, largest) ?? ''}`;
}
