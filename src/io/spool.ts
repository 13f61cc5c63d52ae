/** A copy of a stream that can be read any number of times, by any thread: in memory, and past a limit in a file. */
import { randomUUID } from 'node:crypto';
import { read } from 'node:fs';
import { type FileHandle, open, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { isOutOfSpace } from './error-code.js';

const READ_BYTES = 4 * 2 ** 20;

/** Plain data, so that it can be sent to another thread. */
export interface SpoolParts {
  pieces: ArrayBuffer[];
  /** What follows the pieces. */
  overflow?: { descriptor: number; bytes: number } | undefined;
}

export async function* readSpool({ pieces, overflow }: SpoolParts): AsyncGenerator<Uint8Array> {
  for (const piece of pieces) yield new Uint8Array(piece);
  for (let offset = 0; overflow && offset < overflow.bytes;) {
    const chunk = Buffer.allocUnsafe(Math.min(READ_BYTES, overflow.bytes - offset));
    const { bytesRead } = await promisify(read)(overflow.descriptor, chunk, 0, chunk.length, offset);
    if (bytesRead === 0) throw new Error('a temporary file became shorter while it was read');
    offset += bytesRead;
    yield chunk.subarray(0, bytesRead);
  }
}

export class Spool implements AsyncIterable<Uint8Array> {
  parts: SpoolParts = { pieces: [] };
  bytesInMemory = 0;
  private file: FileHandle | undefined;

  /** `folder` takes the overflow. */
  constructor(private readonly folder: string) {}

  get bytes(): number {
    return this.bytesInMemory + (this.parts.overflow?.bytes ?? 0);
  }

  /** Once a piece has overflowed, so do all later ones. */
  async add(piece: Uint8Array, fitsInMemory: boolean): Promise<void> {
    if (piece.length === 0) return;
    if (fitsInMemory && !this.file) {
      this.parts.pieces.push(new Uint8Array(piece).buffer);
      this.bytesInMemory += piece.length;
      return;
    }
    await this.overflow(piece).catch((error: unknown) => {
      if (!isOutOfSpace(error)) throw error;
      const remedy = 'free space there, or raise ERGODIC_WRITE_BUFFER_MB';
      throw new Error(`${this.folder} is full, and holds what is waiting to be written: ${remedy}`, {
        cause: error,
      });
    });
  }

  private async overflow(piece: Uint8Array): Promise<void> {
    if (!this.file) {
      const path = join(this.folder, `.ergodic-${randomUUID()}`);
      this.file = await open(path, 'wx+', 0o600);
      // Without a name, it goes with the process, however that ends.
      await rm(path);
    }
    await writeFile(this.file, piece);
    this.parts.overflow ??= { descriptor: this.file.fd, bytes: 0 };
    this.parts.overflow.bytes += piece.length;
  }

  [Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    return readSpool(this.parts);
  }

  async discard(): Promise<void> {
    this.parts = { pieces: [] };
    await this.file?.close();
  }
}
