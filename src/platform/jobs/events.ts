/**
 * A job's events are read from what it has stored, and not from a channel. So a listener who comes late, or after
 * the end, or whose connection broke, hears the same as one who was there all along.
 */
import { InputError } from '../../io/input-error.js';
import { batched } from '../batched.js';
import type { JobEvent } from './resources.js';
import { hasEnded } from '../resources.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import { readSteps } from '../store/measurements.js';
import type { Store } from '../store/store.js';
import { pause } from '../timing.js';
import { showJob } from './queries.js';
import { describeLogEntry, readLog } from './records.js';

const POLL_MS = 100;
const ROWS_AT_ONCE = 1000;

/** How far a listener has got. */
export interface Position {
  nextStep: number;
  logId: bigint;
}

export type NumberedEvent = JobEvent & { id: string };

/** The position after the event with this id, or without one, the beginning. */
export function positionAfter(eventId: string | undefined): Position {
  if (!eventId) return { nextStep: 0, logId: 0n };
  const [, nextStep, logId] = /^(\d{1,10})-(\d{1,18})$/.exec(eventId) ?? [];
  if (logId !== undefined && Number(nextStep) <= 2 ** 31)
    return { nextStep: Number(nextStep), logId: BigInt(logId) };
  throw new InputError([{ field: 'Last-Event-ID', message: 'must be the id of an earlier event' }]);
}

/** Ends with the `state` in which the job ended, or when `signal` aborts. No step is told twice. */
export async function* jobEvents(
  store: Store,
  jobId: string,
  from: Position,
  signal: AbortSignal,
): AsyncGenerator<NumberedEvent> {
  const position = { ...from };
  const numbered = (event: JobEvent) => ({ ...event, id: `${position.nextStep}-${position.logId}` });
  const told = new Map<string, string>();

  function isNews(topic: string, facts: unknown): boolean {
    const before = told.get(topic);
    told.set(topic, JSON.stringify(facts));
    return told.get(topic) !== before;
  }

  while (!signal.aborted) {
    // All listeners wake at the same moments, so that they share a query.
    if (told.size > 0) await pause(POLL_MS - (Date.now() % POLL_MS), signal);
    if (!isNews('pulse', await pulseOf(store, jobId))) continue;
    // The job is read before its records, so that once it has ended, none can be missed.
    const job = await showJob(store, jobId);
    const ended = hasEnded(job.state);
    const standing = [job.state, job.attempts, job.requestedState, job.waiting, job.progress.total];
    if (!ended && isNews('state', standing)) yield numbered({ event: 'state', data: job });
    for await (const event of newRecords(store, jobId, position)) yield numbered(event);
    if (isNews('progress', job.progress)) yield numbered({ event: 'progress', data: job.progress });
    if (ended) {
      yield numbered({ event: 'state', data: job });
      return;
    }
  }
}

/** One cheap query for all listeners. A job's answer changes whenever there may be something to tell. */
const pulseOf = batched(ROWS_AT_ONCE, async (store: Store, jobIds: string[]) => {
  const rows = await execute<{ id: string }>(
    store,
    Prisma.sql`
      SELECT id, state::text, step, total_steps,
        EXISTS (
          SELECT FROM series JOIN measurements ON series_id = series.id
          WHERE job_id = jobs.id AND measurements.step = 0
        ) AS begun,
        (SELECT max(id)::text FROM logs WHERE job_id = jobs.id) AS log,
        (SELECT count(*)::int FROM runners) AS runners
      FROM jobs WHERE id = ANY(${jobIds}::uuid[])`,
  );
  const pulses = new Map(rows.map((row) => [row.id, row]));
  return jobIds.map((id) => pulses.get(id) ?? 'deleted');
});

/** Moves `position` past each event before giving it. */
async function* newRecords(store: Store, jobId: string, position: Position): AsyncGenerator<JobEvent> {
  for (let more = true; more;) {
    const steps = await readSteps(store, jobId, position.nextStep - 1, ROWS_AT_ONCE);
    for (const data of steps) {
      position.nextStep = data.step + 1;
      yield { event: 'observables', data };
    }
    const entries = await readLog(store, jobId, position.logId, ROWS_AT_ONCE);
    for (const entry of entries) {
      position.logId = entry.id;
      yield { event: 'log', data: describeLogEntry(entry) };
    }
    more = steps.length === ROWS_AT_ONCE || entries.length === ROWS_AT_ONCE;
  }
}
