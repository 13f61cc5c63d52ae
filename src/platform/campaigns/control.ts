/** Stopping a campaign, starting it again, and deleting it. */
import { setTimeout as sleep } from 'node:timers/promises';
import { wrongState } from '../errors.js';
import { deleteJobs, requeueJobs, stopJobs } from '../jobs/bulk-control.js';
import type { JobRow } from '../jobs/rows.js';
import type { Platform } from '../platform.js';
import { hasEnded, type JobState } from '../resources.js';
import type { Transaction } from '../store/store.js';
import { advanceCampaign } from './advance.js';
import { type Campaign, findCampaign, jobIdsOf, lockCampaign, updateCampaign } from './rows.js';
import { changeCampaign } from './settle.js';

/** How long `cancel` and `pause` wait for runners to stop the jobs, before they answer that they are stopping. */
const STOP_WAIT_MS = 5000;
const STOP_POLL_MS = 50;

async function stop(platform: Platform, id: string, state: 'paused' | 'cancelled'): Promise<void> {
  await changeCampaign(platform, id, async (tx, campaign) => {
    if (hasEnded(campaign.state) || campaign.state === state)
      throw wrongState(`the campaign is ${campaign.state}, and cannot be ${state}`);
    if (campaign.requestedState === 'cancelled' && state === 'paused')
      throw wrongState('the campaign is being cancelled');
    await updateCampaign(tx, id, { requestedState: state });
    await stopJobs(tx, await jobIdsOf(tx, { campaignId: id }), state);
    return [];
  });
  const deadline = performance.now() + STOP_WAIT_MS;
  while (performance.now() < deadline) {
    const campaign = await findCampaign(platform, id);
    if (campaign.state === state || campaign.requestedState !== state) return;
    await sleep(STOP_POLL_MS);
  }
}

export function pauseCampaign(platform: Platform, id: string): Promise<void> {
  return stop(platform, id, 'paused');
}

export function cancelCampaign(platform: Platform, id: string): Promise<void> {
  return stop(platform, id, 'cancelled');
}

/** A running job that is still being stopped for one of these states goes on instead. */
async function requeue(
  tx: Transaction,
  { id, concurrency }: Campaign,
  states: JobState[],
): Promise<JobRow[]> {
  await updateCampaign(tx, id, { requestedState: null });
  const stopped = [{ state: { in: states } }, { requestedState: { in: states } }];
  const ids = await jobIdsOf(tx, { campaignId: id, OR: stopped });
  return requeueJobs(tx, ids, { held: concurrency !== null });
}

export async function resumeCampaign(platform: Platform, id: string): Promise<void> {
  await changeCampaign(platform, id, (tx, campaign) => {
    if (campaign.state !== 'paused' && campaign.requestedState !== 'paused')
      throw wrongState(`the campaign is ${campaign.state}, and only a paused campaign can be resumed`);
    return requeue(tx, campaign, ['paused']);
  });
  await advanceCampaign(platform, id);
}

export async function retryCampaign(platform: Platform, id: string): Promise<void> {
  await changeCampaign(platform, id, async (tx, campaign) => {
    if (campaign.requestedState === 'paused') throw wrongState('the campaign is paused; resume it first');
    const queued = await requeue(tx, campaign, ['failed', 'cancelled']);
    if (queued.length === 0 && campaign.requestedState === null)
      throw wrongState('the campaign has no failed or cancelled job to retry');
    return queued;
  });
  await advanceCampaign(platform, id);
}

/** With all its jobs, and what they have stored. */
export async function deleteCampaign({ db }: Platform, id: string): Promise<void> {
  await db.$transaction(async (tx) => {
    await lockCampaign(tx, id);
    if ((await tx.job.count({ where: { campaignId: id, state: 'running' } })) > 0)
      throw wrongState('the campaign has running jobs; cancel it, and delete it once they have stopped');
    await deleteJobs(tx, await jobIdsOf(tx, { campaignId: id }));
    await tx.campaign.delete({ where: { id } });
  });
}
