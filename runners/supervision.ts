/** One attempt, as its runner sees it: the heartbeats while it is performed, and the recording of its end. */
import { messageOf } from '../src/io/message-of.js';
import { type Attempt, renewLease, type Verdict } from '../src/platform/jobs/attempts.js';
import { concludeAttempt, describeEnd } from '../src/platform/jobs/endings.js';
import { followStart, followUp } from '../src/platform/jobs/follow-up.js';
import type { JobRow } from '../src/platform/jobs/rows.js';
import type { Claim } from '../src/platform/jobs/scheduling.js';
import type { Log } from '../src/platform/log.js';
import type { Platform } from '../src/platform/platform.js';
import { every } from '../src/platform/timing.js';
import type { Allocation } from './allocation.js';
import { ChildLost } from './child.js';
import type { Performer } from './performers.js';
import type { Performance } from './protocol.js';
import type { SlotHealth } from './slot-health.js';

/** A heartbeat also brings back a request to stop or yield, so it is this frequent even under a long lease. */
const SLOWEST_HEARTBEAT_MS = 500;

export interface SlotContext {
  platform: Platform;
  runnerId: string;
  slot: number;
  allocation: Allocation;
  /** Aborts when the runner is closing. */
  closing: AbortSignal;
  log: Log;
}

/** It does not fail. */
export async function runClaim(
  context: SlotContext,
  performer: Performer,
  claim: Claim,
  health: SlotHealth,
): Promise<void> {
  const attempt = { jobId: claim.jobId, number: claim.number };
  try {
    const { job, ...performance } = await context.allocation.during(attempt, () =>
      runAttempt(context, performer, attempt),
    );
    health.noteEnding(claim, performance, job?.step);
  } catch (error) {
    context.platform.trouble(error);
  }
}

/** `job` is as it stands afterwards, or undefined where the attempt had lost it. */
async function runAttempt(
  context: SlotContext,
  performer: Performer,
  attempt: Attempt,
): Promise<Performance & { job: JobRow | undefined }> {
  const { platform, closing } = context;
  const log = context.log.child({ job: attempt.jobId, attempt: attempt.number });
  log.info('job started');
  let isComputing = true;
  async function beat(): Promise<void> {
    const verdict = await renewLease(platform, attempt);
    if (isComputing) obey(context, performer, verdict);
  }
  const heartbeat = every(Math.min(platform.leaseMs / 4, SLOWEST_HEARTBEAT_MS), beat, platform.trouble);
  try {
    const [{ ending, fault }] = await Promise.all([
      performOn(context, performer, attempt),
      followStart(platform, attempt),
    ]);
    isComputing = false;
    // A device's error can outlast its job, as CUDA's do, so the next job gets a fresh process.
    if (fault !== undefined || ending.outcome === 'crashed') performer.retire?.();
    if (ending.outcome === 'crashed') log.warn({ cause: ending.cause }, 'job crashed');

    const job = await concludeAttempt(platform, attempt, ending, closing);
    const detail = job ? describeEnd(job, ending) : 'lost, because its lease had run out';
    log.info({ outcome: ending.outcome, detail }, 'job ended');
    if (job) await followUp(platform, job);
    return { ending, fault, job };
  } finally {
    void heartbeat.stop();
  }
}

function obey({ allocation }: SlotContext, performer: Performer, verdict: Verdict): void {
  performer.wantYield(verdict === 'yield');
  if (verdict === 'lost') performer.abandon(allocation.stopGraceMs);
  else if (verdict === 'stop') performer.stop(allocation.stopGraceMs);
}

async function performOn(context: SlotContext, performer: Performer, attempt: Attempt): Promise<Performance> {
  const reasonsToStop = performer.spent ? [context.closing, performer.spent] : [context.closing];
  if (reasonsToStop.some(({ aborted }) => aborted)) return { ending: { outcome: 'stopped' } };
  const stop = () => obey(context, performer, 'stop');
  for (const signal of reasonsToStop) signal.addEventListener('abort', stop);
  try {
    return await performer.perform(attempt);
  } catch (error) {
    const reason = error instanceof ChildLost ? error.reason : 'died';
    // A batch system that ends an allocation may kill the child first, which is not the job's fault.
    if (reason === 'dismissed' || context.closing.aborted) return { ending: { outcome: 'stopped' } };
    const fault = reason === 'memory' ? 'memory' : undefined;
    return { ending: { outcome: 'crashed', cause: messageOf(error) }, fault };
  } finally {
    for (const signal of reasonsToStop) signal.removeEventListener('abort', stop);
  }
}
