/**
 * Applies the rules of turns.ts to the database. A queue knows nothing of tokens, so a dispatch only wakes a
 * slot, which then claims the job whose turn it is. Each queued job brings one dispatch, so none is left behind.
 */
import type { Platform } from '../platform.js';
import { readyFor } from '../queue/fitting.js';
import type { Dispatch } from '../queue/queues.js';
import { classesOf, classOf, type ResourceClass } from '../queue/resource-class.js';
import { type ConnectedSlot, connectedSlots } from '../runners.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { type Attempt, type Claimant, claimJob } from './attempts.js';
import { dispatchJobs } from './dispatch.js';
import { JOB_COLUMNS, type JobRow } from './rows.js';
import { chooseYielders, firstInTurn, Load, type RunningJob, type WaitingJob } from './turns.js';

export interface Candidate extends WaitingJob {
  step: number;
  ranks: number;
  /** How many jobs its token has running. */
  running: number;
}

/** `job` is as it was in the queue. */
export type Claim = Attempt & { job: Candidate };

/** Of each token, the first `count` jobs that fit the class. */
function firstInLine(store: Store, resourceClass: ResourceClass, count: number): Promise<Candidate[]> {
  return execute<Candidate>(
    store,
    Prisma.sql`
      SELECT line.*, coalesce(extract(epoch FROM served_at), 0)::float8 AS "servedAt",
        (SELECT count(*)::int FROM jobs WHERE state = 'running' AND token_id = tokens.id) AS running
      FROM tokens, LATERAL (
        SELECT id, dispatch, priority, token_id AS "tokenId", extract(epoch FROM queued_at)::float8 AS "queuedAt",
          sequence, memory_bytes AS "memoryBytes", largest_buffer_bytes AS "largestBufferBytes", crashes, step,
          ranks, declined_by AS "declinedBy"
        FROM jobs WHERE token_id = tokens.id AND ${readyFor(resourceClass)}
        ORDER BY priority DESC, queued_at, sequence LIMIT ${count}
      ) AS line`,
  );
}

function slotClassOf({ device, share = device }: Claimant): ResourceClass {
  return classOf(share);
}

/** Undefined where no job waits that the slot could run. */
export async function nextInTurn(store: Store, claimant: Claimant): Promise<Candidate | undefined> {
  const line = await waitingFor(store, claimant, 1);
  const load = new Load([]);
  for (const job of line) load.add(job, job.running);
  return firstInTurn(line, load);
}

/** Up to `count` of each token's jobs that the slot could run. */
export function waitingFor(store: Store, claimant: Claimant, count: number): Promise<Candidate[]> {
  return firstInLine(store, slotClassOf(claimant), count);
}

/** How a slot that has been woken takes the job in turn. */
export interface Taker<Taken> {
  accepts(): boolean;
  /** Undefined where it has not got the job, and looks again. */
  take(job: Candidate): Promise<Taken | undefined>;
}

/** For a slot that a dispatch has woken. */
export async function takeNext<Taken>(
  platform: Platform,
  waker: Dispatch,
  claimant: Claimant,
  taker: Taker<Taken>,
): Promise<Taken | undefined> {
  while (taker.accepts()) {
    const job = await nextInTurn(platform, claimant);
    if (!job) break;
    if (job.id !== waker.id) await renumber(platform, waker);
    const taken = await taker.take(job);
    if (taken) return taken;
  }
  return undefined;
}

/** For a slot that was woken for a job, but cannot start it yet. Another runner may. */
export async function wakeAnother(platform: Platform, job: Dispatch): Promise<void> {
  await dispatchJobs(platform, await renumber(platform, job));
}

/**
 * Those of a runner's slots that `job` will get if no more gaps are filled: all in them are ending, or have less claim.
 * A job that began while it waited has only filled a gap, unless it was ahead of it in its token's line.
 */
export async function slotsBeingLeft({ db }: Store, runnerId: string, job: Candidate): Promise<number> {
  const slots = await db.$queryRaw<unknown[]>`
    SELECT seat
    FROM attempts JOIN jobs ON jobs.id = job_id, unnest(other_slots || slot) AS seat, jobs AS waiting
    WHERE lease_expires_at IS NOT NULL AND runner_id = ${runnerId}::uuid AND waiting.id = ${job.id}::uuid
    GROUP BY seat HAVING bool_and(
      yield_requested OR jobs.requested_state IS NOT NULL OR jobs.step + 1 >= jobs.total_steps
      OR jobs.priority < waiting.priority
      OR jobs.priority = waiting.priority AND attempts.started_at >= waiting.queued_at
        AND (jobs.token_id <> waiting.token_id OR jobs.queued_at > waiting.queued_at))`;
  return slots.length;
}

