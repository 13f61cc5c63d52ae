/**
 * Dispatches new jobs. A call to the queue costs more than all the rest of a submission, whether for one job or for
 * fifty, so those of a burst go together. They are committed by then: the reconciler offers any that a crash drops here.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Platform } from '../platform.js';
import { dispatchJobs } from './dispatch.js';
import type { JobRow } from './rows.js';

const GATHER_MS = 50;

interface Burst {
  gathered: JobRow[];
  over: Promise<void>;
}

const bursts = new Map<Platform['pool'], Burst>();

async function dispatchRest(platform: Platform, gathered: JobRow[]): Promise<void> {
  await sleep(GATHER_MS);
  while (gathered.length > 0) {
    await dispatchJobs(platform, gathered.splice(0));
    await sleep(GATHER_MS);
  }
  bursts.delete(platform.pool);
}

/** A job that comes alone is dispatched before this resolves. It does not fail. */
export async function dispatchSoon(platform: Platform, job: JobRow): Promise<void> {
  // Its dispatch may end the wait, or fail the job, which its submitter should see.
  if (job.awaiting) return dispatchJobs(platform, [job]);
  const burst = bursts.get(platform.pool);
  if (burst) {
    burst.gathered.push(job);
    return;
  }
  const gathered: JobRow[] = [];
  const first = dispatchJobs(platform, [job]);
  bursts.set(platform.pool, { gathered, over: first.then(() => dispatchRest(platform, gathered)) });
  await first;
}

/** To be awaited before the platform is closed. */
export async function finishDispatching({ pool }: Platform): Promise<void> {
  await bursts.get(pool)?.over;
}
