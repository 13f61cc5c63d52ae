/** Which checkpoints outlast the grace period after their job has ended. A job that has not ended keeps them all. */
import { KINDS } from '../../kinds/registry.js';
import type { Store } from '../store/store.js';
import { StorageError } from './blob-store.js';
import { blobSource, isIntact, releaseBlobs } from './blobs.js';

interface Ended {
  id: string;
  finishedAt: Date;
  /** It can be neither retried nor extended. */
  isFinal: boolean;
}

/** The step of the newest checkpoint, if that is sound. Until then the older one is all that the job has. */
async function soundNewestStep(store: Store, jobId: string): Promise<number | undefined> {
  const newest = await store.db.checkpoint.findFirst({ where: { jobId }, orderBy: { step: 'desc' } });
  if (!newest) return undefined;
  try {
    return (await isIntact(blobSource(store, 'a checkpoint', newest), newest.sha256))
      ? newest.step
      : undefined;
  } catch (error) {
    if (error instanceof StorageError) return undefined;
    throw error;
  }
}

async function thin(store: Store, { id, finishedAt, isFinal }: Ended): Promise<number> {
  const keptStep = isFinal ? null : await soundNewestStep(store, id);
  if (keptStep === undefined) return 0;
  return store.db.$transaction(async (tx) => {
    // A job that was retried or extended meanwhile is left alone.
    const dropped = await tx.$queryRaw<{ blobId: string }[]>`
      DELETE FROM checkpoints
      WHERE job_id = (SELECT id FROM jobs WHERE id = ${id}::uuid AND finished_at = ${finishedAt} FOR NO KEY UPDATE)
        AND step IS DISTINCT FROM ${keptStep}::int
      RETURNING blob_id AS "blobId"`;
    await releaseBlobs(tx, dropped);
    return dropped.length;
  });
}

/** Gives the number of checkpoints dropped. */
export async function thinCheckpoints(
  store: Store,
  graceDays: number,
  signal?: AbortSignal,
): Promise<number> {
  const neverExtended = KINDS.filter(({ chain }) => !chain).map(({ name }) => name);
  const ended = await store.db.$queryRaw<Ended[]>`
    SELECT id, finished_at AS "finishedAt", is_final AS "isFinal"
    FROM (SELECT job_id AS id, count(*) FROM checkpoints GROUP BY job_id) AS kept JOIN jobs USING (id),
      LATERAL (SELECT state = 'completed' AND kind = ANY(${neverExtended}) AS is_final) AS outlook
    WHERE state IN ('completed', 'failed', 'cancelled') AND (is_final OR count > 1)
      AND finished_at <= now() - ${graceDays}::float8 * interval '1 day'`;
  let dropped = 0;
  for (const job of ended) {
    if (signal?.aborted) break;
    dropped += await thin(store, job);
  }
  return dropped;
}
