/** A runner: it claims jobs and keeps their leases, while a warm child for each device slot computes. */
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { DeviceInfo } from '../src/compute/description.js';
import { defaultBufferBytes } from '../src/kinds/write-behind.js';
import { repairQueue } from '../src/platform/jobs/dispatch.js';
import { createLog, troubleLog } from '../src/platform/log.js';
import { openPlatform, type Platform, type PlatformOptions } from '../src/platform/platform.js';
import { classesOf } from '../src/platform/queue/resource-class.js';
import { startReconciler } from '../src/platform/reconciler.js';
import { announceRunner, connectedClasses, withdrawRunner } from '../src/platform/runners.js';
import { patienceMs } from '../src/platform/store/patience.js';
import { every, type Routine, within } from '../src/platform/timing.js';
import { Allocation, type AllocationLimits } from './allocation.js';
import { planRanks, type RankPlan, type RankWishes } from './ranks/rank-plan.js';
import { Seats } from './seats.js';
import { planSlots, type SlotPlan, type SlotWishes } from './slot-plan.js';
import { Slot } from './slot.js';
import { startUpWait, type StartUpWait } from './start-up-wait.js';

/** How many runners reconcile, the eldest. More would only repeat each other's queries. */
const RECONCILERS = 2;

export interface RunnerOptions extends PlatformOptions, SlotWishes, RankWishes, AllocationLimits {
  /** Ends the wait for a database that is down as the runner starts. */
  signal?: AbortSignal | undefined;
}

export interface Runner {
  /** One for each slot. */
  devices: DeviceInfo[];
  /** The most that it starts for one job. */
  ranks: number;
  /** Aborts once its walltime or its idle time says that it should be closed. */
  ending: AbortSignal;
  /** Checkpoints the running jobs, and hands them back to the queue. */
  close(): Promise<void>;
}

/** Only an attempt needs these settings, and with a mistyped one the runner would fail each job that it takes. */
function checkSettings(): void {
  defaultBufferBytes();
  patienceMs();
}

export async function startRunner(options: RunnerOptions): Promise<Runner> {
  checkSettings();
  const { signal, log = createLog() } = options;
  const allocation = new Allocation(options);
  let plans: SlotPlan[] = [];
  let platform: Platform | undefined;
  try {
    plans = await planSlots(options, troubleLog(log));
    const rankPlan = planRanks(options, (plans[0] as SlotPlan).share.backend, plans.length);
    // The end of each job may wait for a lock, which must leave a connection for the heartbeats.
    const connections = 1 + plans.reduce((jobs, { sharing }) => jobs + sharing.jobsAtOnce, 0);
    const leaving = AbortSignal.any(signal ? [signal, allocation.ending] : [allocation.ending]);
    const wait = startUpWait(log, leaving, options.idleExitSeconds);
    platform = await wait(() => openPlatform({ ...options, log, connections }));
    const { blobs } = platform;
    await wait(() => blobs.join((message) => log.warn(message)));
    return await runSlots(platform, plans, rankPlan, allocation, wait);
  } catch (error) {
    allocation.close();
    await Promise.all(plans.map(({ first }) => first.child.kill()));
    await platform?.close();
    throw error;
  }
}

async function runSlots(
  platform: Platform,
  plans: SlotPlan[],
  rankPlan: RankPlan | undefined,
  allocation: Allocation,
  wait: StartUpWait,
): Promise<Runner> {
  const runnerId = randomUUID();
  const log = platform.log.child({ runner: runnerId });
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const context = { platform, runnerId, allocation, closing: closing.signal };
  const seats = new Seats<Slot>(rankPlan);
  const { slots } = seats;
  const tellOfChange = () => announce().then(() => undefined, platform.trouble);
  for (const [slot, plan] of plans.entries()) {
    slots.push(new Slot({ ...context, slot, log: log.child({ slot }) }, plan, seats, tellOfChange));
  }
  let reconciler: Routine | undefined;

  function announce(): Promise<{ elders: number }> {
    return announceRunner(
      platform,
      runnerId,
      slots.map((slot) => slot.describe()),
    );
  }

  async function stayPresent(): Promise<void> {
    const { elders } = await announce();
    if (elders < RECONCILERS) {
      reconciler ??= startReconciler(platform, () => connectedClasses(platform));
    } else {
      void reconciler?.stop();
      reconciler = undefined;
    }
    await allocation.timeCheckpoints(platform);
  }

  // In this order, a job submitted meanwhile is either offered to the new classes or found by the repair.
  await wait(async () => {
    await announce();
    const classes = classesOf(slots.map((slot) => slot.describe()));
    for (const resourceClass of classes) await repairQueue(platform, resourceClass);
    await stayPresent();
  });
  const presence = every(platform.leaseMs / 4, stayPresent, platform.trouble);
  allocation.startIdling();
  const running = slots.map((slot) => slot.run());

  async function leave(): Promise<void> {
    closing.abort();
    await Promise.all(running);
    await presence.stop();
    await reconciler?.stop();
    await withdrawRunner(platform, runnerId).catch(platform.trouble);
    await platform.close();
  }

  async function close(): Promise<void> {
    log.info({ reason: allocation.ending.reason as string | undefined }, 'runner stopping');
    allocation.close();
    await within(allocation.msUntilExit, 'the database', leave()).catch(platform.trouble);
  }

  const devices = plans.map(({ share }) => share);
  let closed: Promise<void> | undefined;
  return {
    devices,
    ranks: rankPlan?.most ?? 1,
    ending: allocation.ending,
    close: () => (closed ??= close()),
  };
}
