/**
 * The stores of an installation, as one process sees them. The database records each store and which blobs are in
 * it, so every process reads from all of them, whatever its own ERGODIC_FILES says about new blobs.
 */
import { randomUUID } from 'node:crypto';
import type pg from 'pg';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../io/input-error.js';
import { messageOf } from '../../io/message-of.js';
import { type BlobStore, StorageError } from './blob-store.js';
import { formatLocation, type Location, parseLocation, POSTGRES } from './location.js';
import type { MarkedStore } from './marked-store.js';
import { postgresBlobStore } from './postgres-blob-store.js';
import { StoreFinder, type StoreRecord } from './store-finder.js';

/** How long a runner waits for an API that starts at the same time to make their store. */
const JOIN_PATIENCE_MS = 20_000;
const JOIN_POLL_MS = 250;

export class FileStores {
  private readonly postgres: BlobStore;
  private readonly finder: StoreFinder;
  private readonly setting: Location | undefined;
  private ownName: string | undefined;

  constructor(
    private readonly pool: pg.Pool,
    readonly environment: NodeJS.ProcessEnv,
  ) {
    this.postgres = postgresBlobStore(pool);
    this.setting = environment.ERGODIC_FILES
      ? parseLocation(environment.ERGODIC_FILES, environment)
      : undefined;
    this.finder = new StoreFinder(pool, this.setting, environment);
  }

  records(): Promise<StoreRecord[]> {
    return this.finder.records();
  }

  outside(name: string): Promise<MarkedStore> {
    return this.finder.outside(name);
  }

  /** Where this process writes. Undefined where it follows the API. */
  async own(): Promise<string | undefined> {
    if (this.ownName !== undefined || !this.setting) return this.ownName;
    this.ownName = await this.finder.find(this.setting);
    if (this.ownName !== undefined) return this.ownName;
    throw new StorageError(
      'unreachable',
      `ERGODIC_FILES names ${formatLocation(this.setting)}, which holds no file store of this installation. ` +
        'Only the API makes one: give both the same folder or bucket, or unset it here',
    );
  }

  /** A failure makes the process look for the store anew, since it may have been moved. */
  async using<T>(name: string, work: (store: BlobStore) => Promise<T>): Promise<T> {
    if (name === POSTGRES) return work(this.postgres);
    try {
      return await work(await this.outside(name));
    } catch (error) {
      if (error instanceof StorageError) this.finder.distrust(name);
      throw error;
    }
  }

  /** After a failed read, this tells a store that cannot be reached from one blob that cannot be read. */
  async isAway(name: string): Promise<boolean> {
    try {
      await (await this.outside(name)).checkReadable();
      return false;
    } catch {
      return true;
    }
  }

  /** For the API: makes its store if that is new, and writes there from now on. No other process is affected. */
  async prepareOwn(): Promise<void> {
    this.ownName = await this.prepare(this.setting ?? { kind: 'postgres' });
  }

  /** For the API, once it serves: has the runners with no setting follow it to its store. */
  async establish(): Promise<{ location: string; switchedFrom: string | undefined }> {
    if (this.ownName === undefined) await this.prepareOwn();
    // With nothing stored yet, there is nothing to switch from.
    const { rows } = await this.pool.query<StoreRecord>(
      `SELECT name, location FROM file_stores WHERE chosen_at IS NOT NULL AND EXISTS (SELECT FROM blobs)
       ORDER BY chosen_at DESC LIMIT 1`,
    );
    await this.pool.query('UPDATE file_stores SET chosen_at = clock_timestamp() WHERE name = $1', [
      this.ownName,
    ]);
    const [before] = rows;
    return {
      location: formatLocation(this.setting ?? { kind: 'postgres' }),
      switchedFrom: before?.name === this.ownName ? undefined : before?.location,
    };
  }

  /** For a runner: throws unless it can write where the others read, and tells of the stores that it cannot read. */
  async join(say: (message: string) => void = () => undefined, patienceMs = JOIN_PATIENCE_MS): Promise<void> {
    const deadline = performance.now() + patienceMs;
    while (this.setting && !(await this.finder.find(this.setting)) && performance.now() < deadline)
      await sleep(JOIN_POLL_MS);
    const records = await this.records();
    const written = (await this.own()) ?? records[0]?.name;
    for (const { name } of records.filter((record) => record.name !== POSTGRES)) {
      const store = await this.outside(name);
      if (name === written) await store.checkWritable();
      else if (await this.holdsBlobs(name)) {
        await store.checkReadable().catch((error: unknown) => say(`warning: ${messageOf(error)}`));
      }
    }
  }

  /** Gives the name of the store at a location, after making it or recording that it has moved there. */
  private async prepare(location: Location): Promise<string> {
    if (location.kind === 'postgres') return POSTGRES;
    const name = await this.finder.find(location);
    if (name === undefined) {
      const store = await this.finder.marked(randomUUID(), location);
      await store.mark();
      const { rowCount } = await this.pool.query(
        'INSERT INTO file_stores (name, location, scanned_at) VALUES ($1, $2, now()) ON CONFLICT DO NOTHING',
        [store.name, formatLocation(location)],
      );
      // Another process may have made one there at the same moment.
      return rowCount === 1 ? store.name : this.prepare(location);
    }
    const store = await this.outside(name);
    await store.checkWritable();
    await this.pool.query(
      'UPDATE file_stores SET location = $2 WHERE name = $1 AND NOT EXISTS (SELECT FROM file_stores WHERE location = $2)',
      [name, formatLocation(store.location)],
    );
    return name;
  }

  /** Makes the stores this database's, after it was dumped and loaded elsewhere. Gives their locations. */
  async adopt(): Promise<string[]> {
    const records = (await this.records()).filter(({ name }) => name !== POSTGRES);
    for (const { name } of records) {
      const store = await this.outside(name);
      await store.checkReadable();
      await store.mark();
    }
    return records.map(({ location }) => location);
  }

  /** Drops the record of a store that nothing is kept in, such as one whose disk has gone. */
  async forget(location: Location): Promise<void> {
    const name = await this.finder.find(location);
    const where = formatLocation(location);
    if (name === undefined || name === POSTGRES)
      throw new InputError(`${where} is no store that can be forgotten`);
    if (name === (await this.records())[0]?.name || !(await this.dropIfEmpty(name))) {
      throw new InputError(
        `${where} is in use. First start the API with another ERGODIC_FILES, and run \`ergodic storage move\``,
      );
    }
    this.finder.distrust(name);
  }

  /** A runner with its own ERGODIC_FILES may still write there. The lock keeps it from beginning a blob meanwhile. */
  private async dropIfEmpty(name: string): Promise<boolean> {
    const client = await this.pool.connect();
    try {
      await client.query('BEGIN; LOCK blobs IN SHARE ROW EXCLUSIVE MODE');
      if (await this.holdsBlobs(name, client)) return false;
      await client.query('DELETE FROM file_stores WHERE name = $1', [name]);
      await client.query('DELETE FROM blobs WHERE store = $1', [name]);
      await client.query('COMMIT');
      return true;
    } finally {
      // Closing the connection rolls back what was not committed.
      client.release(true);
    }
  }

  private async holdsBlobs(name: string, client: pg.Pool | pg.PoolClient = this.pool): Promise<boolean> {
    const sql = 'SELECT FROM blobs WHERE store = $1 AND (expires_at IS NULL OR expires_at > now()) LIMIT 1';
    return (await client.query(sql, [name])).rowCount === 1;
  }
}
