/** What a user can do to a job that exists. */
import { setTimeout as sleep } from 'node:timers/promises';
import { sweepBlobs } from '../blobs/blobs.js';
import { Refusal, wrongState } from '../errors.js';
import type { Platform } from '../platform.js';
import type { JobState } from '../resources.js';
import { Prisma } from '../store/generated/client.js';
import { deleteJobs } from './deletion.js';
import { dispatchJobs, requeued } from './dispatch.js';
import { extension } from './extension.js';
import { followUp } from './follow-up.js';
import { resplit } from './resplit.js';
import { findJob, type JobRow, type LockedJob, withLockedJob } from './rows.js';

/** How long `cancel` and `pause` wait for a runner to stop the job, before they answer that it is stopping. */
const STOP_WAIT_MS = 5000;
const STOP_POLL_MS = 50;

const eitherOf = new Intl.ListFormat('en-GB', { type: 'disjunction' });

interface Change {
  /** As in "only a paused job can be resumed". */
  participle: string;
  from: readonly JobState[];
  data(job: LockedJob): Prisma.JobUpdateInput;
}

async function change(platform: Platform, id: string, wanted: Change): Promise<JobRow> {
  const { participle, from } = wanted;
  const changed = await withLockedJob(platform, id, async (job) => {
    if (!from.includes(job.row.state)) {
      throw wrongState(
        `the job is ${job.row.state}, and only a ${eitherOf.format(from)} job can be ${participle}`,
      );
    }
    const row = await job.update(wanted.data(job));
    await job.log('info', `${participle} on request`);
    return row;
  });
  await dispatchJobs(platform, [changed]);
  await followUp(platform, changed);
  return changed;
}

/** A running job keeps its state until its runner has seen the request and checkpointed it. */
async function stop(platform: Platform, id: string, state: 'paused' | 'cancelled', from: JobState[]) {
  let row = await change(platform, id, {
    participle: state,
    from,
    data({ row: before, now }) {
      if (before.state !== 'running') return { state, finishedAt: state === 'cancelled' ? now : null };
      if (before.requestedState === 'cancelled' && state === 'paused')
        throw wrongState('the job is being cancelled');
      return { requestedState: state };
    },
  });
  const deadline = performance.now() + STOP_WAIT_MS;
  while (row.requestedState !== null && performance.now() < deadline) {
    await sleep(STOP_POLL_MS);
    row = await findJob(platform, id);
  }
}

export async function cancelJob(platform: Platform, id: string): Promise<void> {
  await stop(platform, id, 'cancelled', ['queued', 'running', 'paused']);
}

export async function pauseJob(platform: Platform, id: string): Promise<void> {
  await stop(platform, id, 'paused', ['queued', 'running']);
}

/** `ranks` replaces the job's own. */
export async function resumeJob(platform: Platform, id: string, ranks?: number): Promise<void> {
  const split = await resplit(platform, await findJob(platform, id), ranks);
  await change(platform, id, {
    participle: 'resumed',
    from: ['paused'],
    data: ({ now }) => ({ ...requeued(now), ...split }),
  });
}

export async function retryJob(platform: Platform, id: string, ranks?: number): Promise<void> {
  const split = await resplit(platform, await findJob(platform, id), ranks);
  await change(platform, id, {
    participle: 'retried',
    from: ['failed', 'cancelled'],
    data: ({ now }) => ({ ...requeued(now), ...split, crashes: 0, error: Prisma.DbNull }),
  });
}

/** A running attempt goes on to the end that it knows of, and the job is then queued for the rest. */
export async function extendJob(platform: Platform, id: string, trajectories: number): Promise<void> {
  await change(platform, id, {
    participle: 'extended',
    from: ['queued', 'running', 'paused', 'completed'],
    data: (job) => extension(job, trajectories),
  });
}

/** A campaign's jobs go only with the campaign, whose table would otherwise lose a point without a trace. */
export async function deleteJob(platform: Platform, id: string): Promise<void> {
  const { campaignId } = await findJob(platform, id);
  if (campaignId !== null) {
    const message = `the job belongs to campaign ${campaignId}, and is deleted only with it`;
    throw new Refusal('wrong-state', { field: 'campaign', message });
  }
  await platform.db.$transaction((tx) => deleteJobs(tx, [id]));
  await sweepBlobs(platform).catch(platform.trouble);
}
