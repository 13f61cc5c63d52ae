import type { JobResource } from '../../../../src/platform/jobs/resources.js';
import { Feed, type Load } from '../../core/feed.js';
import type { Visit } from '../../core/visit.js';

export interface WatchedJob {
  visit: Visit;
  address: string;
  feed: Feed<JobResource>;
}

/** A running job's log and files can grow between its steps, and its averages are dear to compute. */
const RECORDS_MS = 3000;

/** Loads again when the job changes its state, and every few seconds while it runs. */
export function records<Value>({ visit, feed }: WatchedJob, load: Load<Value>) {
  return new Feed(visit.signal, load).follow(feed, ({ state, attempts, progress }) => [
    state,
    attempts,
    state === 'running' ? [progress.step > 0, Math.floor(Date.now() / RECORDS_MS)] : progress.step,
  ]);
}
