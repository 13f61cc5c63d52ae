/** Where the stores that the database records are to be found from this machine. */
import type pg from 'pg';
import { StorageError } from './blob-store.js';
import { formatLocation, type Location, type OutsideLocation, parseLocation, POSTGRES } from './location.js';
import { MarkedStore } from './marked-store.js';

/** A store that was copied to a new place still answers at the old one, so its record is read again this often. */
const PLACE_TRUSTED_MS = 10_000;

export interface StoreRecord {
  name: string;
  location: string;
}

/** A process that names a bucket and no server means the server that the installation knows for it. */
function completed(location: OutsideLocation, recorded: Location): OutsideLocation {
  if (location.kind !== 's3' || recorded.kind !== 's3' || location.bucket !== recorded.bucket)
    return location;
  return {
    ...location,
    endpoint: location.endpoint ?? recorded.endpoint,
    region: location.region ?? recorded.region,
  };
}

export class StoreFinder {
  private readonly opened = new Map<string, { store: MarkedStore; at: number }>();
  private databaseId: string | undefined;

  /** `setting` is this process's ERGODIC_FILES. */
  constructor(
    private readonly pool: pg.Pool,
    private readonly setting: Location | undefined,
    private readonly environment: NodeJS.ProcessEnv,
  ) {}

  /** The one that an API chose last comes first. */
  async records(): Promise<StoreRecord[]> {
    const sql = 'SELECT name, location FROM file_stores ORDER BY chosen_at DESC NULLS LAST, location';
    return (await this.pool.query<StoreRecord>(sql)).rows;
  }

  /** This machine may see a store at another path or address than the recorded one. Its setting then says where. */
  async outside(name: string): Promise<MarkedStore> {
    const known = this.opened.get(name);
    if (known && performance.now() - known.at < PLACE_TRUSTED_MS) return known.store;
    const record = (await this.records()).find((candidate) => candidate.name === name);
    const recorded = record && parseLocation(record.location);
    if (!recorded || recorded.kind === 'postgres') {
      throw new StorageError('unreachable', `this installation has no file store ${name}`);
    }
    const here = this.setting && (await this.storeAt(this.setting, record).catch(() => undefined));
    const store = here ?? (await this.marked(name, recorded));
    this.opened.set(name, { store, at: performance.now() });
    return store;
  }

  /** The store is looked for anew when it is next needed. */
  distrust(name: string): void {
    this.opened.delete(name);
  }

  /** The store that is recorded at a location, or else the one whose marker is found there. */
  async find(location: Location): Promise<string | undefined> {
    if (location.kind === 'postgres') return POSTGRES;
    const records = await this.records();
    const exact = records.find(
      (record) => record.location === formatLocation(completed(location, parseLocation(record.location))),
    );
    if (exact) return exact.name;
    for (const record of records) {
      const store = await this.storeAt(location, record);
      if (!store) continue;
      this.opened.set(store.name, { store, at: performance.now() });
      return store.name;
    }
    return undefined;
  }

  private async storeAt(location: Location, record: StoreRecord): Promise<MarkedStore | undefined> {
    const recorded = parseLocation(record.location);
    if (location.kind === 'postgres' || location.kind !== recorded.kind) return undefined;
    const store = await this.marked(record.name, completed(location, recorded));
    return (await store.exists()) ? store : undefined;
  }

  async marked(name: string, location: OutsideLocation): Promise<MarkedStore> {
    if (this.databaseId === undefined) {
      const { rows } = await this.pool.query<{ id: string }>(
        `SELECT system_identifier || '/' || oid AS id
         FROM pg_control_system(), pg_database WHERE datname = current_database()`,
      );
      this.databaseId = rows[0]?.id ?? '';
    }
    return new MarkedStore(name, location, this.databaseId, this.environment);
  }
}
