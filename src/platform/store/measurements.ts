/** Observables, exact to the bit: written as shortest round-trip decimals, and read as IEEE 754 bytes. */
import type { LogLevel } from '../../kinds/kind.js';
import { execute } from './execute.js';
import { Prisma } from './generated/client.js';
import { storable, type Store } from './store.js';

export interface Batch {
  /** Higher than that of the job's earlier batches. */
  number: bigint;
  /** The last step that the batch completes. */
  step: number;
  /** The job's new total, where its steps adapt. */
  expectedSteps?: number | undefined;
  measurements: { name: string; step: number; value: number }[];
  logs: { level: LogLevel; message: string }[];
}

function decimal(value: number): string {
  return Object.is(value, -0) ? '-0' : String(value);
}

function doubles(bits: Buffer): number[] {
  return Array.from({ length: bits.length / 8 }, (_, index) => bits.readDoubleBE(8 * index));
}

/**
 * Writes a batch to the job that meets the condition `owned`, and says whether one did. It is one statement, so
 * that no transaction stays open while a kernel blocks the event loop. Writing a batch again changes nothing.
 */
export async function writeBatch(
  store: Store,
  owned: Prisma.Sql,
  { number, step, expectedSteps, measurements, logs }: Batch,
): Promise<boolean> {
  const names = measurements.map(({ name }) => name);
  const steps = measurements.map((measurement) => measurement.step);
  const values = measurements.map(({ value }) => decimal(value));
  const levels = logs.map(({ level }) => level);
  const messages = logs.map(({ message }) => storable(message));
  const written = await execute(
    store,
    Prisma.sql`
      WITH owned AS (
        UPDATE jobs SET step = ${step}, total_steps = coalesce(${expectedSteps ?? null}::int, total_steps), last_batch = ${number}
        WHERE ${owned} AND last_batch < ${number} RETURNING id
      ), known AS (
        SELECT id, name FROM series WHERE job_id = (TABLE owned)
      ), begun AS (
        INSERT INTO series (job_id, name)
        SELECT owned.id, name FROM owned, unnest(${[...new Set(names)]}::text[]) WITH ORDINALITY AS named (name, position)
        WHERE name NOT IN (SELECT name FROM known) ORDER BY position RETURNING id, name
      ), measured AS (
        INSERT INTO measurements (series_id, step, value)
        SELECT id, step, value FROM unnest(${names}::text[], ${steps}::int[], ${values}::float8[]) AS batch (name, step, value)
        JOIN (TABLE known UNION ALL TABLE begun) AS series USING (name)
      ), logged AS (
        INSERT INTO logs (job_id, level, message)
        SELECT owned.id, batch.* FROM owned, unnest(${levels}::text[], ${messages}::text[]) AS batch
      )
      TABLE owned`,
  );
  if (written.length === 1) return true;
  return (await execute(store, Prisma.sql`SELECT FROM jobs WHERE ${owned}`)).length === 1;
}

export async function readSeries(
  { pool }: Store,
  seriesId: number,
  { after = -1, limit }: { after?: number; limit?: number } = {},
): Promise<{ steps: number[]; values: number[] }> {
  const { rows } = await pool.query<{ steps: number[] | null; bits: Buffer | null }>(
    `SELECT json_agg(step) AS steps, string_agg(float8send(value), '') AS bits
     FROM (SELECT step, value FROM measurements WHERE series_id = $1 AND step > $2 ORDER BY step LIMIT $3) AS ordered`,
    [seriesId, after, limit],
  );
  return { steps: rows[0]?.steps ?? [], values: doubles(rows[0]?.bits ?? Buffer.alloc(0)) };
}

/** Every observable of a job, by step, for the first `limit` steps past `after` that have any. */
export async function readSteps(
  { pool }: Store,
  jobId: string,
  after: number,
  limit: number,
): Promise<{ step: number; values: Record<string, number> }[]> {
  const { rows } = await pool.query<{ step: number; names: string[]; bits: Buffer }>(
    `SELECT step, array_agg(name ORDER BY id) AS names, string_agg(float8send(value), '' ORDER BY id) AS bits
     FROM series, LATERAL (
       SELECT step, value FROM measurements WHERE series_id = series.id AND step > $2 ORDER BY step LIMIT $3
     ) AS later
     WHERE job_id = $1 GROUP BY step ORDER BY step LIMIT $3`,
    [jobId, after, limit],
  );
  return rows.map(({ step, names, bits }) => ({
    step,
    values: Object.fromEntries(names.map((name, index) => [name, bits.readDoubleBE(8 * index)])),
  }));
}
