/** The rows of a database, out to a snapshot and back in. The schema is not copied: the migrations make it. */
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import pg from 'pg';
import { writeDurably } from '../../io/durable.js';
import { OWNERS } from '../blobs/owned.js';
import { copyIn, streamOut } from '../store/copy.js';
import { appliedMigrations } from '../store/migrate.js';
import { CONTENTS, type Manifest, type Snapshot, type TableDump, tablePath, unzipped } from './archive.js';

/** Where the bytes lie is no part of a backup, and the queue, in a schema of its own, refills itself. */
const LEFT_OUT = ['_prisma_migrations', 'blobs', 'blob_chunks', 'blob_holds', 'file_stores'];

/** Whatever the server's own settings are, values must read back exactly, and nothing may time out. */
export const SESSION_SETTINGS = `
  SET extra_float_digits = 3; SET DateStyle = ISO; SET IntervalStyle = postgres; SET client_encoding = UTF8;
  SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0`;

/** A condition on `pg_class`: in the same schema as Ergodic's tables, and with the same owner. */
const OURS = `(relnamespace, relowner) = (SELECT relnamespace, relowner FROM pg_class WHERE oid = 'jobs'::regclass)`;

type Table = Pick<TableDump, 'name' | 'columns'>;

async function tablesOf(client: pg.Client): Promise<Table[]> {
  const { rows } = await client.query<Table>(
    `SELECT relname AS name, ARRAY(
       SELECT attname::text FROM pg_attribute
       WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum
     ) AS columns
     FROM pg_class WHERE relkind = 'r' AND ${OURS} AND relname <> ALL($1) ORDER BY 1`,
    [LEFT_OUT],
  );
  return rows;
}

function copyTarget({ name, columns }: Table): string {
  return `${pg.escapeIdentifier(name)} (${columns.map(pg.escapeIdentifier).join(', ')})`;
}

async function dump(client: pg.Client, source: string, path: string) {
  const { rows, taken } = await streamOut(client, `COPY ${source} TO STDOUT`, (text) =>
    writeDurably(
      path,
      pipeline(text, createGzip({ level: 3 }), () => undefined),
    ),
  );
  return { rows, sha256: taken.sha256 };
}

/** In the caller's transaction, which gives all tables the same moment. */
export async function dumpTables(
  client: pg.Client,
  folder: string,
): Promise<Omit<Manifest, 'format' | 'version' | 'lost'>> {
  const tables = [];
  for (const table of await tablesOf(client)) {
    tables.push({ ...table, ...(await dump(client, copyTarget(table), tablePath(folder, table.name))) });
  }
  const contents = await dump(
    client,
    `(SELECT DISTINCT ON (sha256) json_build_object(
        'sha256', sha256, 'bytes', bytes, 'jobId', job_id, 'step', step, 'blobId', blob_id, 'storeName', store)
      FROM ${OWNERS.text} JOIN blobs ON blobs.id = blob_id ORDER BY sha256)`,
    join(folder, CONTENTS),
  );
  // Sequences know no snapshot, so these values are at least those in the rows.
  const { rows: sequences } = await client.query<Manifest['sequences'][number]>(
    `SELECT relname AS name, last_value::text AS value
     FROM pg_class JOIN pg_sequences ON sequencename = relname AND quote_ident(schemaname) = relnamespace::regnamespace::text
     WHERE relkind = 'S' AND ${OURS} AND last_value IS NOT NULL ORDER BY 1`,
  );
  return { migrations: await appliedMigrations(client), tables, sequences, contents: contents.sha256 };
}

/** Runs `work` with neither triggers nor foreign keys, which needs no superuser this way. The keys are checked after. */
async function withoutRules(client: pg.Client, tables: Table[], work: () => Promise<void>): Promise<void> {
  const { rows: keys } = await client.query<{ drop: string; add: string }>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS drop,
       format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(fk.oid)) AS add
     FROM pg_constraint AS fk JOIN pg_class ON pg_class.oid = conrelid WHERE contype = 'f' AND ${OURS}`,
  );
  const triggers = (verb: string) =>
    tables.map(({ name }) => `ALTER TABLE ${pg.escapeIdentifier(name)} ${verb} TRIGGER USER`);
  await client.query([...keys.map(({ drop }) => drop), ...triggers('DISABLE')].join(';'));
  await work();
  await client.query([...keys.map(({ add }) => add), ...triggers('ENABLE')].join(';'));
}

/** A condition on `blobs`: it stands in for bytes that have not been restored yet. */
export const IS_STAND_IN = "created_at = 'epoch'";

/** In the caller's transaction. Gives the names of the tables left out, which someone had made beside Ergodic's. */
export async function loadTables(client: pg.Client, { path, manifest }: Snapshot): Promise<string[]> {
  const tables = await tablesOf(client);
  const isKnown = (dumped: Table) => tables.some(({ name }) => name === dumped.name);
  await withoutRules(client, tables, async () => {
    for (const table of manifest.tables.filter(isKnown)) {
      await client.query(`TRUNCATE ${pg.escapeIdentifier(table.name)}`);
      const rows = await copyIn(
        client,
        `COPY ${copyTarget(table)} FROM STDIN`,
        unzipped(tablePath(path, table.name)),
      );
      if (rows !== table.rows) throw new Error(`the table ${table.name} has ${rows} rows, not ${table.rows}`);
    }
    await client.query(
      `INSERT INTO blobs (id, store, created_at) SELECT blob_id, 'postgres', 'epoch' FROM ${OWNERS.text}`,
    );
  });
  for (const { name, value } of manifest.sequences) {
    await client.query('SELECT setval(to_regclass(quote_ident($1)), $2)', [name, value]);
  }
  return manifest.tables.filter((table) => !isKnown(table)).map(({ name }) => name);
}
