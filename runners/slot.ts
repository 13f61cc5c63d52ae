/** One device slot: it takes jobs from its queue while it has a sound child, and replaces a child that is spent. */
import { messageOf } from '../src/io/message-of.js';
import { READER } from '../src/platform/jobs/readability.js';
import { claimNext } from '../src/platform/jobs/scheduling.js';
import { classOf } from '../src/platform/queue/resource-class.js';
import type { SlotDevice } from '../src/platform/runners.js';
import { pause } from '../src/platform/timing.js';
import { Lanes } from './lanes.js';
import { SlotHealth } from './slot-health.js';
import type { OpenChild, SlotPlan } from './slot-plan.js';
import type { SlotContext } from './supervision.js';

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

export class Slot {
  private readonly health: SlotHealth;
  private isResting = false;
  private lanes: Lanes | undefined;

  /** `announce` tells the database of a change in what `describe` gives. */
  constructor(
    private readonly context: SlotContext,
    private readonly plan: SlotPlan,
    private readonly announce: () => Promise<void>,
  ) {
    this.health = new SlotHealth({ ...plan.share, reader: READER });
  }

  describe(): SlotDevice {
    const { offered, trouble } = this.health;
    const { limits, sharing } = this.plan;
    const jobsAtOnce = this.isResting ? 0 : (this.lanes ?? sharing).jobsAtOnce;
    return { ...offered, limits, ...sharing, jobsAtOnce, trouble };
  }

  /** Resolves once the runner is closing, the slot's jobs are handed back, and its child is gone. */
  async run(): Promise<void> {
    let open: OpenChild | undefined = this.plan.first;
    for (; open; open = await this.replacement()) {
      const { child } = open;
      this.lanes = new Lanes(this.context, open, this.health, this.plan.sharing);
      while (!this.context.closing.aborted && !child.spent.aborted) {
        await this.resume(open);
        await this.serve(open, this.lanes);
      }
      await child.kill();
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
    await this.announce();
  }

  private async serve({ child, device }: OpenChild, lanes: Lanes): Promise<void> {
    const { platform, runnerId, slot, allocation, closing } = this.context;
    const share = this.health.offered;
    const claimant = { runnerId, slot, device, share, limits: this.plan.limits };
    let isServing = true;
    const accepts = () =>
      isServing && ![closing, allocation.ending, child.spent].some(({ aborted }) => aborted);
    const consumer = platform.queues.consume(classOf(share).queue, async (dispatch) => {
      // The reconciler offers a dropped dispatch again.
      const claim = accepts() && (await claimNext(platform, dispatch, claimant));
      if (claim) await lanes.occupy(claim, claimant, accepts);
    });
    await untilAborted([closing, child.spent], this.health.isShortOfMemory ? MEMORY_LOOK_MS : undefined);
    isServing = false;
    await consumer.close();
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
    this.context.log.error({ trouble: this.health.trouble }, 'slot out of service');
    await Promise.all([this.announce(), pause(ms, this.context.closing)]);
  }
}
