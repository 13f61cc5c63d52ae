/**
 * Whose turn it is. The highest priority goes first. Among equal priorities it is the token with the fewest jobs
 * running, and then the one that was served longest ago. A token's own jobs go in order of arrival.
 */
import { fits, needOf, type ResourceClass, type Sharing, slotsHeldBy } from '../queue/resource-class.js';

/** A slot, by its class. One that small jobs may share has an object of its own, which all its jobs name. */
export type Slot = ResourceClass & Sharing & { runnerId?: string };

/** What decides whether a job may share a slot. */
interface Bulk {
  memoryBytes: bigint;
  ranks?: number;
  /** Since its last checkpoint. */
  crashes: number;
}

export interface WaitingJob extends Bulk {
  id: string;
  dispatch: number;
  priority: number;
  tokenId: number;
  largestBufferBytes: bigint;
  declinedBy?: string[];
  /** When its token last got or gave up a slot, in seconds; 0 for never. */
  servedAt: number;
  /** When it was queued, in seconds. */
  queuedAt: number;
  sequence: bigint;
}

export interface RunningJob extends Bulk {
  id: string;
  priority: number;
  tokenId: number;
  slot: Slot;
  /** Those that its ranks hold beside that one. */
  otherSlots?: Slot[];
  /** It has had its time slice. */
  hadItsTurn: boolean;
  /** It is in its last step, so it will end no later than it could yield. */
  isEnding: boolean;
  yieldRequested: boolean;
  /** When its attempt began, in seconds. */
  startedAt: number;
  queuedAt: number;
}

/** A crash takes the job's neighbours with it, so after one each of them runs alone, and only the culprit crashes again. */
export function mayShare({ memoryBytes, ranks = 1, crashes }: Bulk, slot: Slot): boolean {
  const { device, jobsAtOnce = 1, smallJobBytes = Infinity } = slot;
  const mostBytes = Math.min(smallJobBytes, device.memoryBytes / jobsAtOnce);
  return jobsAtOnce > 1 && ranks === 1 && crashes === 0 && memoryBytes <= mostBytes;
}

/** How many jobs each token has running. */
export class Load {
  private readonly counts = new Map<number, number>();

  constructor(running: readonly { tokenId: number }[]) {
    for (const job of running) this.add(job, 1);
  }

  of({ tokenId }: { tokenId: number }): number {
    return this.counts.get(tokenId) ?? 0;
  }

  add(job: { tokenId: number }, change: number): void {
    this.counts.set(job.tokenId, this.of(job) + change);
  }
}

export function firstInTurn<Job extends WaitingJob>(waiting: Iterable<Job>, load: Load): Job | undefined {
  const order = (a: WaitingJob, b: WaitingJob) =>
    b.priority - a.priority ||
    load.of(a) - load.of(b) ||
    a.servedAt - b.servedAt ||
    a.queuedAt - b.queuedAt ||
    Number(a.sequence - b.sequence);
  let first: Job | undefined;
  for (const job of waiting) if (!first || order(job, first) < 0) first = job;
  return first;
}

/** A slot while the waiting jobs are dealt out. */
interface Place {
  slot: Slot;
  staying: RunningJob[];
  dealt: WaitingJob[];
}

/** Where a waiting job could run, and who would have to leave. */
interface Option {
  places: Place[];
  leavers: RunningJob[];
}

function placesOf(running: readonly RunningJob[], freeSlots: readonly Slot[]): Place[] {
  const places: Place[] = freeSlots
    .toSorted((a, b) => a.device.memoryBytes - b.device.memoryBytes)
    .map((slot) => ({ slot, staying: [], dealt: [] }));
  for (const job of running) {
    const { slot } = job;
    const shared = (slot.jobsAtOnce ?? 1) > 1 ? places.find((place) => place.slot === slot) : undefined;
    if (shared) shared.staying.push(job);
    else places.push({ slot, staying: [job], dealt: [] });
    for (const other of job.otherSlots ?? []) places.push({ slot: other, staying: [job], dealt: [] });
  }
  return places;
}

/** Whether it can take a rank of any job that `first` takes. */
function isPeer(slot: Slot, first: Slot): boolean {
  return slot.runnerId === first.runnerId && slot.device.memoryBytes >= first.device.memoryBytes;
}

function hasRoom(slot: Slot, occupants: readonly Bulk[], job: WaitingJob): boolean {
  if (occupants.length === 0) return true;
  return occupants.length < (slot.jobsAtOnce ?? 1) && [...occupants, job].every((one) => mayShare(one, slot));
}

