/** A runner: it claims jobs and keeps their leases, while a warm child for each device slot computes. */
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { BackendName, DeviceInfo } from '../src/compute/description.js';
import { repairQueue } from '../src/platform/jobs/dispatch.js';
import { createLog, troubleLog } from '../src/platform/log.js';
import type { Platform, PlatformOptions } from '../src/platform/platform.js';
import { classesOf } from '../src/platform/queue/resource-class.js';
import { startReconciler } from '../src/platform/reconciler.js';
import { announceRunner, withdrawRunner } from '../src/platform/runners.js';
import { every, within } from '../src/platform/timing.js';
import { Allocation, type AllocationLimits } from './allocation.js';
import { connect } from './connect.js';
import { planSlots, type SlotPlan } from './slot-plan.js';
import { runSlot } from './slot.js';

/** The longest delay that a timer takes. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface RunnerOptions extends PlatformOptions, AllocationLimits {
  device: 'auto' | BackendName;
  /** How many jobs run at once. By default, one for each device. */
  slots?: number | undefined;
  /** Ends the wait for a database that is down as the runner starts. */
  signal?: AbortSignal | undefined;
}

export interface Runner {
  /** One for each slot. */
  devices: DeviceInfo[];
  /** Aborts once its walltime or its idle time says that it should be closed. */
  ending: AbortSignal;
  /** Checkpoints the running jobs, and hands them back to the queue. */
  close(): Promise<void>;
}

export async function startRunner(options: RunnerOptions): Promise<Runner> {
  const { databaseUrl, device, slots, signal, log = createLog() } = options;
  const allocation = new Allocation(options);
  let plans: SlotPlan[] = [];
  let platform: Platform | undefined;
  try {
    plans = await planSlots({ databaseUrl, device }, slots, troubleLog(log));
    const leaving = AbortSignal.any(signal ? [signal, allocation.ending] : [allocation.ending]);
    platform = await connect({ ...options, log }, leaving, options.idleExitSeconds);
    return await runSlots(platform, plans, allocation);
  } catch (error) {
    allocation.close();
    await Promise.all(plans.map(({ first }) => first.child.kill()));
    await platform?.close();
    throw error;
  }
}

async function runSlots(platform: Platform, plans: SlotPlan[], allocation: Allocation): Promise<Runner> {
  const runnerId = randomUUID();
  const log = platform.log.child({ runner: runnerId });
  const devices = plans.map(({ share }) => share);
  const classes = classesOf(devices);
  const measured = plans.map(({ share, limits }) => ({ ...share, limits }));
  async function announce(): Promise<void> {
    await announceRunner(platform, runnerId, measured);
    await allocation.timeCheckpoints(platform);
  }
  // In this order, a job submitted meanwhile is either offered to the new classes or found by the repair.
  await announce();
  for (const resourceClass of classes) await repairQueue(platform, resourceClass);

  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const presence = every(platform.leaseMs / 4, announce, platform.trouble);
  const reconciler = startReconciler(platform, () => Promise.resolve(classes));
  const context = { platform, runnerId, allocation, closing: closing.signal };
  allocation.startIdling();
  const running = plans.map((plan, slot) => runSlot({ ...context, log: log.child({ slot }) }, plan));

  async function leave(): Promise<void> {
    closing.abort();
    await Promise.all([...running, reconciler.stop()]);
    await presence.stop();
    await withdrawRunner(platform, runnerId).catch(platform.trouble);
    await platform.close();
  }

  async function close(): Promise<void> {
    log.info({ reason: allocation.ending.reason as string | undefined }, 'runner stopping');
    allocation.close();
    const timeLeft = Math.min(Math.round(allocation.msUntilLeaving(0.1)), LONGEST_TIMER_MS);
    await within(timeLeft, 'the database', leave()).catch(platform.trouble);
  }

  let closed: Promise<void> | undefined;
  return { devices, ending: allocation.ending, close: () => (closed ??= close()) };
}
