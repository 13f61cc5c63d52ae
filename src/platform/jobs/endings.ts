/** How an attempt ends, and what becomes of its job. */
import { exactJson } from '../../io/json.js';
import type { Outcome } from '../../kinds/run.js';
import type { Platform } from '../platform.js';
import type { Failure } from './resources.js';
import { hasEnded } from '../resources.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import { patiently } from '../store/patience.js';
import { storable } from '../store/store.js';
import { type Attempt, ownedBy } from './attempts.js';
import { dispatchJobs } from './dispatch.js';
import { READER } from './readability.js';
import { findJob, JOB_COLUMNS, type JobRow } from './rows.js';

/** Crashes in a row, with no new checkpoint between them, after which a job fails. */
export const CRASH_LIMIT = 5;

const CLOSING_PATIENCE_MS = 30_000;

export type Ending =
  | ({ outcome: 'completed' } & Outcome)
  | { outcome: 'failed'; failure: Failure }
  /** On request, or because the runner is shutting down. That is no crash. */
  | { outcome: 'stopped' }
  /** To another job, whose turn it is. */
  | { outcome: 'yielded' }
  /** To a newer Ergodic, as this one cannot read the job. It is recorded as `stopped`. */
  | { outcome: 'declined'; reason: string }
  | { outcome: 'crashed'; cause: string };

/** All of a job that the consequence of an ending depends on. */
type Standing = Pick<JobRow, 'requestedState' | 'step' | 'totalSteps' | 'crashes'>;

type Consequence = Pick<JobRow, 'state'> &
  Partial<Pick<JobRow, 'totalSteps' | 'crashes'> & Pick<Outcome, 'result' | 'timings'> & { error: Failure }>;

function failed({ message, badInput }: Failure): Consequence {
  return { state: 'failed', error: { message: storable(message), badInput } };
}

function consequenceOf(ending: Ending, job: Standing): Consequence {
  // A request that was answered with 200 is honoured, even if the job reached its end meanwhile.
  if (job.requestedState !== null) return { state: job.requestedState };
  switch (ending.outcome) {
    case 'completed':
      // The chain was extended while this attempt ran.
      if (job.step + ending.spareSteps < job.totalSteps) return { state: 'queued' };
      return { state: 'completed', totalSteps: job.step, result: ending.result, timings: ending.timings };
    case 'failed':
      return failed(ending.failure);
    case 'stopped':
    case 'yielded':
    case 'declined':
      return { state: 'queued' };
    case 'crashed': {
      const crashes = job.crashes + 1;
      if (crashes < CRASH_LIMIT) return { state: 'queued', crashes };
      const message = `the job crashed its runner ${crashes} times without reaching a new checkpoint; the last time, ${ending.cause}`;
      return { ...failed({ message, badInput: false }), crashes };
    }
  }
}

export function describeEnd(
  { state, step, totalSteps, error }: Pick<JobRow, 'state' | 'step' | 'totalSteps'> & { error?: unknown },
  ending: Ending,
): string {
  if (state === 'failed') return `failed: ${(error as Failure).message}`;
  if (state === 'queued' && ending.outcome === 'declined') return `handed back, since ${ending.reason}`;
  const handedBack = ending.outcome === 'yielded' ? 'yielded to another job' : 'handed back to the queue';
  return `${state === 'queued' ? handedBack : state} at step ${step} of ${totalSteps}`;
}

/** Returns the job as it then stands, or undefined where the attempt had already lost it. */
export async function endAttempt(
  platform: Platform,
  attempt: Attempt,
  ending: Ending,
): Promise<JobRow | undefined> {
  for (;;) {
    const [standing] = await execute<Standing>(
      platform,
      Prisma.sql`
        SELECT requested_state AS "requestedState", step, total_steps AS "totalSteps", crashes
        FROM jobs WHERE ${ownedBy(attempt)}`,
    );
    if (!standing) return undefined;
    const [row] = await execute<JobRow>(platform, endStatement(attempt, ending, standing));
    if (!row) continue;
    await dispatchJobs(platform, [row]);
    return row;
  }
}

/**
 * `endAttempt` for the attempt's own runner, which must not lose the ending to an outage. It waits for the
 * database, but once `closing` has aborted only briefly: the lease then runs out, and the checkpoint remains.
 */
export function concludeAttempt(
  platform: Platform,
  attempt: Attempt,
  ending: Ending,
  closing?: AbortSignal,
): Promise<JobRow | undefined> {
  const patience = { signal: closing, graceMs: CLOSING_PATIENCE_MS, onWait: platform.trouble };
  return patiently(platform, patience, async (isRetry) => {
    const row = await endAttempt(platform, attempt, ending);
    if (row || !isRetry) return row;
    // The first try may have been committed, and only its answer lost.
    const where = { ...attempt, outcome: recordedOutcome(ending) };
    return (await platform.db.attempt.count({ where })) > 0 ? findJob(platform, attempt.jobId) : undefined;
  });
}

function recordedOutcome({ outcome }: Ending) {
  return outcome === 'declined' ? 'stopped' : outcome;
}

/**
 * It changes nothing unless the job is still as it was `seen`. A job that yields keeps its place among its
 * token's jobs, while the token goes behind the one that it has made way for.
 */
function endStatement(attempt: Attempt, ending: Ending, seen: Standing): Prisma.Sql {
  const next = { ...seen, ...consequenceOf(ending, seen) };
  const { state } = next;
  const yields = ending.outcome === 'yielded';
  const declined = ending.outcome === 'declined' ? storable(ending.reason) : null;
  const lines = [
    { level: state === 'failed' ? 'error' : 'info', message: storable(describeEnd(next, ending)) },
  ];
  if (ending.outcome === 'crashed')
    lines.unshift({
      level: 'warning',
      message: storable(`attempt ${attempt.number} crashed: ${ending.cause}`),
    });
  const json = (value: object | undefined) => Prisma.sql`${value ? exactJson(value) : null}::json`;
  return Prisma.sql`
    WITH ended AS (
      UPDATE jobs SET state = ${state}, requested_state = NULL, total_steps = ${next.totalSteps},
        crashes = ${next.crashes}, result = ${json(next.result)}, error = ${json(next.error)},
        timings = coalesce(${json(next.timings)}, timings),
        dispatch = dispatch + ${state === 'queued' ? 1 : 0},
        queued_at = CASE WHEN ${state === 'queued' && !yields && declined === null} THEN now() ELSE queued_at END,
        declined_by = declined_by || ${declined === null ? [] : [READER]}::text[],
        declined_because = coalesce(${declined}, declined_because),
        finished_at = CASE WHEN ${hasEnded(state)} THEN now() END
      WHERE ${ownedBy(attempt)} AND requested_state IS NOT DISTINCT FROM ${seen.requestedState}
        AND step = ${seen.step} AND total_steps = ${seen.totalSteps} AND crashes = ${seen.crashes}
      RETURNING ${JOB_COLUMNS}
    ), closed AS (
      UPDATE attempts SET outcome = ${recordedOutcome(ending)}, ended_at = now(), lease_expires_at = NULL
      FROM ended WHERE job_id = ${attempt.jobId} AND number = ${attempt.number}
    ), served AS (
      UPDATE tokens SET served_at = clock_timestamp() FROM ended WHERE tokens.id = "tokenId" AND ${yields}
    ), logged AS (
      INSERT INTO logs (job_id, level, message)
      SELECT id, line.* FROM ended, json_to_recordset(${json(lines)}) AS line (level text, message text)
    )
    TABLE ended`;
}
