/**
 * The life of a blob. It is uploaded outside any transaction, with an expiry; one statement then gives it
 * an owner and clears the expiry. So whatever a dead process leaves half done expires, and is swept away.
 */
import { createHash, randomUUID } from 'node:crypto';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store, Transaction } from '../store/store.js';
import { StorageError } from './blob-store.js';
import { deleteBlob } from './erasing.js';
import { noteMoved } from './garbage.js';

export { blobSource, chunksAhead, DamagedBlobError, isIntact } from './blob-source.js';
export { deleteBlob, sweepBlobs } from './erasing.js';

const UNOWNED_LIFE_SECONDS = 600;
const RENEW_AFTER_MS = 60_000;

export interface StoredBlob {
  blobId: string;
  bytes: bigint;
  sha256: string;
}

/** Records a blob that is about to be written, and gives the name of its store. */
async function beginBlob(store: Store, blobId: string, storeName: string | undefined): Promise<string> {
  // This need not wait for the disk: were the row lost, the blob could not be given an owner.
  const [begun] = await execute<{ store: string }>(
    store,
    Prisma.sql`
      INSERT INTO blobs (id, store, expires_at)
      SELECT ${blobId}, name, clock_timestamp() + make_interval(secs => ${UNOWNED_LIFE_SECONDS})
      FROM file_stores WHERE name = coalesce(${storeName ?? null}, name) ORDER BY chosen_at DESC NULLS LAST LIMIT 1
      RETURNING store, set_config('synchronous_commit', 'off', true)`,
  );
  if (begun) return begun.store;
  throw new StorageError(
    'unreachable',
    'the file store of ERGODIC_FILES has been forgotten since this process started',
  );
}

/** `into` names a store other than the one that this process writes to. */
export async function uploadBlob(
  store: Store,
  content: AsyncIterable<Uint8Array>,
  into?: string,
): Promise<StoredBlob> {
  const blobId = randomUUID();
  const storeName = await beginBlob(store, blobId, into ?? (await store.blobs.own()));
  const hash = createHash('sha256');
  let bytes = 0;

  async function* measured(): AsyncGenerator<Uint8Array> {
    const keepAlive = renewerOf(store, blobId);
    for await (const piece of content) {
      await keepAlive();
      hash.update(piece);
      bytes += piece.length;
      noteMoved(piece.length);
      yield piece;
    }
  }

  try {
    await store.blobs.using(storeName, (bytes) => bytes.write(blobId, measured()));
  } catch (error) {
    // If this fails too, the blob expires.
    await deleteBlob(store, blobId).catch(() => undefined);
    throw error;
  }
  return { blobId, bytes: BigInt(bytes), sha256: hash.digest('hex') };
}

async function renewBlob({ db }: Store, blobId: string): Promise<void> {
  const found = await db.$executeRaw`
    UPDATE blobs SET expires_at = clock_timestamp() + make_interval(secs => ${UNOWNED_LIFE_SECONDS})
    WHERE id = ${blobId}::uuid AND expires_at > clock_timestamp()`;
  if (found === 0)
    throw new Error(`an upload stood still for over ${UNOWNED_LIFE_SECONDS} s, and was dropped`);
}

/** Gives a function to call often while a blob has no owner. It puts off the blob's expiry now and then. */
export function renewerOf(store: Store, blobId: string): () => Promise<void> {
  let renewedAt = performance.now();
  return async () => {
    if (performance.now() - renewedAt <= RENEW_AFTER_MS) return;
    renewedAt = performance.now();
    await renewBlob(store, blobId);
  };
}

/**
 * For the statement that gives the blob its owner: its id, or null if it has expired, which fails that statement.
 * The lock keeps a sweep away until the statement has committed.
 */
export function liveBlob(blobId: string): Prisma.Sql {
  return Prisma.sql`(SELECT id FROM blobs WHERE id = ${blobId} AND expires_at > clock_timestamp() FOR NO KEY UPDATE)`;
}

/** To be called in the transaction that deletes the blobs' owners. The next sweep deletes them. */
export async function releaseBlobs(tx: Transaction, owners: readonly { blobId: string }[]): Promise<void> {
  if (owners.length === 0) return;
  const blobIds = owners.map(({ blobId }) => blobId);
  await tx.$executeRaw`UPDATE blobs SET expires_at = now() WHERE id = ANY(${blobIds}::uuid[])`;
}

/** Gives the owner of one blob another with the same content, and deletes whichever is then left over. */
export async function replaceBlob(store: Store, oldId: string, newId: string): Promise<void> {
  const replaced = await execute(
    store,
    Prisma.sql`
      WITH file AS (UPDATE files SET blob_id = ${liveBlob(newId)} WHERE blob_id = ${oldId} RETURNING 1),
        checkpoint AS (UPDATE checkpoints SET blob_id = ${liveBlob(newId)} WHERE blob_id = ${oldId} RETURNING 1)
      UPDATE blobs SET expires_at = CASE WHEN id = ${oldId} THEN now() END
      WHERE id IN (${oldId}, ${newId}) AND EXISTS (TABLE file UNION ALL TABLE checkpoint) RETURNING id`,
  );
  await deleteBlob(store, replaced.length > 0 ? oldId : newId);
}
