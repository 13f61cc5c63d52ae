/**
 * Takes jobs from runners that have fallen silent. No lease can be renewed while the database is down, cut off or
 * read-only, so after an outage runners get one whole lease to do so. An outage shows as a gap between the marks
 * that every reconciler makes here. The server's start time would miss all but restarts, and their recovery too.
 */
import type { Platform } from '../platform.js';
import { forgetSilentRunners } from '../runners.js';
import type { Attempt } from './attempts.js';
import { endAttempt } from './endings.js';

const MARKS_PER_LEASE = 5;
const SLOWEST_MARK_MS = 2000;
/** At most half a lease, so a live runner outlasts any outage that is too short to show. */
const OUTAGE_IN_MARKS = 2.5;

export function expiryIntervalMs({ leaseMs }: Platform): number {
  return Math.min(leaseMs / MARKS_PER_LEASE, SLOWEST_MARK_MS);
}

/** Gives the time of the mark, if the database has by then been in reach for a whole lease. */
async function markReachable(platform: Platform): Promise<Date | undefined> {
  // This need not wait for the disk: a mark that is lost only makes the outage look longer.
  const { rows } = await platform.pool.query<{ now: Date; isSteady: boolean }>(
    `UPDATE installation SET reached_at = greatest(reached_at, now()),
       reachable_since = CASE WHEN reached_at < now() - make_interval(secs => $1) THEN now() ELSE reachable_since END
     RETURNING now(), reachable_since < now() - make_interval(secs => $2) AS "isSteady",
       set_config('synchronous_commit', 'off', true)`,
    [(OUTAGE_IN_MARKS * expiryIntervalMs(platform)) / 1000, platform.leaseMs / 1000],
  );
  return rows[0]?.isSteady ? rows[0].now : undefined;
}

export async function expireLeases(platform: Platform): Promise<void> {
  const now = await markReachable(platform);
  if (!now) return;
  const expired = await platform.db.attempt.findMany({
    where: { leaseExpiresAt: { lt: now } },
    select: { jobId: true, number: true, host: true },
  });
  await forgetSilentRunners(platform);
  for (const { host, ...attempt } of expired) await expire(platform, attempt, host);
}

async function expire(platform: Platform, attempt: Attempt, host: string): Promise<void> {
  const cause = `the runner on ${host} fell silent`;
  const job = await endAttempt(platform, attempt, { outcome: 'crashed', cause });
  if (job) platform.log.warn({ job: job.id, attempt: attempt.number, host }, 'lease expired');
}
