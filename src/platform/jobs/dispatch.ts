/** From the database to the queues. The two share no transaction, so what falls between is offered again. */
import type { Platform } from '../platform.js';
import { readyFor } from '../queue/fitting.js';
import type { Dispatch } from '../queue/queues.js';
import { fits, needOf, type ResourceClass } from '../queue/resource-class.js';
import { connectedClasses } from '../runners.js';
import type { Prisma } from '../store/generated/client.js';
import type { JobRow } from './rows.js';
import { settleWaits } from './waits.js';

const BATCH = 500;
/** The jobs next in line, which are offered again in every round. */
const HEAD = 20;
/** A job queued more recently than this may still be on its way. */
const SETTLING_SECONDS = 1;

/** The change that puts a job back in the queue. */
export function requeued(now: Date): Prisma.JobUpdateInput {
  return { state: 'queued', dispatch: { increment: 1 }, queuedAt: now, finishedAt: null };
}

function isReady({ state, held, awaiting }: JobRow): boolean {
  return state === 'queued' && !held && !awaiting;
}

/** To be called after the commit of any change that may have queued these jobs. It does not fail. */
export async function dispatchJobs(platform: Platform, jobs: readonly JobRow[]): Promise<void> {
  try {
    const waiting = jobs.filter(({ state, awaiting }) => state === 'queued' && awaiting).map(({ id }) => id);
    const settled = waiting.length > 0 ? await settleWaits(platform, { jobs: waiting }) : [];
    const ready = [...jobs, ...settled].filter(isReady);
    if (ready.length === 0) return;
    const offers = (await connectedClasses(platform)).map((resourceClass) => {
      const fitting = ready.filter((job) => fits(needOf(job), resourceClass));
      return offer(platform, resourceClass, fitting);
    });
    await Promise.all(offers);
  } catch (error) {
    platform.trouble(error);
  }
}

async function offer(
  { queues }: Platform,
  { queue }: ResourceClass,
  jobs: readonly Dispatch[],
): Promise<void> {
  for (let start = 0; start < jobs.length; start += BATCH) {
    await queues.offer(queue, jobs.slice(start, start + BATCH));
  }
}

/**
 * Offers a class the queued jobs that fit it: all of them when its queue holds too few, as a new class's or an
 * emptied Redis's does. Stale dispatches can hide a gap from that count, so the first few are always offered.
 */
export async function repairQueue(platform: Platform, resourceClass: ResourceClass): Promise<void> {
  const held = await platform.queues.size(resourceClass.queue);
  const [{ due }] = await platform.db.$queryRaw<[{ due: number }]>`
    SELECT count(*)::int AS due FROM jobs
    WHERE ${readyFor(resourceClass)} AND queued_at < now() - make_interval(secs => ${held > 0 ? SETTLING_SECONDS : 0})`;
  const jobs = await platform.db.$queryRaw<Dispatch[]>`
    SELECT id, dispatch, priority FROM jobs WHERE ${readyFor(resourceClass)}
    ORDER BY priority DESC, sequence LIMIT ${held < due ? null : HEAD}`;
  await offer(platform, resourceClass, jobs);
}
