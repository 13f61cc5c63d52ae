/**
 * Ends the waits of jobs that come after others. A waiting job is looked at after its own commit and after the
 * other job's, so whichever comes last sees both. It fails with the job that it waits for, and is queued again
 * with it. Reading is done without locks, and a write applies only to a job that is still as it was read.
 */
import { InputError } from '../../io/input-error.js';
import { exactJson } from '../../io/json.js';
import { DamagedBlobError } from '../blobs/blobs.js';
import { joinEnsembles } from '../ensembles/membership.js';
import type { Failure } from './resources.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import { storable, type Store, type Transaction } from '../store/store.js';
import { changeAll } from './change-all.js';
import { findOutput } from './dependencies.js';
import { demandsOf, inputsOf, recordInputs } from './insert.js';
import { prepareToRun } from './prepare.js';
import { whyUnreadable } from './readability.js';
import { documentOf, JOB_COLUMNS, type JobRow } from './rows.js';

const BATCH = 200;

/** Some jobs, or those that wait for some jobs, or all. */
export type WaitScope = { jobs: readonly string[] } | { after: readonly string[] } | 'all';

/** `obstacle` is a job that it waits for, and that will not complete as things stand. */
type Due = JobRow & { obstacle: { id: string; state: 'failed' | 'cancelled' | null } | null };

function within(scope: WaitScope): Prisma.Sql {
  if (scope === 'all') return Prisma.sql`true`;
  if ('jobs' in scope) return Prisma.sql`jobs.id = ANY(${scope.jobs}::uuid[])`;
  return Prisma.sql`jobs.id IN (SELECT job_id FROM job_dependencies WHERE after_id = ANY(${scope.after}::uuid[]))`;
}

function dueJobs(store: Store, scope: WaitScope): Promise<Due[]> {
  const statement = Prisma.sql`
    SELECT ${JOB_COLUMNS}, others.obstacle FROM jobs, LATERAL (
      SELECT bool_and(other.state = 'completed') AS completed,
        (json_agg(json_build_object('id', after_id, 'state', other.state))
          FILTER (WHERE other.state IS NULL OR other.state IN ('failed', 'cancelled'))) -> 0 AS obstacle
      FROM job_dependencies LEFT JOIN jobs AS other ON other.id = after_id WHERE job_id = jobs.id
    ) AS others
    WHERE awaiting AND state IN ('queued', 'failed') AND ${within(scope)} AND CASE state
      WHEN 'queued' THEN completed OR obstacle IS NOT NULL
      ELSE error ->> 'after' IS NOT NULL AND obstacle IS NULL
        AND NOT EXISTS (SELECT FROM campaigns WHERE id = campaign_id AND requested_state IS NOT NULL)
    END
    ORDER BY sequence LIMIT ${Prisma.raw(`${BATCH}`)}`;
  return execute<Due>(store, statement);
}

/** Gives the jobs that changed, those further down the line included, to be dispatched. */
export async function settleWaits(store: Store, scope: WaitScope): Promise<JobRow[]> {
  const changed = new Map<string, JobRow>();
  for (let due = await dueJobs(store, scope); due.length > 0; due = await dueJobs(store, scope)) {
    const rows = await settle(store, due);
    if (rows.length === 0) break;
    const followers = await settleWaits(store, { after: rows.map(({ id }) => id) });
    for (const row of [...rows, ...followers]) changed.set(row.id, row);
  }
  return [...changed.values()];
}

type Resolved = Awaited<ReturnType<typeof prepareToRun>> & { row: JobRow };

async function settle(store: Store, due: readonly Due[]): Promise<JobRow[]> {
  const outputs = new Map<string, Promise<string>>();
  function find(reference: string): Promise<string> {
    const found = outputs.get(reference) ?? findOutput(store, reference);
    outputs.set(reference, found);
    return found;
  }

  const resolved: Resolved[] = [];
  const failures = new Map<string, Failure>();
  for (const row of due.filter(({ state }) => state === 'queued')) {
    // A newer Ergodic has accepted it, and one of its processes will settle it.
    if (!row.obstacle && whyUnreadable(row) !== undefined) continue;
    try {
      if (row.obstacle) failures.set(row.id, obstruction(row.obstacle));
      else resolved.push({ ...(await prepareToRun(store, documentOf(row), find)), row });
    } catch (error) {
      if (!(error instanceof InputError || error instanceof DamagedBlobError)) throw error;
      failures.set(row.id, { message: storable(error.message), badInput: error instanceof InputError });
    }
  }
  const cleared = due.filter(({ state }) => state === 'failed').map(({ id }) => id);
  return store.db.$transaction(async (tx) => {
    const unchanged = await lockUnchanged(tx, due);
    const isUnchanged = (id: string) => unchanged.has(id);
    return [
      ...(await makeReady(
        tx,
        resolved.filter(({ row }) => isUnchanged(row.id)),
      )),
      ...(await fail(
        tx,
        [...failures].filter(([id]) => isUnchanged(id)),
      )),
      ...(await waitAgain(tx, cleared.filter(isUnchanged))),
    ];
  });
}

