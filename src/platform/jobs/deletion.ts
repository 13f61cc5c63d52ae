/** Deleting jobs, with their records, their checkpoints, and the files that nothing else uses. */
import { releaseBlobs } from '../blobs/blobs.js';
import { dropUnusedFiles } from '../blobs/unused-files.js';
import { wrongState } from '../errors.js';
import type { JobState } from '../resources.js';
import type { Transaction } from '../store/store.js';

/** Refuses them all if one is running, or if another job still waits for one. The bytes go with the next sweep. */
export async function deleteJobs(tx: Transaction, ids: readonly string[]): Promise<void> {
  const locked = await tx.$queryRaw<{ id: string; state: JobState }[]>`
    SELECT id, state FROM jobs WHERE id = ANY(${ids}::uuid[]) ORDER BY id FOR UPDATE`;
  const running = locked.find(({ state }) => state === 'running');
  if (running) throw wrongState(`job ${running.id} is running; cancel it, and delete it once it has stopped`);
  await refuseIfAwaited(tx, ids);

  const files = await tx.$queryRaw<{ id: string }[]>`
    SELECT file_id AS id FROM job_outputs WHERE job_id = ANY(${ids}::uuid[])
    UNION SELECT file_id FROM job_inputs WHERE job_id = ANY(${ids}::uuid[])`;
  const checkpoints = await tx.$queryRaw<{ blobId: string }[]>`
    DELETE FROM checkpoints WHERE job_id = ANY(${ids}::uuid[]) RETURNING blob_id AS "blobId"`;
  await releaseBlobs(tx, checkpoints);
  await tx.$executeRaw`DELETE FROM jobs WHERE id = ANY(${ids}::uuid[])`;
  await dropUnusedFiles(
    tx,
    files.map(({ id }) => id),
  );
}

async function refuseIfAwaited(tx: Transaction, ids: readonly string[]): Promise<void> {
  const [wait] = await tx.$queryRaw<{ jobId: string; afterId: string }[]>`
    SELECT job_id AS "jobId", after_id AS "afterId" FROM job_dependencies JOIN jobs ON jobs.id = job_id
    WHERE after_id = ANY(${ids}::uuid[]) AND job_id <> ALL(${ids}::uuid[])
      AND awaiting AND state IN ('queued', 'paused')
    LIMIT 1`;
  if (wait) throw wrongState(`job ${wait.jobId} waits for job ${wait.afterId}; cancel or delete it first`);
}
