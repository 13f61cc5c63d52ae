/** Uploads and the outputs of jobs. A file's id is the SHA-256 of its content, so equal files are stored once. */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import { type FileResource, isFileId } from '../resources.js';
import type { Store } from '../store/store.js';
import { blobSource, deleteBlob, keepBlob, uploadBlob } from './blobs.js';

export function describeFile({ id, bytes }: { id: string; bytes: bigint }): FileResource {
  return { id, bytes: Number(bytes), sha256: id };
}

export async function storeFile(store: Store, content: AsyncIterable<Uint8Array>): Promise<FileResource> {
  const { blobId, bytes, sha256: id } = await uploadBlob(store, content);
  const isNew = await store.db.$transaction(async (tx) => {
    const { count } = await tx.file.createMany({ data: { id, bytes, blobId }, skipDuplicates: true });
    if (count === 1) await keepBlob(tx, blobId);
    return count === 1;
  });
  if (!isNew) await deleteBlob(store, blobId);
  return describeFile({ id, bytes });
}

/** Throws an InputError where there is no such file. */
export async function openFile(store: Store, id: string): Promise<ByteSource> {
  if (!isFileId(id)) {
    throw new InputError(
      `${quoted(id)} is not the id of a stored file: upload the file to /v1/files, and use the id returned`,
    );
  }
  const file = await store.db.file.findUnique({ where: { id } });
  if (!file) throw new InputError(`no stored file has the id ${id}`);
  return blobSource(store, `file ${id.slice(0, 12)}`, file);
}