function obstruction({ id, state }: NonNullable<Due['obstacle']>): Failure {
  const fate = state === 'failed' ? 'failed' : `was ${state ?? 'deleted'}`;
  const remedy = state === null ? '' : '; retry that job, and this one waits for it again';
  return { message: `job ${id}, which this job waits for, ${fate}${remedy}`, badInput: false, after: id };
}

/** Each queueing counts in `dispatch`, and each extension in `total_steps`. */
async function lockUnchanged(tx: Transaction, seen: readonly JobRow[]): Promise<Set<string>> {
  const marks = seen.map(({ id, state, dispatch, totalSteps }) => ({ id, state, dispatch, totalSteps }));
  const locked = await tx.$queryRaw<{ id: string }[]>`
    SELECT jobs.id FROM jobs JOIN json_to_recordset(${JSON.stringify(marks)}::json)
      AS seen (id uuid, state job_state, dispatch int, "totalSteps" int) USING (id, state, dispatch)
    WHERE awaiting AND total_steps = "totalSteps" ORDER BY jobs.id FOR NO KEY UPDATE OF jobs`;
  return new Set(locked.map(({ id }) => id));
}

async function makeReady(tx: Transaction, resolved: readonly Resolved[]): Promise<JobRow[]> {
  if (resolved.length === 0) return [];
  const memberships = await joinEnsembles(
    tx,
    resolved.map(({ job }) => job),
  );
  const records = resolved.map((one, index) => ({
    id: one.row.id,
    spec: one.job.spec,
    ...demandsOf(one),
    ...memberships[index],
  }));
  await tx.jobInput.deleteMany({ where: { jobId: { in: records.map(({ id }) => id) } } });
  await recordInputs(
    tx,
    resolved.flatMap((one) => inputsOf(one.row.id, one)),
  );
  return tx.$queryRaw<JobRow[]>`
    WITH known AS (
      SELECT * FROM json_to_recordset(${exactJson(records)}::json) AS known (
        id uuid, spec json, "ensembleId" text, "chainId" text,
        "memoryBytes" bigint, "largestBufferBytes" bigint, "totalSteps" int)
    ), logged AS (
      INSERT INTO logs (job_id, level, message) SELECT id, 'info', 'the jobs that it waited for have completed' FROM known
    )
    UPDATE jobs SET awaiting = false, queued_at = now(), spec = known.spec, ensemble_id = "ensembleId",
      chain_id = "chainId", memory_bytes = "memoryBytes", largest_buffer_bytes = "largestBufferBytes",
      total_steps = "totalSteps"
    FROM known WHERE jobs.id = known.id RETURNING ${JOB_COLUMNS}`;
}

async function fail(tx: Transaction, failures: [id: string, failure: Failure][]): Promise<JobRow[]> {
  if (failures.length === 0) return [];
  return tx.$queryRaw<JobRow[]>`
    WITH failures AS (
      SELECT key::uuid AS id, value FROM json_each(${JSON.stringify(Object.fromEntries(failures))}::json)
    ), logged AS (
      INSERT INTO logs (job_id, level, message) SELECT id, 'error', 'failed: ' || (value ->> 'message') FROM failures
    )
    UPDATE jobs SET state = 'failed', error = value, finished_at = now()
    FROM failures WHERE jobs.id = failures.id RETURNING ${JOB_COLUMNS}`;
}

function waitAgain(tx: Transaction, ids: readonly string[]): Promise<JobRow[]> {
  return changeAll(tx, ids, {
    where: Prisma.sql`state = 'failed'`,
    set: Prisma.sql`state = 'queued', dispatch = dispatch + 1, queued_at = now(), finished_at = NULL, error = NULL`,
    message: 'queued again, with the job that it waits for',
  });
}
