/** Uploads and the outputs of jobs. A file's id is the SHA-256 of its content, so equal files are stored once. */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import { type FileResource, isFileId } from './resources.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { blobSource, liveBlob, replaceBlob, uploadBlob } from './blobs.js';

export const UPLOAD_KEPT_HOURS = 24;

export function describeFile({ id, bytes }: { id: string; bytes: bigint }): FileResource {
  return { id, bytes: Number(bytes), sha256: id };
}

/**
 * `use` is the INSERT that records what uses the file, from the `id` of the table `stored`. Without it the file
 * is an upload, which outlasts the deletion of any job for a day, since its owner may be about to use it.
 */
export async function storeFile(
  store: Store,
  content: AsyncIterable<Uint8Array>,
  use?: Prisma.Sql,
): Promise<FileResource> {
  const { blobId, bytes, sha256: id } = await uploadBlob(store, content);
  // Where the file exists, the update locks it, so that a deletion either came before or sees the new use.
  const [stored] = await execute<{ blobId: string }>(
    store,
    Prisma.sql`
      WITH stored AS (
        INSERT INTO files (id, bytes, blob_id, kept_until)
        VALUES (${id}, ${bytes}, ${liveBlob(blobId)}, now() + make_interval(hours => ${use ? null : UPLOAD_KEPT_HOURS}))
        ON CONFLICT (id) DO UPDATE SET kept_until = greatest(files.kept_until, excluded.kept_until)
        RETURNING id, blob_id
      ), used AS (${use ?? Prisma.sql`SELECT`}), kept AS (
        UPDATE blobs SET expires_at = NULL FROM stored WHERE blobs.id = ${blobId} AND blobs.id = blob_id
      )
      SELECT blob_id AS "blobId" FROM stored`,
  );
  // Only the new copy is known to be sound, so uploading or computing a file again mends it.
  if (stored && stored.blobId !== blobId) await replaceBlob(store, stored.blobId, blobId);
  return describeFile({ id, bytes });
}

/** Throws an InputError where there is no such file. */
export async function openFile(store: Store, id: string): Promise<ByteSource> {
  if (!isFileId(id)) {
    throw new InputError(
      `${quoted(id)} is not the id of a stored file: upload the file to /v1/files, and use the id returned`,
    );
  }
  const [file] = await execute<{ blobId: string; bytes: bigint; storeName: string }>(
    store,
    Prisma.sql`
      SELECT blob_id AS "blobId", bytes, store AS "storeName"
      FROM files JOIN blobs ON blobs.id = blob_id WHERE files.id = ${id}`,
  );
  if (!file) throw new InputError(`no stored file has the id ${id}`);
  return blobSource(store, `file ${id.slice(0, 12)}`, { ...file, sha256: id });
}
