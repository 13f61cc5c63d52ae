/**
 * Applies migrations/ without the Prisma CLI, whose schema engine is a download. The ledger is Prisma's own
 * table, with its checksums, so `prisma migrate` can still be used where it is available.
 */
import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type pg from 'pg';
import { InputError } from '../../io/input-error.js';
import { messageOf } from '../../io/message-of.js';
import { printable } from '../../io/quoted.js';
import { VERSION } from '../../version.js';
import { packagePath } from '../package-root.js';

/** The advisory lock that `prisma migrate` takes. */
const MIGRATION_LOCK = 72707369;

const CREATE_LEDGER = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id                  varchar(36) PRIMARY KEY,
    checksum            varchar(64) NOT NULL,
    finished_at         timestamptz,
    migration_name      varchar(255) NOT NULL,
    logs                text,
    rolled_back_at      timestamptz,
    started_at          timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

export interface Migration {
  name: string;
  checksum: string;
  sql: string;
}

/** A table that exists only from the start of `ergodic restore` to its end. */
export const RESTORE_TABLE = 'unfinished_restore';

export function connectTo(pool: pg.Pool): Promise<pg.PoolClient> {
  return pool.connect().catch((error: unknown) => {
    throw new Error(`cannot connect to the database of DATABASE_URL: ${messageOf(error)}`, { cause: error });
  });
}

export async function hasTable(client: pg.ClientBase | pg.Pool, name: string): Promise<boolean> {
  return (await client.query('SELECT WHERE to_regclass($1) IS NOT NULL', [name])).rowCount === 1;
}

/** Applies all that is missing, or nothing. Any number of processes may call it at once. */
export async function migrate(pool: pg.Pool, folder?: string): Promise<void> {
  const migrations = await readMigrations(folder);
  const client = await connectTo(pool);
  try {
    await client.query('BEGIN');
    await lockSchema(client);
    if (await hasTable(client, RESTORE_TABLE)) {
      throw new InputError(
        'a restore into this database has not finished. If it was interrupted, run it again',
      );
    }
    await applyMigrations(client, migrations);
    await client.query('COMMIT');
  } finally {
    // Closing the connection rolls back whatever failed.
    client.release(true);
  }
}

/** Until the end of the transaction. */
export async function lockSchema(client: pg.ClientBase): Promise<void> {
  await client.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
}

export async function appliedMigrations(client: pg.ClientBase): Promise<Omit<Migration, 'sql'>[]> {
  const { rows } = await client.query<Omit<Migration, 'sql'>>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL ORDER BY 1',
  );
  return rows;
}

/** The list of its migrations is a database's version. `what` is the database, or a backup of one. */
export function refuseNewer(what: string, applied: Omit<Migration, 'sql'>[], known: Migration[]): void {
  for (const { name, checksum } of applied) {
    const own = known.find((migration) => migration.name === name);
    if (!own) {
      throw new InputError(
        `${what} has the migration ${printable(name)}, which needs a newer Ergodic than ${VERSION}`,
      );
    }
    if (own.checksum !== checksum)
      throw new Error(`migration ${name} has changed since it was applied to ${what}`);
  }
}

/** In the caller's transaction, under `lockSchema`. */
export async function applyMigrations(client: pg.ClientBase, migrations: Migration[]): Promise<void> {
  await client.query(CREATE_LEDGER);
  const applied = await appliedMigrations(client);
  refuseNewer('this database', applied, migrations);
  for (const migration of migrations) {
    if (!applied.some(({ name }) => name === migration.name)) await apply(client, migration);
  }
}

export async function readMigrations(folder = packagePath('migrations')): Promise<Migration[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  return Promise.all(
    names.sort().map(async (name) => {
      const sql = (await readFile(join(folder, name, 'migration.sql'), 'utf8')).replaceAll('\r\n', '\n');
      return { name, sql, checksum: createHash('sha256').update(sql).digest('hex') };
    }),
  );
}

async function apply(client: pg.ClientBase, { name, sql, checksum }: Migration): Promise<void> {
  await client.query(sql).catch((error: unknown) => {
    throw new Error(`migration ${name} failed: ${messageOf(error)}`, { cause: error });
  });
  await client.query(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
     VALUES (gen_random_uuid(), $1, $2, clock_timestamp(), 1)`,
    [checksum, name],
  );
}
