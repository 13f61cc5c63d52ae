/**
 * Who owns a job. Claiming a queued job starts an attempt, which holds a lease that its runner renews.
 * The attempt owns the job while the job is `running` and has no later attempt. A runner that lost its lease may
 * well be running still, so every write checks this under the job's lock.
 */
import { hostname } from 'node:os';
import type { DeviceInfo, DeviceLimits } from '../../compute/description.js';
import { VERSION } from '../../version.js';
import type { Platform } from '../platform.js';
import type { Dispatch } from '../queue/queues.js';
import { classOf, type OfferedDevice } from '../queue/resource-class.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { type LockedJob, withLockedJob } from './rows.js';

export interface Attempt {
  jobId: string;
  number: number;
}

export class SupersededError extends Error {
  override readonly name = 'SupersededError';

  constructor({ jobId, number }: Attempt) {
    super(`attempt ${number} no longer owns job ${jobId}`);
  }
}

/** The condition on `jobs` under which the attempt owns its job. */
export function ownedBy({ jobId, number }: Attempt): Prisma.Sql {
  return Prisma.sql`jobs.id = ${jobId} AND attempt_count = ${number} AND state = 'running'`;
}

/** Runs `work` in a transaction during which the attempt owns the job, or throws a SupersededError. */
export function asOwner<T>(store: Store, attempt: Attempt, work: (job: LockedJob) => Promise<T>): Promise<T> {
  return withLockedJob(store, attempt.jobId, (job) => {
    if (job.row.state !== 'running' || job.row.attemptCount !== attempt.number)
      throw new SupersededError(attempt);
    return work(job);
  });
}

export interface Claimant {
  runnerId: string;
  /** Which of the runner's slots. */
  slot?: number | undefined;
  /** Those that the job's ranks hold beside it. */
  otherSlots?: number[];
  device: DeviceInfo;
  /** The device with the memory that the slot may use, where that is not all. */
  share?: OfferedDevice;
  limits?: DeviceLimits | undefined;
}

/**
 * Undefined where the dispatch is stale: the job was claimed by another slot, or paused, or cancelled.
 * Reading a large checkpoint takes a while. Should it prove damaged, the attempt corrects `resumed_from_step`.
 */
export async function claimJob(
  platform: Platform,
  { id: jobId, dispatch }: Dispatch,
  { runnerId, slot, otherSlots = [], device, share = device, limits }: Claimant,
): Promise<Attempt | undefined> {
  const host = hostname();
  const place = `${host}, on ${device.name} (${device.backend})`;
  const [attempt] = await execute<Attempt>(
    platform,
    Prisma.sql`
      WITH claimed AS (
        UPDATE jobs SET state = 'running', attempt_count = attempt_count + 1, started_at = coalesce(started_at, now())
        WHERE id = ${jobId} AND dispatch = ${dispatch} AND state = 'queued' AND NOT held AND NOT awaiting
        RETURNING id, attempt_count AS number, token_id, checkpoint_step, ranks
      ), served AS (
        UPDATE tokens SET served_at = clock_timestamp() FROM claimed WHERE tokens.id = token_id
      ), logged AS (
        INSERT INTO logs (job_id, level, message)
        SELECT id, 'info', 'attempt ' || number || ' started on ' || ${place}
          || CASE WHEN ranks > 1 THEN ', with ' || ranks || ' ranks' ELSE '' END
        FROM claimed
      )
      INSERT INTO attempts (job_id, number, resumed_from_step, runner_id, slot, host, device, version, queue, limits,
        ranks, other_slots, lease_expires_at, slice_ends_at)
      SELECT id, number, coalesce(checkpoint_step, 0), ${runnerId}, ${slot ?? null}, ${host}, ${device}, ${VERSION},
        ${classOf(share).queue}, ${limits ?? null}, ranks, ${otherSlots}::int[],
        clock_timestamp() + make_interval(secs => ${platform.leaseMs / 1000}),
        clock_timestamp() + make_interval(secs => ${platform.timeSliceMs / 1000})
      FROM claimed RETURNING job_id AS "jobId", number`,
  );
  return attempt;
}

export type Verdict = 'go on' | 'yield' | 'stop' | 'lost';

/** Renews the lease, and says what the attempt should do. It takes no lock on the job. */
export async function renewLease(platform: Platform, attempt: Attempt): Promise<Verdict> {
  const [lease] = await platform.db.$queryRaw<{ verdict: Verdict }[]>`
    UPDATE attempts SET lease_expires_at = clock_timestamp() + make_interval(secs => ${platform.leaseMs / 1000})
    FROM jobs
    WHERE job_id = ${attempt.jobId}::uuid AND number = ${attempt.number} AND outcome IS NULL AND jobs.id = job_id
    RETURNING CASE WHEN requested_state IS NOT NULL THEN 'stop' WHEN yield_requested THEN 'yield' ELSE 'go on' END
      AS verdict`;
  return lease?.verdict ?? 'lost';
}
