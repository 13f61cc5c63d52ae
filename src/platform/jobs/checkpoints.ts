/** A job's stored checkpoints. Each owns its blob, which goes when the checkpoint does. */
import type { ByteSource } from '../../io/byte-source.js';
import type { Checkpoint, Sink } from '../../kinds/run.js';
import { blobSource, deleteBlob, isIntact, liveBlob, releaseBlobs, uploadBlob } from '../blobs/blobs.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store, Transaction } from '../store/store.js';
import { type Attempt, ownedBy, SupersededError } from './attempts.js';

const CHECKPOINTS_KEPT = 2;

/** The newest checkpoint whose hash is right. With none, the job starts again, and gives the same chain. */
export async function soundCheckpoint(
  store: Store,
  jobId: string,
  log: Sink['log'],
): Promise<ByteSource | undefined> {
  for (const checkpoint of await store.db.checkpoint.findMany({
    where: { jobId },
    orderBy: { step: 'desc' },
  })) {
    const source = blobSource(store, `the checkpoint of step ${checkpoint.step}`, checkpoint);
    if (await isIntact(source, checkpoint.sha256)) return source;
    log('warning', `${source.name} is damaged, and is passed over`);
  }
  return undefined;
}

/**
 * Uploads first, then commits in one statement, which also admits to the ensemble the configurations that the
 * checkpoint covers. The observables and files up to its step must be stored by then.
 */
export async function storeCheckpoint(
  store: Store,
  attempt: Attempt,
  { step, timings, content }: Checkpoint,
): Promise<void> {
  const { jobId } = attempt;
  const began = performance.now();
  const { blobId, bytes, sha256 } = await uploadBlob(store, content);
  const seconds = (performance.now() - began) / 1000;
  const [stored] = await execute<{ released: string[] }>(
    store,
    Prisma.sql`
      WITH owned AS (
        UPDATE jobs SET crashes = 0, checkpoint_step = ${step}, timings = ${JSON.stringify(timings)}
        WHERE ${ownedBy(attempt)} RETURNING id, ensemble_id
      ), stored AS (
        INSERT INTO checkpoints (job_id, step, blob_id, bytes, sha256, seconds)
        SELECT id, ${step}, ${liveBlob(blobId)}, ${bytes}, ${sha256}, ${seconds} FROM owned RETURNING blob_id
      ), kept AS (
        UPDATE blobs SET expires_at = NULL FROM stored WHERE id = blob_id
      ), admitted AS (
        INSERT INTO configurations (ensemble_id, job_id, step, file_id)
        SELECT ensemble_id, job_id, step, file_id FROM owned JOIN job_outputs ON job_id = owned.id
        WHERE job_id = ${jobId} AND ensemble_id IS NOT NULL AND role = 'configuration'
          AND step > (SELECT coalesce(max(step), -1) FROM checkpoints WHERE job_id = ${jobId})
        ORDER BY step
      ), dropped AS (
        DELETE FROM checkpoints USING owned WHERE job_id = ${jobId} AND step IN (
          SELECT step FROM checkpoints WHERE job_id = ${jobId} ORDER BY step DESC OFFSET ${CHECKPOINTS_KEPT - 1})
        RETURNING blob_id
      ), released AS (
        UPDATE blobs SET expires_at = now() WHERE id = ANY(ARRAY(TABLE dropped))
      )
      SELECT ARRAY(TABLE dropped) AS released FROM owned`,
  );
  if (!stored) throw new SupersededError(attempt);
  // What cannot be deleted now has expired, and is swept away.
  for (const released of stored.released) await deleteBlob(store, released).catch(() => undefined);
}

export async function dropCheckpointsAfter(tx: Transaction, jobId: string, step: number): Promise<void> {
  const dropped = await tx.$queryRaw<{ blobId: string }[]>`
    DELETE FROM checkpoints WHERE job_id = ${jobId}::uuid AND step > ${step} RETURNING blob_id AS "blobId"`;
  await releaseBlobs(tx, dropped);
}
