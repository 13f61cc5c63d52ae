/** Where bytes are kept. Names, hashes and owners are the database's business (see blobs.ts). */
export interface BlobStore {
  /** Durable once it resolves. An id is written once. A piece of `content` may be reused once the next is asked for. */
  write(id: string, content: AsyncIterable<Uint8Array>): Promise<void>;
  /** Fewer than `length` bytes where some are missing. */
  read(id: string, offset: number, length: number): Promise<Uint8Array>;
  /** Also of a blob that was written in part, or not at all. */
  remove(id: string): Promise<void>;
}

/** A blob, or what an interrupted write left of one. */
export interface Entry {
  id: string;
  modifiedAt: Date;
  remove(): Promise<void>;
}

/** A store outside the database. Its marker is a short text beside the blobs, which tells that it is really there. */
export interface OutsideStore extends BlobStore {
  list(): AsyncIterable<Entry>;
  readMarker(): Promise<string | undefined>;
  /** Makes the store, if need be. */
  writeMarker(text: string): Promise<void>;
}

/** The store is at fault, and says nothing of the bytes in it: they may well be sound. */
export class StorageError extends Error {
  override readonly name = 'StorageError';

  constructor(
    readonly kind: 'unreachable' | 'full',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export function isBlobId(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text);
}
