/**
 * Blobs as files: ROOT/ab/ID, after the id's first two digits. Each is written as ID.partial, synced and renamed.
 * Only `writeMarker` makes ROOT, so a write to a file system that is not mounted fails.
 */
import {
  type FileHandle,
  mkdir,
  open,
  readdir,
  readFile,
  rename,
  rm,
  stat,
  writeFile,
} from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ifMissing, syncFolder, writeDurably } from '../../io/durable.js';
import { messageOf } from '../../io/message-of.js';
import { type Entry, isBlobId, type OutsideStore, StorageError } from './blob-store.js';
import { sendInParts } from './chunks.js';

const MARKER = 'store.json';
const DRAFT = '.partial';
const WRITE_BYTES = 2 ** 20;

function ifPresent(error: unknown): void {
  if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
}

async function readAt(file: FileHandle, offset: number, length: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await file.read(bytes, filled, length - filled, offset + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}

export function folderBlobStore(root: string): OutsideStore {
  const pathOf = (id: string) => join(root, id.slice(0, 2), id);

  function explained(error: unknown): never {
    const { code } = error as NodeJS.ErrnoException;
    const isFull = code === 'ENOSPC' || code === 'EDQUOT';
    const problem = isFull ? 'is full, or its quota is used up' : `cannot be used: ${messageOf(error)}`;
    const hint = code === 'ENOENT' ? '. Is it mounted?' : '';
    const message = `the file store in ${dirname(root)} ${problem}${hint}`;
    throw new StorageError(isFull ? 'full' : 'unreachable', message, { cause: error });
  }

  async function openDraft(path: string): Promise<FileHandle> {
    const file = await open(path + DRAFT, 'w').catch(ifMissing);
    if (file) return file;
    await mkdir(dirname(path)).catch(ifPresent);
    await syncFolder(root);
    return open(path + DRAFT, 'w');
  }

  /** A failure of `content` passes as it is: it is not the store's. */
  async function write(id: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    const path = pathOf(id);
    const file = await openDraft(path).catch(explained);
    try {
      await sendInParts(content, {
        sizeOf: () => WRITE_BYTES,
        atOnce: 1,
        send: ({ bytes }) => writeFile(file, bytes).catch(explained),
      });
      await file.sync().catch(explained);
    } finally {
      await file.close().catch(explained);
    }
    await rename(path + DRAFT, path).catch(explained);
    await syncFolder(dirname(path));
  }

  async function read(id: string, offset: number, length: number): Promise<Uint8Array> {
    const file = await open(pathOf(id)).catch(ifMissing);
    if (!file) return new Uint8Array();
    return readAt(file, offset, length).finally(() => file.close());
  }

  async function remove(...paths: string[]): Promise<void> {
    for (const path of paths) await rm(path, { force: true }).catch(explained);
  }

  async function* list(): AsyncGenerator<Entry> {
    for (const shard of await readdir(root).catch(explained)) {
      if (!/^[0-9a-f]{2}$/.test(shard)) continue;
      for (const name of await readdir(join(root, shard)).catch(explained)) {
        const id = name.endsWith(DRAFT) ? name.slice(0, -DRAFT.length) : name;
        const path = join(root, shard, name);
        const status = isBlobId(id) && (await stat(path).catch(ifMissing).catch(explained));
        if (status) yield { id, modifiedAt: status.mtime, remove: () => remove(path) };
      }
    }
  }

  async function writeMarker(text: string): Promise<void> {
    await mkdir(root, { recursive: true });
    await writeDurably(join(root, MARKER), [Buffer.from(text)]);
    await syncFolder(dirname(root));
  }

  return {
    write,
    list,
    read: (id, offset, length) => read(id, offset, length).catch(explained),
    remove: (id) => remove(pathOf(id), pathOf(id) + DRAFT),
    readMarker: () => readFile(join(root, MARKER), 'utf8').catch(ifMissing).catch(explained),
    writeMarker: (text) => writeMarker(text).catch(explained),
  };
}
