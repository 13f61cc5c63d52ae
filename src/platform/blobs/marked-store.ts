/**
 * A folder or a bucket, believed only while its marker is there. Otherwise a file system that is not mounted would
 * look like lost bytes, and a job would throw its checkpoints away.
 */
import { join } from 'node:path';
import { type BlobStore, type Entry, type OutsideStore, StorageError } from './blob-store.js';
import { folderBlobStore } from './folder-blob-store.js';
import { formatLocation, type OutsideLocation } from './location.js';
import { connectToS3 } from './s3/connection.js';
import { s3BlobStore } from './s3/s3-blob-store.js';

const LAYOUT = 1;
/** How long a marker that was seen vouches for writes and removals. */
const TRUSTED_MS = 5000;

interface Marker {
  layout: number;
  /** Tells the database that owns the store from a dump of it that was loaded elsewhere. */
  database: string;
}

function parseMarker(text: string): Partial<Marker> {
  try {
    return { ...(JSON.parse(text) as Partial<Marker>) };
  } catch {
    return {};
  }
}

export class MarkedStore implements BlobStore {
  private readonly bytes: OutsideStore;
  private readonly title: string;
  private seen: { marker: Partial<Marker>; at: number } | undefined;

  constructor(
    readonly name: string,
    readonly location: OutsideLocation,
    private readonly database: string,
    environment: NodeJS.ProcessEnv,
  ) {
    this.title = `the file store in ${formatLocation(location)}`;
    this.bytes =
      location.kind === 'folder'
        ? folderBlobStore(join(location.path, name))
        : s3BlobStore(connectToS3(location, environment), `${location.prefix}${name}/`);
  }

  async exists(): Promise<boolean> {
    return (await this.bytes.readMarker()) !== undefined;
  }

  /** Makes the store, or makes it this database's. */
  async mark(): Promise<void> {
    const marker: Marker = { layout: LAYOUT, database: this.database };
    await this.bytes.writeMarker(`${JSON.stringify(marker)}\n`);
    this.seen = undefined;
  }

  async checkReadable(): Promise<Partial<Marker>> {
    this.seen = undefined;
    const text = await this.bytes.readMarker();
    if (text === undefined) {
      const question =
        this.location.kind === 'folder' ? 'Is it mounted on this machine?' : 'Is that the bucket?';
      throw new StorageError(
        'unreachable',
        `${this.title} is not there: it has no ${this.name}/store.json. ${question}`,
      );
    }
    const marker = parseMarker(text);
    if (marker.layout === undefined)
      throw new StorageError('unreachable', `${this.title} has a damaged store.json`);
    if (marker.layout !== LAYOUT) {
      throw new StorageError(
        'unreachable',
        `${this.title} has layout ${marker.layout}, which needs a newer Ergodic`,
      );
    }
    this.seen = { marker, at: performance.now() };
    return marker;
  }

  async checkWritable(): Promise<void> {
    const recent = this.seen && performance.now() - this.seen.at < TRUSTED_MS ? this.seen.marker : undefined;
    const { database } = recent ?? (await this.checkReadable());
    if (database === this.database) return;
    throw new StorageError(
      'unreachable',
      `${this.title} belongs to the database that this one was copied from, and may only be read. ` +
        'If that one is out of use for good, run `ergodic storage adopt`',
    );
  }

  async write(id: string, content: AsyncIterable<Uint8Array>): Promise<void> {
    await this.checkWritable();
    await this.bytes.write(id, content);
  }

  async read(id: string, offset: number, length: number): Promise<Uint8Array> {
    if (!this.seen) await this.checkReadable();
    const bytes = await this.bytes.read(id, offset, length);
    if (bytes.length === length) return bytes;
    await this.checkReadable();
    // The file system may have come back in between.
    return this.bytes.read(id, offset, length);
  }

  async remove(id: string): Promise<void> {
    await this.checkWritable();
    await this.bytes.remove(id);
  }

  async *list(): AsyncGenerator<Entry> {
    await this.checkWritable();
    yield* this.bytes.list();
  }
}