/** It came later, and started only because too few slots were free for the other's ranks. */
function fillsGapBefore(running: RunningJob, waiting: WaitingJob): boolean {
  const isNarrower = (running.ranks ?? 1) < (waiting.ranks ?? 1);
  return isNarrower && running.tokenId === waiting.tokenId && running.queuedAt > waiting.queuedAt;
}

/** Only where the waiting job would be first in turn once the running one is back in the queue. */
function mustGiveWay(running: RunningJob, waiting: WaitingJob, loadAhead: number): boolean {
  if (running.isEnding) return false;
  if (running.priority !== waiting.priority) return running.priority < waiting.priority;
  if (fillsGapBefore(running, waiting)) return true;
  return running.hadItsTurn && loadAhead > 0;
}

/**
 * The running jobs that should yield. The waiting ones are dealt out in turn, each to a slot with room if one fits it,
 * and else in the place of the fewest running jobs, with the least claim to stay.
 */
export function chooseYielders(
  waiting: readonly WaitingJob[],
  running: readonly RunningJob[],
  freeSlots: readonly Slot[],
): RunningJob[] {
  const load = new Load(running);
  const undealt = new Set(waiting);
  const places = placesOf(running, freeSlots);
  const byClaimToStay = (a: RunningJob, b: RunningJob) =>
    a.priority - b.priority ||
    load.of(b) - load.of(a) ||
    Number(b.yieldRequested) - Number(a.yieldRequested) ||
    a.startedAt - b.startedAt;

  /** Those that must leave the place for the job to have room there, or undefined where too few have to. */
  function leaversFor(job: WaitingJob, { slot, staying, dealt }: Place): RunningJob[] | undefined {
    const leavers: RunningJob[] = [];
    const isRoom = () => hasRoom(slot, [...dealt, ...staying.filter((one) => !leavers.includes(one))], job);
    for (const other of staying.toSorted(byClaimToStay)) {
      if (isRoom()) break;
      const loadAhead = load.of(other) - new Load(leavers).of(other) - load.of(job);
      if (mustGiveWay(other, job, loadAhead)) leavers.push(other);
    }
    return isRoom() ? leavers : undefined;
  }

  function isCheaper(leavers: RunningJob[], others: RunningJob[]): boolean {
    const [last, otherLast] = [leavers.at(-1), others.at(-1)];
    if (!last || !otherLast) return otherLast !== undefined;
    return (
      (last.priority - otherLast.priority ||
        leavers.length - others.length ||
        byClaimToStay(last, otherLast)) < 0
    );
  }

  /** The cheapest places of one runner for a job that holds several, with `first` among them. */
  function widened(job: WaitingJob, first: Option, singles: readonly Option[]): Option | undefined {
    const [{ slot }] = first.places as [Place];
    const count = slotsHeldBy(job, slot);
    if (count === 1) return first;
    const chosen = singles
      .filter((other) => other !== first && other.places.every((place) => isPeer(place.slot, slot)))
      .sort((a, b) => Number(isCheaper(b.leavers, a.leavers)) - Number(isCheaper(a.leavers, b.leavers)))
      .slice(0, count - 1)
      .concat(first);
    if (chosen.length < count) return undefined;
    const leavers = [...new Set(chosen.flatMap((option) => option.leavers))].sort(byClaimToStay);
    return { places: chosen.flatMap((option) => option.places), leavers };
  }

  function deal(job: WaitingJob): void {
    const singles = places.flatMap((place) => {
      const leavers = leaversFor(job, place);
      return leavers ? [{ places: [place], leavers }] : [];
    });
    let best: Option | undefined;
    for (const single of singles.filter((one) => one.places.every(({ slot }) => fits(needOf(job), slot)))) {
      const option = widened(job, single, singles);
      if (option && (!best || isCheaper(option.leavers, best.leavers))) best = option;
    }
    if (!best) return;
    const { leavers } = best;
    for (const place of places) place.staying = place.staying.filter((other) => !leavers.includes(other));
    for (const place of best.places) place.dealt.push(job);
    for (const leaver of leavers) load.add(leaver, -1);
    load.add(job, 1);
  }

  for (let job = firstInTurn(undealt, load); job; job = firstInTurn(undealt, load)) {
    undealt.delete(job);
    deal(job);
  }
  const staying = new Set(places.flatMap((place) => place.staying));
  return running.filter((job) => !staying.has(job));
}
