/**
 * The jobs in one child. The queue wakes an empty slot. While that runs small jobs it looks in the database for
 * more, and doubles its lanes only now and then, so that a job goes to an empty slot where there is one.
 */
import { messageOf } from '../src/io/message-of.js';
import type { Claimant } from '../src/platform/jobs/attempts.js';
import {
  type Claim,
  claimBeside,
  crashesOf,
  nextInTurn,
  waitingFor,
} from '../src/platform/jobs/scheduling.js';
import { mayShare, type Slot } from '../src/platform/jobs/turns.js';
import { classOf } from '../src/platform/queue/resource-class.js';
import { pause } from '../src/platform/timing.js';
import { laneOf } from './performers.js';
import type { SlotHealth } from './slot-health.js';
import type { OpenChild, SlotPlan } from './slot-plan.js';
import { runClaim, type SlotContext } from './supervision.js';

const WIDEN_EVERY_MS = 500;

export class Lanes {
  /** By lane. */
  private readonly running = new Map<number, Promise<void>>();
  /** Fewer than planned where a lane would not open. */
  private most: number;
  private openLanes = 1;
  /** How many jobs may run at present. */
  private width = 1;
  private widensAt = 0;
  private emptySince = -Infinity;
  private jobEnd = new AbortController();

  constructor(
    private readonly context: SlotContext,
    private readonly open: OpenChild,
    private readonly health: SlotHealth,
    private readonly sharing: SlotPlan['sharing'],
  ) {
    this.most = sharing.jobsAtOnce;
  }

  get jobsAtOnce(): number {
    return this.health.isShortOfMemory ? 1 : this.most;
  }

  private get slot(): Slot {
    return { ...classOf(this.health.offered), ...this.sharing, jobsAtOnce: this.jobsAtOnce };
  }

  /** Resolves once `first` and all the jobs that joined it have ended. None joins once `accepts` is false. */
  async occupy(first: Claim, claimant: Claimant, accepts: () => boolean): Promise<void> {
    if (performance.now() > this.emptySince + WIDEN_EVERY_MS) this.narrow();
    this.start(first);
    const { slot } = this;
    const isSmall = (job: Claim['job']) => mayShare(job, slot);
    let { crashes } = first.job;
    while (isSmall({ ...first.job, crashes: 0 }) && this.running.size > 0 && accepts()) {
      this.jobEnd = new AbortController();
      try {
        // A job that has crashed is left alone until its next checkpoint.
        if (crashes > 0) crashes = await crashesOf(this.context.platform, first.jobId);
        else await this.fill(claimant, (job) => accepts() && isSmall(job));
      } catch (error) {
        if (accepts()) this.context.platform.trouble(error);
      }
      await pause(WIDEN_EVERY_MS, this.jobEnd.signal);
    }
    await Promise.all(this.running.values());
    this.emptySince = performance.now();
  }

  private widen(): void {
    this.width = Math.min(2 * this.width, this.most);
    this.widensAt = performance.now() + WIDEN_EVERY_MS;
  }

  private narrow(): void {
    this.width = Math.max(1, this.running.size);
    this.widensAt = performance.now() + WIDEN_EVERY_MS;
  }

  /** It never passes over the job whose turn it is, so a large one gets the slot once the small ones have ended. */
  private async fill(claimant: Claimant, admits: (job: Claim['job']) => boolean): Promise<void> {
    const { platform } = this.context;
    if (performance.now() >= this.widensAt) this.widen();
    while (this.running.size < this.width) {
      const next = await nextInTurn(platform, claimant);
      if (!next || !admits(next)) {
        this.narrow();
        return;
      }
      if (this.running.size === this.openLanes) {
        const room = this.most - this.openLanes;
        const waiting = (await waitingFor(platform, claimant, room)).filter(admits);
        await this.openMoreLanes(Math.min(room, waiting.length));
        if (waiting.length === 0) return;
      } else {
        const claim = await claimBeside(platform, next, claimant);
        if (claim) this.start(claim);
      }
    }
  }

  /** Side by side, as each thread takes a while to load its code. */
  private async openMoreLanes(count: number): Promise<void> {
    const { child, assignment } = this.open;
    const openings = Array.from({ length: count }, (_, more) =>
      child.ask({ type: 'open', ...assignment }, this.openLanes + more),
    );
    for (const opening of await Promise.allSettled(openings)) {
      if (opening.status === 'rejected') {
        this.most = this.width = this.openLanes;
        const cause: unknown = opening.reason;
        throw new Error(`the slot has no room for more than ${this.most} jobs: ${messageOf(cause)}`, {
          cause,
        });
      }
      this.openLanes++;
    }
  }

  private start(claim: Claim): void {
    const { context, health } = this;
    let number = 0;
    while (this.running.has(number)) number++;
    const sharers = mayShare({ ...claim.job, crashes: 0 }, this.slot) ? this.jobsAtOnce : 1;
    const work = runClaim(context, laneOf(this.open.child, number, sharers), claim, health).finally(() => {
      this.running.delete(number);
      this.jobEnd.abort();
    });
    this.running.set(number, work);
  }
}
