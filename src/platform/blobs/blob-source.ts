/** Reading a blob, in whichever store it is. */
import { createHash } from 'node:crypto';
import type { ByteSource } from '../../io/byte-source.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { StorageError } from './blob-store.js';
import { noteMoved } from './garbage.js';

/** Small enough to be dead before the second scavenge that it meets (see garbage.ts). */
const CHUNK_BYTES = 2 * 2 ** 20;
const CHUNKS_AHEAD = 2;

export class DamagedBlobError extends Error {
  override readonly name = 'DamagedBlobError';
}

interface Place {
  blobId: string;
  storeName: string;
}

/** Where the bytes are now. A blob that has lost its owner may have been replaced by another of that hash. */
async function placeOf(store: Store, blobId: string, sha256 = ''): Promise<Place | undefined> {
  const [place] = await execute<Place>(
    store,
    Prisma.sql`
      SELECT id AS "blobId", store AS "storeName" FROM blobs WHERE id = coalesce(
        (SELECT id FROM blobs WHERE id = ${blobId} AND expires_at IS NULL),
        (SELECT blob_id FROM files WHERE id = ${sha256}),
        (SELECT blob_id FROM checkpoints WHERE sha256 = ${sha256} LIMIT 1),
        ${blobId})`,
  );
  return place;
}

/** With the blob's hash, it goes on reading when the blob is moved to another store. */
export function blobSource(
  store: Store,
  name: string,
  blob: { blobId: string; bytes: bigint; sha256?: string; storeName?: string },
): ByteSource {
  const size = Number(blob.bytes);
  let latest: Place | undefined = blob.storeName
    ? { blobId: blob.blobId, storeName: blob.storeName }
    : undefined;

  function readAt({ blobId, storeName }: Place, offset: number, length: number) {
    return store.blobs
      .using(storeName, (bytes) => bytes.read(blobId, offset, length))
      .catch((error: unknown) => {
        if (error instanceof StorageError) return error;
        throw error;
      });
  }

  async function read(offset: number, length: number): Promise<Uint8Array> {
    const wanted = Math.min(length, size - offset);
    if (wanted <= 0) return new Uint8Array();
    noteMoved(wanted);
    let place = (latest ??= await placeOf(store, blob.blobId, blob.sha256));
    let outcome: Uint8Array | StorageError = new Uint8Array();
    while (place) {
      outcome = await readAt(place, offset, wanted);
      if (outcome instanceof Uint8Array && outcome.length === wanted) return outcome;
      latest = await placeOf(store, place.blobId, blob.sha256);
      place = latest?.blobId === place.blobId ? undefined : latest;
    }
    if (outcome instanceof StorageError) throw outcome;
    throw new DamagedBlobError(
      `${name} is damaged: byte ${offset + outcome.length} is missing from the store`,
    );
  }
  return { name, size, read };
}

/** The chunks of a source, with the next ones being read while one is used. */
export async function* chunksAhead(source: ByteSource): AsyncGenerator<Uint8Array> {
  const reads: Promise<Uint8Array>[] = [];
  for (let offset = 0; offset < source.size; offset += CHUNK_BYTES) {
    const read = source.read(offset, CHUNK_BYTES);
    // Its failure is met in its turn, if that comes.
    read.catch(() => undefined);
    if (reads.push(read) > CHUNKS_AHEAD) yield await (reads.shift() as Promise<Uint8Array>);
  }
  for (const read of reads) yield await read;
}

export async function isIntact(source: ByteSource, sha256: string): Promise<boolean> {
  const hash = createHash('sha256');
  try {
    for await (const chunk of chunksAhead(source)) hash.update(chunk);
  } catch (error) {
    if (error instanceof DamagedBlobError) return false;
    throw error;
  }
  return hash.digest('hex') === sha256;
}
