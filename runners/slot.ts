/** One device slot: it takes jobs from its queue while it has a sound child, and replaces a child that is spent. */
import { messageOf } from '../src/io/message-of.js';
import { READER } from '../src/platform/jobs/readability.js';
import { type Claim, takeNext } from '../src/platform/jobs/scheduling.js';
import { classOf, type OfferedDevice } from '../src/platform/queue/resource-class.js';
import type { SlotDevice } from '../src/platform/runners.js';
import { pause } from '../src/platform/timing.js';
import { Lanes } from './lanes.js';
import { ranksOf } from './performers.js';
import { SeatTaker } from './seat-taker.js';
import type { Seat, Seats } from './seats.js';
import { SlotHealth } from './slot-health.js';
import type { OpenChild, SlotPlan } from './slot-plan.js';
import { runClaim, type SlotContext } from './supervision.js';

/** How often a slot that lacked memory looks whether it is back. */
const MEMORY_LOOK_MS = 10_000;

/** Resolves once one of the signals has aborted, or after `ms`. */
function untilAborted(signals: AbortSignal[], ms: number | undefined): Promise<void> {
  return new Promise((resolve) => {
    const timer = ms === undefined ? undefined : setTimeout(finish, ms);
    function finish(): void {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', finish);
      resolve();
    }
    for (const signal of signals) signal.addEventListener('abort', finish);
    if (signals.some(({ aborted }) => aborted)) finish();
  });
}

export class Slot implements Seat {
  isServing = false;
  private readonly health: SlotHealth;
  private isResting = false;
  private lanes: Lanes | undefined;
  private open: OpenChild | undefined;

  /** `announce` tells the database of a change in what `describe` gives. */
  constructor(
    readonly context: SlotContext,
    private readonly plan: SlotPlan,
    private readonly seats: Seats<Slot>,
    private readonly announce: () => Promise<void>,
  ) {
    this.health = new SlotHealth({ ...plan.share, reader: READER });
  }

  get offered(): OfferedDevice | undefined {
    return this.isResting ? undefined : this.health.offered;
  }

  describe(): SlotDevice {
    const { offered, trouble } = this.health;
    const { limits, sharing } = this.plan;
    const jobsAtOnce = this.isResting ? 0 : (this.lanes ?? sharing).jobsAtOnce;
    return { ...offered, limits, ...sharing, jobsAtOnce, ranks: this.seats.offerOf(this), trouble };
  }

  /** Resolves once the runner is closing, the slot's jobs are handed back, and its child is gone. */
  async run(): Promise<void> {
    for (this.open = this.plan.first; this.open; this.open = await this.replacement()) {
      const { open } = this;
      const { child } = open;
      this.lanes = new Lanes(this.context, open, this.health, this.plan.sharing);
      while (!this.context.closing.aborted && !child.spent.aborted) {
        await this.resume(open);
        await this.serve(open, this.lanes);
      }
      await child.kill();
      await this.seats.untilFree(this);
    }
  }

  private async resume({ child }: OpenChild): Promise<void> {
    const before = JSON.stringify(this.describe());
    const free = this.health.isShortOfMemory
      ? await child.ask({ type: 'freeMemory' }).catch(() => null)
      : null;
    this.health.resume(free);
    this.isResting = false;
    if (JSON.stringify(this.describe()) === before) return;
    const { memoryBytes, trouble } = this.describe();
    this.context.log[trouble ? 'warn' : 'info']({ memoryBytes, trouble }, 'slot in service');
    this.seats.noteChange();
    await this.announce();
  }

  private async serve({ child, device }: OpenChild, lanes: Lanes): Promise<void> {
    const { platform, runnerId, slot, allocation, closing } = this.context;
    const share = { ...this.health.offered, ranks: this.seats.offerOf(this) };
    const claimant = { runnerId, slot, device, share, limits: this.plan.limits };
    this.isServing = true;
    const accepts = () =>
      this.isServing && ![closing, allocation.ending, child.spent].some(({ aborted }) => aborted);
    const consumer = platform.queues.consume(classOf(share).queue, async (dispatch) => {
      // The reconciler offers a dropped dispatch again.
      const seated = await takeNext(
        platform,
        dispatch,
        claimant,
        new SeatTaker(this, this.seats, claimant, accepts),
      );
      if (!seated) return;
      const { claim, others, release } = seated;
      const work =
        claim.job.ranks > 1 ? this.launch(claim, [this, ...others]) : lanes.occupy(claim, claimant, accepts);
      await work.finally(release);
    });
    const reasons = [closing, child.spent, this.seats.changed];
    await untilAborted(reasons, this.health.isShortOfMemory ? MEMORY_LOOK_MS : undefined);
    this.isServing = false;
    await consumer.close();
  }

  /** The ranks get the devices to themselves: a warm child holds memory, and a GPU may allow only one process. */
  private async launch(claim: Claim, held: Slot[]): Promise<void> {
    const { plan: rankPlan, slots } = this.seats;
    if (!rankPlan) throw new Error('a runner without MPI has claimed a job of several ranks');
    await Promise.all(held.map(async ({ open }) => open?.child.kill()));
    const { databaseUrl, device } = this.plan.first.assignment;
    const gpus = held.map(({ plan }) => plan.first.assignment.index);
    const placement = { device, gpus, shareOfCores: held.length / slots.length };
    const launch = { launcher: rankPlan.launcher, ranks: claim.job.ranks, placement, databaseUrl };
    await runClaim(
      this.context,
      ranksOf({ ...launch, deviceName: this.plan.share.name }),
      claim,
      this.health,
    );
  }

  /** Undefined once the runner is closing. A device that does not open costs no job an attempt. */
  private async replacement(): Promise<OpenChild | undefined> {
    const { closing } = this.context;
    while (!closing.aborted) {
      await this.rest();
      if (this.context.closing.aborted) break;
      try {
        return await this.plan.replace();
      } catch (error) {
        this.health.noteFailure(`${this.plan.share.name} could not be opened: ${messageOf(error)}`);
      }
    }
    return undefined;
  }

  private async rest(): Promise<void> {
    const ms = this.health.beginRest();
    if (ms === 0) return;
    this.isResting = true;
    this.seats.noteChange();
    this.context.log.error({ trouble: this.health.trouble }, 'slot out of service');
    await Promise.all([this.announce(), pause(ms, this.context.closing)]);
  }
}