/** For a slot that is at work, and so was not woken. Undefined where another was quicker. */
export async function claimBeside(
  platform: Platform,
  job: Candidate,
  claimant: Claimant,
): Promise<Claim | undefined> {
  const attempt = await claimJob(platform, job, claimant);
  if (!attempt) return undefined;
  void platform.queues.withdraw(slotClassOf(claimant).queue, job).catch(platform.trouble);
  return { ...attempt, job };
}

/** Since its last checkpoint. */
export async function crashesOf({ db }: Store, id: string): Promise<number> {
  return (await db.job.findUnique({ where: { id }, select: { crashes: true } }))?.crashes ?? 0;
}

/** The queue ignores an offer of the dispatch that a slot holds. With a new number, the job can be offered again. */
function renumber(store: Store, { id, dispatch }: Dispatch): Promise<JobRow[]> {
  return execute<JobRow>(
    store,
    Prisma.sql`
      UPDATE jobs SET dispatch = dispatch + 1 WHERE id = ${id} AND dispatch = ${dispatch} AND state = 'queued'
      RETURNING ${JOB_COLUMNS}`,
  );
}

interface OpenAttempt extends Omit<RunningJob, 'slot' | 'otherSlots'> {
  number: number;
  runnerId: string;
  /** Null from a runner that is older than this column. */
  slot: number | null;
  otherSlots: number[];
  queue: string;
  isStopping: boolean;
}

function openAttempts({ db }: Store): Promise<OpenAttempt[]> {
  return db.$queryRaw<OpenAttempt[]>`
    SELECT id, number, priority, token_id AS "tokenId", runner_id AS "runnerId", slot, other_slots AS "otherSlots",
      queue, attempts.ranks, memory_bytes AS "memoryBytes", crashes, yield_requested AS "yieldRequested",
      slice_ends_at <= now() AS "hadItsTurn", step + 1 >= total_steps AS "isEnding",
      requested_state IS NOT NULL AS "isStopping", extract(epoch FROM attempts.started_at)::float8 AS "startedAt",
      extract(epoch FROM queued_at)::float8 AS "queuedAt"
    FROM attempts JOIN jobs ON jobs.id = job_id WHERE lease_expires_at IS NOT NULL`;
}

/** Finds each attempt its slot. One that is stopping has as good as left it. */
function seat(attempts: readonly OpenAttempt[], connected: readonly ConnectedSlot[]) {
  const slots = connected.map(({ device, ...place }) => ({
    ...place,
    ...classOf(device),
    jobsAtOnce: device.jobsAtOnce ?? 1,
    smallJobBytes: device.smallJobBytes,
  }));
  const free = new Set(slots.filter(({ jobsAtOnce }) => jobsAtOnce > 0));
  const running: RunningJob[] = [];
  for (const attempt of attempts.filter(({ isStopping }) => !isStopping)) {
    const slot =
      attempt.slot === null
        ? [...free].find(({ queue }) => queue === attempt.queue)
        : slots.find((one) => one.runnerId === attempt.runnerId && one.slot === attempt.slot);
    if (!slot) continue;
    const otherSlots = slots.filter(
      (one) => one.runnerId === attempt.runnerId && attempt.otherSlots.includes(one.slot),
    );
    for (const held of [slot, ...otherSlots]) free.delete(held);
    running.push({ ...attempt, slot, otherSlots });
  }
  return { running, free: [...free] };
}

/**
 * Asks the running jobs that keep others from their turn to yield, and withdraws requests that have lost their
 * reason. It decides for all slots at once, so that one waiting job clears no more than one.
 */
export async function requestYields(platform: Platform): Promise<void> {
  const attempts = await openAttempts(platform);
  if (attempts.length === 0) return;
  const slots = await connectedSlots(platform);
  const { running, free } = seat(attempts, slots);

  const devices = slots.map(({ device }) => device);
  const places = devices.reduce((sum, { jobsAtOnce = 1 }) => sum + jobsAtOnce, 0);
  const waiting = new Map<string, WaitingJob>();
  for (const resourceClass of classesOf(devices)) {
    for (const job of await firstInLine(platform, resourceClass, places)) waiting.set(job.id, job);
  }
  // A job that was handed back between the two readings is in both.
  if (running.some(({ id }) => waiting.has(id))) return;

  const yielders = new Set(chooseYielders([...waiting.values()], running, free).map(({ id }) => id));
  for (const { id, number, yieldRequested } of attempts) {
    if (yielders.has(id) === yieldRequested) continue;
    await platform.db.$executeRaw`
      UPDATE attempts SET yield_requested = ${!yieldRequested} WHERE job_id = ${id}::uuid AND number = ${number}`;
  }
}
