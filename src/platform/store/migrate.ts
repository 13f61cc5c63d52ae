/**
 * Applies migrations/ without the Prisma CLI, whose schema engine is a download. The ledger is Prisma's own
 * table, with its checksums, so `prisma migrate` can still be used where it is available.
 */
import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type pg from 'pg';
import { messageOf } from '../../io/message-of.js';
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

/** Applies all that is missing, or nothing. Any number of processes may call it at once. */
export async function migrate(pool: pg.Pool, folder = packagePath('migrations')): Promise<void> {
  const migrations = await readMigrations(folder);
  const client = await pool.connect().catch((error: unknown) => {
    throw new Error(`cannot connect to the database of DATABASE_URL: ${messageOf(error)}`, { cause: error });
  });
  try {
    await client.query('BEGIN');
    await client.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
    await client.query(CREATE_LEDGER);
    for (const { name, sql } of migrations) await applyOnce(client, name, sql);
    await client.query('COMMIT');
  } finally {
    // Closing the connection rolls back whatever failed.
    client.release(true);
  }
}

async function readMigrations(folder: string): Promise<{ name: string; sql: string }[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);
  return Promise.all(
    names.sort().map(async (name) => {
      const sql = await readFile(join(folder, name, 'migration.sql'), 'utf8');
      return { name, sql: sql.replaceAll('\r\n', '\n') };
    }),
  );
}

async function applyOnce(client: pg.PoolClient, name: string, sql: string): Promise<void> {
  const checksum = createHash('sha256').update(sql).digest('hex');
  const { rows } = await client.query<{ checksum: string }>(
    'SELECT checksum FROM _prisma_migrations WHERE migration_name = $1 AND finished_at IS NOT NULL',
    [name],
  );
  const [applied] = rows;
  if (applied?.checksum === checksum) return;
  if (applied) throw new Error(`migration ${name} has changed since it was applied to this database`);

  await client.query(sql).catch((error: unknown) => {
    throw new Error(`migration ${name} failed: ${messageOf(error)}`, { cause: error });
  });
  await client.query(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
     VALUES (gen_random_uuid(), $1, $2, clock_timestamp(), 1)`,
    [checksum, name],
  );
}
