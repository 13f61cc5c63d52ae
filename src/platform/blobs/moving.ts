/** Moving blobs between stores, while the service runs. Each is copied, read back, and only then given up. */
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { StorageError } from './blob-store.js';
import {
  blobSource,
  DamagedBlobError,
  deleteBlob,
  isIntact,
  renewerOf,
  replaceBlob,
  type StoredBlob,
  uploadBlob,
} from './blobs.js';
import { forEachAtOnce } from './chunks.js';
import {
  BLOBS_AT_ONCE,
  contentToCopy,
  isStillOwned,
  type OwnedBlob,
  ownedBlobs,
  OWNERS,
  titleOf,
  wrongHash,
} from './owned.js';

export interface Moved {
  blobs: number;
  bytes: number;
  /** Why some stayed where they were. */
  failures: string[];
}

export interface Usage {
  name: string;
  location: string;
  /** New files go there. */
  current: boolean;
  files: number;
  checkpoints: number;
  bytes: number;
}

/** The copy has no owner yet, so its life is renewed for as long as it is being read. */
async function readsBack(store: Store, copy: StoredBlob, storeName: string): Promise<boolean> {
  const keepAlive = renewerOf(store, copy.blobId);
  // Without its hash, since with that a source would go on from the original where the copy is short.
  const source = blobSource(store, 'the copy', { blobId: copy.blobId, bytes: copy.bytes, storeName });
  async function read(offset: number, length: number): Promise<Uint8Array> {
    await keepAlive();
    return source.read(offset, length);
  }
  return isIntact({ ...source, read }, copy.sha256);
}

/**
 * Stores `content` anew in the place of a blob. Throws a DamagedBlobError unless it has the blob's hash, and a
 * StorageError unless the store gives it back as it was written.
 */
export async function refill(
  store: Store,
  blob: OwnedBlob,
  content: AsyncIterable<Uint8Array>,
  into: string,
): Promise<void> {
  const copy = await uploadBlob(store, content, into);
  try {
    if (copy.sha256 !== blob.sha256) throw wrongHash(blob);
    if (!(await readsBack(store, copy, into))) {
      const problem = `the new file store gave back other bytes than were written for ${titleOf(blob)}`;
      throw new StorageError('unreachable', `${problem}. The original has been kept`);
    }
  } catch (error) {
    await deleteBlob(store, copy.blobId);
    throw error;
  }
  await replaceBlob(store, blob.blobId, copy.blobId);
}

/** It can be interrupted, and run again. A source that is away or damaged does not stop the rest. */
export async function moveBlobs(
  store: Store,
  into: string,
  progress?: (moved: Moved) => void,
): Promise<Moved> {
  const moved: Moved = { blobs: 0, bytes: 0, failures: [] };
  const away = new Set<string>();

  async function* source(blob: OwnedBlob): AsyncGenerator<Uint8Array> {
    try {
      yield* contentToCopy(store, blob);
    } catch (error) {
      if (error instanceof StorageError) away.add(blob.storeName);
      throw error;
    }
  }

  await forEachAtOnce(ownedBlobs(store, Prisma.sql`store <> ${into}`), BLOBS_AT_ONCE, async (blob) => {
    if (away.has(blob.storeName)) return;
    try {
      await refill(store, blob, source(blob), into);
      moved.blobs++;
      moved.bytes += Number(blob.bytes);
      progress?.(moved);
    } catch (error) {
      const isSourceAway = error instanceof StorageError && away.has(blob.storeName);
      if (!(isSourceAway || error instanceof DamagedBlobError)) throw error;
      if (await isStillOwned(store, blob)) moved.failures.push(error.message);
    }
  });
  return { ...moved, failures: [...new Set(moved.failures)] };
}

export async function usageOfStores(store: Store): Promise<Usage[]> {
  const sums = await store.db.$queryRaw<Pick<Usage, 'name' | 'files' | 'checkpoints' | 'bytes'>[]>`
    SELECT store AS name, (count(*) - count(job_id))::int AS files, count(job_id)::int AS checkpoints,
      sum(bytes)::float8 AS bytes
    FROM blobs JOIN ${OWNERS} ON blob_id = id GROUP BY store`;
  return (await store.blobs.records()).map((record, place) => ({
    ...record,
    current: place === 0,
    ...(sums.find(({ name }) => name === record.name) ?? { files: 0, checkpoints: 0, bytes: 0 }),
  }));
}
