/** Every blob that a file or a checkpoint owns. */
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { blobSource, chunksAhead, DamagedBlobError } from './blob-source.js';
import { StorageError } from './blob-store.js';
import type { StoredBlob } from './blobs.js';

const PAGE = 500;
/** How many a command that goes through them all works on at a time. */
export const BLOBS_AT_ONCE = 4;

export interface OwnedBlob extends StoredBlob {
  storeName: string;
  /** Those of a checkpoint. */
  jobId: string | null;
  step: number | null;
}

/** A subquery. */
export const OWNERS = Prisma.sql`(
  SELECT blob_id, id AS sha256, bytes, NULL::uuid AS job_id, NULL::int AS step FROM files
  UNION ALL SELECT blob_id, sha256, bytes, job_id, step FROM checkpoints) AS owners`;

/** Page by page, so what changes meanwhile may or may not be met. `where` is a condition on `blobs`. */
export async function* ownedBlobs(store: Store, where = Prisma.sql`true`): AsyncGenerator<OwnedBlob> {
  for (let after = '00000000-0000-0000-0000-000000000000'; ;) {
    const page = await execute<OwnedBlob>(
      store,
      Prisma.sql`
        SELECT id AS "blobId", store AS "storeName", sha256, bytes, job_id AS "jobId", step
        FROM blobs JOIN ${OWNERS} ON blob_id = id
        WHERE id > ${after} AND blob_id > ${after} AND ${where} ORDER BY id LIMIT ${PAGE}`,
    );
    yield* page;
    const last = page[PAGE - 1];
    if (!last) return;
    after = last.blobId;
  }
}

export function titleOf({ sha256, jobId, step }: Pick<OwnedBlob, 'sha256' | 'jobId' | 'step'>): string {
  return jobId === null ? `file ${sha256}` : `the checkpoint of job ${jobId} at step ${step ?? 0}`;
}

export function wrongHash(blob: OwnedBlob): DamagedBlobError {
  return new DamagedBlobError(`${titleOf(blob)} is damaged: its SHA-256 is wrong`);
}

export function contentOf(store: Store, blob: OwnedBlob): AsyncGenerator<Uint8Array> {
  return chunksAhead(blobSource(store, titleOf(blob), blob));
}

/** One blob that cannot be read, as on a failing disk, counts as damaged here, so that the others are still saved. */
export async function* contentToCopy(store: Store, blob: OwnedBlob): AsyncGenerator<Uint8Array> {
  try {
    yield* contentOf(store, blob);
  } catch (error) {
    if (!(error instanceof StorageError) || (await store.blobs.isAway(blob.storeName))) throw error;
    throw new DamagedBlobError(`${titleOf(blob)} cannot be read: ${error.message}`, { cause: error });
  }
}

/** False where its job or file has been deleted since it was listed. */
export async function isStillOwned(store: Store, { blobId }: OwnedBlob): Promise<boolean> {
  return (await execute(store, Prisma.sql`SELECT FROM ${OWNERS} WHERE blob_id = ${blobId}`)).length > 0;
}
