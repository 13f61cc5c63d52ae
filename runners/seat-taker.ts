/**
 * How a slot that has been woken gets a job, and the other slots that it needs. Where too few are free for the job in
 * turn, a later one fills the gap, and yields once that lets the other start.
 */
import { type Claimant, claimJob } from '../src/platform/jobs/attempts.js';
import {
  type Candidate,
  type Claim,
  nextInTurn,
  slotsBeingLeft,
  type Taker,
  wakeAnother,
} from '../src/platform/jobs/scheduling.js';
import { classOf, type OfferedDevice, slotsHeldBy } from '../src/platform/queue/resource-class.js';
import { pause } from '../src/platform/timing.js';
import type { Seat, Seats, Taken } from './seats.js';
import type { SlotContext } from './supervision.js';

/** How often a slot looks whether enough others are free for the job in turn. */
const LOOK_MS = 500;

type Seated<Slot> = Taken<Slot> & { claim: Claim };

export class SeatTaker<Slot extends Seat & { context: SlotContext }> implements Taker<Seated<Slot>> {
  /** The job for which it has woken another slot. */
  private passedOn: string | undefined;

  constructor(
    private readonly slot: Slot,
    private readonly seats: Seats<Slot>,
    private readonly claimant: Claimant & { share: OfferedDevice },
    readonly accepts: () => boolean,
  ) {}

  async take(job: Candidate): Promise<Seated<Slot> | undefined> {
    const { platform, closing } = this.slot.context;
    if (this.slotsFor(job) <= this.seats.freeFor(this.slot)) return this.claim(job);
    if (this.passedOn !== job.id) await wakeAnother(platform, job);
    this.passedOn = job.id;
    const filler = await this.fillerFor(job);
    if (filler) return this.claim(filler);
    await pause(LOOK_MS, closing);
    return undefined;
  }

  private slotsFor(job: Candidate): number {
    return slotsHeldBy(job, classOf(this.claimant.share));
  }

  /** There is none while the jobs in its way are leaving, or a stream of short ones would keep it waiting for ever. */
  private async fillerFor(job: Candidate): Promise<Candidate | undefined> {
    const { platform, runnerId } = this.slot.context;
    const { share } = this.claimant;
    const leaving = await slotsBeingLeft(platform, runnerId, job);
    const free = this.seats.freeFor(this.slot);
    if (free === 0 || !share.ranks || free + leaving >= this.slotsFor(job)) return undefined;
    return nextInTurn(platform, {
      ...this.claimant,
      share: { ...share, ranks: { ...share.ranks, most: free } },
    });
  }

  private async claim(job: Candidate): Promise<Seated<Slot> | undefined> {
    const taken = this.accepts() && this.seats.take(this.slot, this.slotsFor(job));
    if (!taken) return undefined;
    const otherSlots = taken.others.map(({ context }) => context.slot);
    let attempt;
    try {
      attempt = await claimJob(this.slot.context.platform, job, { ...this.claimant, otherSlots });
      return attempt && { ...taken, claim: { ...attempt, job } };
    } finally {
      if (!attempt) taken.release();
    }
  }
}
