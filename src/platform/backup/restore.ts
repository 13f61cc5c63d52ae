/**
 * Fills an empty database and a store from a snapshot: the schema as it was then, the rows, the later migrations,
 * and the bytes. Until the end, a table marks the database as unfinished, so that no service starts on it, and
 * the same restore goes on from where it stopped.
 */
import { createReadStream } from 'node:fs';
import type pg from 'pg';
import { InputError } from '../../io/input-error.js';
import { DamagedBlobError } from '../blobs/blob-source.js';
import { forEachAtOnce } from '../blobs/chunks.js';
import { refill } from '../blobs/moving.js';
import { BLOBS_AT_ONCE, type OwnedBlob, ownedBlobs, titleOf } from '../blobs/owned.js';
import { Prisma } from '../store/generated/client.js';
import {
  applyMigrations,
  connectTo,
  hasTable,
  lockSchema,
  type Migration,
  readMigrations,
  refuseNewer,
  RESTORE_TABLE,
} from '../store/migrate.js';
import type { Store } from '../store/store.js';
import { damagedTables, hasObject, objectPath, type Snapshot } from './archive.js';
import { IS_STAND_IN, loadTables, SESSION_SETTINGS } from './tables.js';

/** An advisory lock, held for the whole restore. */
const RESTORE_LOCK = 72707370;

/** No runner of the original is here. A new id keeps the two apart, should they share a Redis. */
const START_AFRESH = `
  UPDATE installation SET id = gen_random_uuid();
  UPDATE runners SET lease_expires_at = now();
  UPDATE attempts SET lease_expires_at = now() WHERE lease_expires_at IS NOT NULL`;

export interface RestoreReport {
  snapshot: string;
  rows: number;
  /** Files and checkpoints stored by this run. */
  objects: number;
  bytes: number;
  warnings: string[];
}

interface RestoreOptions {
  /** Goes on without the objects that are damaged in the backup. */
  skipDamaged?: boolean | undefined;
  progress?: (report: RestoreReport) => void;
  /** The folder of the migrations, if not this release's. */
  migrations?: string;
}

async function transaction(client: pg.Client, work: () => Promise<unknown>): Promise<void> {
  await client.query('BEGIN');
  await lockSchema(client);
  await work();
  await client.query('COMMIT');
}

/** Makes the schema of the snapshot, unless an earlier run of this restore has. */
async function begin(client: pg.Client, { name, manifest }: Snapshot, known: Migration[]): Promise<void> {
  if (await hasTable(client, RESTORE_TABLE)) {
    const { rows } = await client.query<{ snapshot: string; contents: string }>(`TABLE ${RESTORE_TABLE}`);
    if (rows[0]?.snapshot === name && rows[0].contents === manifest.contents) return;
    throw new InputError(
      `this database has an unfinished restore of the snapshot ${rows[0]?.snapshot ?? ''}. ` +
        'Finish that with --snapshot, or restore into an empty database',
    );
  }
  const { rowCount } = await client.query(
    'SELECT FROM pg_tables WHERE schemaname = current_schema() LIMIT 1',
  );
  if (rowCount !== 0) {
    throw new InputError(
      'this database is not empty, and restore overwrites nothing. ' +
        'Name a new folder with --data, or an empty database in DATABASE_URL',
    );
  }
  const thenApplied = known.filter((own) => manifest.migrations.some((applied) => applied.name === own.name));
  await applyMigrations(client, thenApplied);
  await client.query(`CREATE TABLE ${RESTORE_TABLE} (snapshot text, contents text, has_rows boolean)`);
  await client.query(`INSERT INTO ${RESTORE_TABLE} VALUES ($1, $2, false)`, [name, manifest.contents]);
}

async function restoreRows(client: pg.Client, snapshot: Snapshot, report: RestoreReport): Promise<void> {
  const { rowCount } = await client.query(`UPDATE ${RESTORE_TABLE} SET has_rows = true WHERE NOT has_rows`);
  if (rowCount === 0) return;
  for (const table of await loadTables(client, snapshot)) {
    report.warnings.push(`the table ${table} is not Ergodic's, and stays in the backup`);
  }
}

async function restoreBytes(
  store: Store,
  snapshot: Snapshot,
  report: RestoreReport,
  options: RestoreOptions,
) {
  const { archive, manifest } = snapshot;
  await store.blobs.establish();
  const into = (await store.blobs.own()) as string;

  async function restoreObject(blob: OwnedBlob): Promise<void> {
    if (!(await hasObject(archive, blob)))
      throw new DamagedBlobError(`${titleOf(blob)} is missing or cut short`);
    await refill(
      store,
      blob,
      createReadStream(objectPath(archive, blob.sha256), { highWaterMark: 2 ** 20 }),
      into,
    );
    report.objects++;
    report.bytes += Number(blob.bytes);
    options.progress?.(report);
  }

  const damaged: string[] = [];
  await forEachAtOnce(ownedBlobs(store, Prisma.raw(IS_STAND_IN)), BLOBS_AT_ONCE, (blob) =>
    restoreObject(blob).catch((error: unknown) => {
      if (!(error instanceof DamagedBlobError)) throw error;
      if (manifest.lost.includes(blob.sha256))
        report.warnings.push(`${titleOf(blob)} was lost before the backup`);
      else damaged.push(`in the backup, ${error.message}`);
    }),
  );
  if (damaged.length > 0 && !options.skipDamaged) {
    const remedy = `mend ${archive} from another copy and restore again, or do so with --skip-damaged`;
    throw new InputError([...damaged, remedy].map((message) => ({ message })));
  }
  report.warnings.push(...damaged);
}

/** Throws unless this release can read the snapshot, and its tables are sound. */
async function checkRestorable(snapshot: Snapshot, known: Migration[]): Promise<void> {
  refuseNewer('the backup', snapshot.manifest.migrations, known);
  const [damaged] = await damagedTables(snapshot);
  if (damaged)
    throw new InputError(`${damaged} is missing or damaged. Choose another snapshot with --snapshot`);
}

/** The bytes go where the store's ERGODIC_FILES says. */
export async function restore(
  store: Store,
  snapshot: Snapshot,
  options: RestoreOptions = {},
): Promise<RestoreReport> {
  const known = await readMigrations(options.migrations);
  await checkRestorable(snapshot, known);
  const rows = snapshot.manifest.tables.reduce((sum, table) => sum + table.rows, 0);
  const report: RestoreReport = { snapshot: snapshot.name, rows, objects: 0, bytes: 0, warnings: [] };
  const client = await connectTo(store.pool);
  try {
    await client.query(SESSION_SETTINGS);
    const locked = await client.query('SELECT WHERE pg_try_advisory_lock($1)', [RESTORE_LOCK]);
    if (locked.rowCount === 0) throw new InputError('another restore into this database is running');
    // A value that a migration adds to an enum cannot be used before that has committed.
    await transaction(client, () => begin(client, snapshot, known));
    await transaction(client, () => restoreRows(client, snapshot, report));
    await transaction(client, () => applyMigrations(client, known));
    await restoreBytes(store, snapshot, report, options);
    await client.query('ANALYZE');
    await transaction(client, () => client.query(`${START_AFRESH}; DROP TABLE ${RESTORE_TABLE}`));
    return report;
  } finally {
    await client.query('ROLLBACK; SELECT pg_advisory_unlock_all()').catch(() => undefined);
    client.release(true);
  }
}
