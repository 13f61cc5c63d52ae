/** Where bytes are kept. Names, hashes and owners are the database's business (see blobs.ts). */
export interface BlobStore {
  /** Recorded with each blob. */
  readonly name: string;
  write(id: string, content: AsyncIterable<Uint8Array>): Promise<void>;
  /** Fewer than `length` bytes where some are missing. */
  read(id: string, offset: number, length: number): Promise<Uint8Array>;
  /** Also of a blob that was written in part, or not at all. */
  remove(id: string): Promise<void>;
}
