/** Repairs what crashes leave behind. The API and every runner run it, so it goes on while any one lives. */
import { sweepBlobs } from './blobs/blobs.js';
import { reviewUnusedFiles } from './blobs/unused-files.js';
import { advanceCampaigns } from './campaigns/advance.js';
import { repairQueue } from './jobs/dispatch.js';
import { expireLeases, expiryIntervalMs } from './jobs/expiry.js';
import { repairWaits } from './jobs/follow-up.js';
import { requestYields } from './jobs/scheduling.js';
import type { Platform } from './platform.js';
import type { ResourceClass } from './queue/resource-class.js';
import { every, type Routine } from './timing.js';

const ROUNDS_PER_LEASE = 5;

/** `classes` gives those whose queues this process looks after. */
export function startReconciler(platform: Platform, classes: () => Promise<ResourceClass[]>): Routine {
  const routines = [
    every(platform.leaseMs / ROUNDS_PER_LEASE, () => reconcile(platform, classes), platform.trouble),
    // Apart from the rest, since a round that waits for Redis would look like an outage of the database.
    every(expiryIntervalMs(platform), () => expireLeases(platform), platform.trouble),
  ];
  return {
    async stop() {
      await Promise.all(routines.map((routine) => routine.stop()));
    },
  };
}

/** One round. A task that fails does not keep the others from their turn. */
export async function reconcile(platform: Platform, classes: () => Promise<ResourceClass[]>): Promise<void> {
  async function repairQueues(): Promise<void> {
    for (const resourceClass of await classes()) await repairQueue(platform, resourceClass);
  }
  const tasks = [repairWaits, advanceCampaigns, repairQueues, requestYields, reviewUnusedFiles, sweepBlobs];
  for (const task of tasks) await task(platform).catch(platform.trouble);
}
