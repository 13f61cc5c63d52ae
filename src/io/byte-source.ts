import { open, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { InputError } from './input-error.js';

/** A file of any size that is read in pieces, wherever it is kept. */
export interface ByteSource {
  /** What error messages call it. */
  readonly name: string;
  readonly size: number;
  /** Up to `length` bytes: fewer only where the file ends. */
  read(offset: number, length: number): Promise<Uint8Array>;
}

const CHUNK_BYTES = 4 * 2 ** 20;

export async function* chunksOf(source: ByteSource): AsyncGenerator<Uint8Array> {
  for (let offset = 0; offset < source.size; offset += CHUNK_BYTES) {
    yield await source.read(offset, CHUNK_BYTES);
  }
}

export function memorySource(name: string, bytes: Uint8Array): ByteSource {
  return {
    name,
    size: bytes.length,
    read: (offset, length) => Promise.resolve(bytes.slice(offset, offset + length)),
  };
}

/** The part of `source` from `start` on. */
export function tailOf(source: ByteSource, start: number): ByteSource {
  return {
    name: source.name,
    size: source.size - start,
    read: (offset, length) => source.read(start + offset, length),
  };
}

/** A file on disk. No descriptor is held between reads, so there is nothing to close. */
export async function fileSource(path: string): Promise<ByteSource> {
  const status = await stat(path).catch((error: unknown) => {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new InputError(code === 'ENOENT' ? `${path} does not exist` : `cannot read ${path}: ${message}`);
  });
  if (!status.isFile()) throw new InputError(`${path} is not a file`);

  async function read(offset: number, length: number): Promise<Uint8Array> {
    const bytes = new Uint8Array(Math.max(0, Math.min(length, status.size - offset)));
    const file = await open(path);
    try {
      for (let filled = 0; filled < bytes.length;) {
        const { bytesRead } = await file.read(bytes, filled, bytes.length - filled, offset + filled);
        if (bytesRead === 0) throw new InputError(`${path} became shorter while it was read`);
        filled += bytesRead;
      }
    } finally {
      await file.close();
    }
    return bytes;
  }

  return { name: basename(path), size: status.size, read };
}

/** Makes `read` look at each source only once, as the jobs of a sweep all ask the same of the same file. */
export function oncePerSource<T>(
  read: (source: ByteSource) => Promise<T>,
): (source: ByteSource) => Promise<T> {
  const answers = new WeakMap<ByteSource, Promise<T>>();
  return (source) => {
    const known = answers.get(source);
    if (known) return known;
    const answer = read(source);
    answers.set(source, answer);
    // The store may have been away, so a failure is not kept.
    answer.catch(() => answers.delete(source));
    return answer;
  };
}
