/** Counts over the whole installation, for monitoring. Each is one statement, and takes no lock. */
import type { JobState } from './resources.js';
import type { Store } from './store/store.js';

async function rowsOf<Row extends object>({ pool }: Store, sql: string): Promise<Row[]> {
  return (await pool.query<Row>(sql)).rows;
}

export interface JobCount {
  kind: string;
  state: JobState;
  count: number;
}

export const OPEN_STATES: readonly JobState[] = ['queued', 'running', 'paused'];
export const ENDED_STATES: readonly JobState[] = ['completed', 'failed', 'cancelled'];

export async function countJobsIn({ pool }: Store, states: readonly JobState[]): Promise<JobCount[]> {
  const sql = 'SELECT kind, state, count(*)::float8 FROM jobs WHERE state = ANY($1) GROUP BY kind, state';
  return (await pool.query<JobCount>(sql, [states])).rows;
}

/** Of the jobs that wait only for a slot: not for another job, nor for their campaign. */
export function measureQueue(store: Store) {
  return rowsOf<{ ready: number; oldestSeconds: number }>(
    store,
    `SELECT count(*)::float8 AS ready,
       coalesce(extract(epoch FROM clock_timestamp() - min(queued_at)), 0)::float8 AS "oldestSeconds"
     FROM jobs WHERE state = 'queued' AND NOT held AND NOT awaiting`,
  );
}

export function countCampaigns(store: Store) {
  return rowsOf<{ state: JobState; count: number }>(
    store,
    'SELECT state, count(*)::float8 FROM campaigns GROUP BY state',
  );
}

/** Every outcome has a row, also one that no attempt has had. */
export function countEndedAttempts(store: Store) {
  return rowsOf<{ outcome: string; count: number; lastHour: number }>(
    store,
    `SELECT outcome, coalesce(count, 0)::float8 AS count, coalesce(last_hour, 0)::float8 AS "lastHour"
     FROM unnest(enum_range(NULL::attempt_outcome)) AS outcome
     LEFT JOIN (
       SELECT outcome, count(*), count(*) FILTER (WHERE ended_at > now() - interval '1 hour') AS last_hour
       FROM attempts GROUP BY outcome
     ) AS counted USING (outcome)`,
  );
}

/** Several small jobs may share one, and a job of several ranks holds several. */
export function countBusySlots(store: Store) {
  return rowsOf<{ backend: string; count: number }>(
    store,
    `SELECT device->>'backend' AS backend, count(DISTINCT (runner_id, held))::float8
     FROM attempts, unnest(slot || other_slots) AS held WHERE lease_expires_at > now() GROUP BY 1`,
  );
}

/** The limit is the server's, so `all` counts its other databases too. */
export function countConnections(store: Store) {
  return rowsOf<{ all: number; limit: number }>(
    store,
    `SELECT sum(numbackends)::float8 AS "all",
       current_setting('max_connections')::float8 - current_setting('superuser_reserved_connections')::float8 AS "limit"
     FROM pg_stat_database`,
  );
}

/** With their indexes. The queue's tables count as one, `bullmq`. */
export function measureTables(store: Store) {
  return rowsOf<{ table: string; bytes: number }>(
    store,
    `SELECT CASE WHEN schemaname = 'bullmq' THEN schemaname ELSE relname END AS "table",
       coalesce(sum(pg_total_relation_size(relid)), 0)::float8 AS bytes
     FROM pg_stat_user_tables WHERE schemaname IN (current_schema(), 'bullmq') GROUP BY 1`,
  );
}

/** Wherever their bytes are kept. */
export function measureFiles(store: Store) {
  return rowsOf<{ use: string; count: number; bytes: number }>(
    store,
    `SELECT 'files' AS use, count(*)::float8, coalesce(sum(bytes), 0)::float8 AS bytes FROM files
     UNION ALL SELECT 'checkpoints', count(*)::float8, coalesce(sum(bytes), 0)::float8 FROM checkpoints`,
  );
}
