/** One device slot: it takes jobs from its queue while it has a child, and replaces a child that dies. */
import { once } from 'node:events';
import { messageOf } from '../src/io/message-of.js';
import { type Attempt, renewLease } from '../src/platform/jobs/attempts.js';
import { describeEnd, endAttempt, type Ending } from '../src/platform/jobs/endings.js';
import { followStart, followUp } from '../src/platform/jobs/follow-up.js';
import { claimNext } from '../src/platform/jobs/scheduling.js';
import type { Log } from '../src/platform/log.js';
import type { Platform } from '../src/platform/platform.js';
import type { Dispatch } from '../src/platform/queue/queues.js';
import { classOf } from '../src/platform/queue/resource-class.js';
import { every, pause } from '../src/platform/timing.js';
import type { Allocation } from './allocation.js';
import type { Child } from './child.js';
import type { OpenChild, SlotPlan } from './slot-plan.js';

/** A heartbeat also brings back a request to stop or yield, so it is this frequent even under a long lease. */
const SLOWEST_HEARTBEAT_MS = 500;
const REOPEN_PAUSE_MS = 5000;

export interface SlotContext {
  platform: Platform;
  runnerId: string;
  /** Aborts when the runner is closing. */
  closing: AbortSignal;
  allocation: Allocation;
  log: Log;
}

/** Resolves once the runner is closing, the slot's job is handed back, and its child is gone. */
export async function runSlot(context: SlotContext, plan: SlotPlan): Promise<void> {
  const { platform, closing } = context;
  const closed = once(closing, 'abort');
  let open: OpenChild | undefined = plan.first;
  while (open) {
    const current: OpenChild = open;
    const consumer = platform.queues.consume(classOf(plan.share).queue, (dispatch) =>
      take(context, plan, current, dispatch),
    );
    await Promise.race([current.child.ended, closed]);
    current.child.stop();
    await consumer.close();
    await current.child.kill();
    open = await replacement(context, plan);
  }
}

async function replacement(
  { platform, closing }: SlotContext,
  plan: SlotPlan,
): Promise<OpenChild | undefined> {
  while (!closing.aborted) {
    try {
      return await plan.replace();
    } catch (error) {
      platform.trouble(`${plan.share.name} could not be opened again: ${messageOf(error)}`);
      await pause(REOPEN_PAUSE_MS, closing);
    }
  }
  return undefined;
}

async function take(
  context: SlotContext,
  { share, limits }: SlotPlan,
  { child, device }: OpenChild,
  dispatch: Dispatch,
): Promise<void> {
  const { platform, runnerId, closing, allocation } = context;
  // The reconciler offers a dropped dispatch again.
  if (closing.aborted || !child.isAlive) return;
  const attempt = await claimNext(platform, dispatch, { runnerId, device, share, limits });
  if (!attempt) return;

  const log = context.log.child({ job: attempt.jobId, attempt: attempt.number });
  log.info({ device: device.name }, 'job started');
  const [ending] = await Promise.all([
    allocation.during(attempt, () => supervise(context, child, attempt)),
    followStart(platform, attempt),
  ]);
  if (ending.outcome === 'crashed') log.warn({ cause: ending.cause }, 'job crashed');
  const job = await endAttempt(platform, attempt, ending);
  log.info(
    { outcome: ending.outcome },
    `job ${job ? describeEnd(job, ending) : 'lost, because its lease had run out'}`,
  );
  if (job) await followUp(platform, job);

  // A device error can outlast its job, as CUDA's do, so the next job gets a fresh process.
  const isSuspect = ending.outcome === 'crashed' || (ending.outcome === 'failed' && !ending.failure.badInput);
  if (isSuspect) await child.kill();
}

async function supervise(context: SlotContext, child: Child, attempt: Attempt): Promise<Ending> {
  const { platform, closing } = context;
  if (closing.aborted) return { outcome: 'stopped' };
  async function beat(): Promise<void> {
    const verdict = await renewLease(platform, attempt);
    child.wantYield(verdict === 'yield');
    if (verdict === 'stop') child.stop();
    if (verdict === 'lost') await child.kill();
  }
  const heartbeat = every(Math.min(platform.leaseMs / 4, SLOWEST_HEARTBEAT_MS), beat, platform.trouble);
  try {
    return await child.ask({ type: 'perform', attempt });
  } catch (error) {
    // A batch system that ends an allocation may kill the child first, which is not the job's fault.
    return context.closing.aborted ? { outcome: 'stopped' } : { outcome: 'crashed', cause: messageOf(error) };
  } finally {
    await heartbeat.stop();
  }
}
