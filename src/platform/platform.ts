/** What every use case stands on: the store, the queue and the settings. */
import { createLog, type Log, troubleLog } from './log.js';
import { openBullQueues } from './queue/bull-queues.js';
import type { Queues } from './queue/queues.js';
import { keepPasswordSecret } from './secrets.js';
import { migrate } from './store/migrate.js';
import { openStore, type Store } from './store/store.js';
import { secondsFromEnvironment } from './timing.js';

const DEFAULT_LEASE_SECONDS = 10;
const DEFAULT_TIME_SLICE_SECONDS = 60;

export interface PlatformOptions {
  databaseUrl: string;
  /** Selects the Redis back end of the queue. */
  redisUrl?: string | undefined;
  /** How long a runner may be silent before it loses its jobs. By default, ERGODIC_LEASE_SECONDS or 10. */
  leaseSeconds?: number | undefined;
  /** How long a job runs before it gives way to another token's. By default, ERGODIC_TIME_SLICE_SECONDS or 60. */
  timeSliceSeconds?: number | undefined;
  /** The most that the store opens at once. */
  connections?: number | undefined;
  /** By default, standard error, as ERGODIC_LOG_LEVEL and ERGODIC_LOG_FORMAT say. */
  log?: Log | undefined;
}

export interface Platform extends Store {
  queues: Queues;
  leaseMs: number;
  timeSliceMs: number;
  log: Log;
  /** Logs a failure that the service will outlive, as a warning. */
  trouble: (error: unknown) => void;
}

export async function openPlatform(options: PlatformOptions): Promise<Platform> {
  const { databaseUrl, redisUrl, connections, log = createLog() } = options;
  for (const url of [databaseUrl, redisUrl]) keepPasswordSecret(url);
  const {
    leaseSeconds = secondsFromEnvironment('ERGODIC_LEASE_SECONDS', DEFAULT_LEASE_SECONDS),
    timeSliceSeconds = secondsFromEnvironment('ERGODIC_TIME_SLICE_SECONDS', DEFAULT_TIME_SLICE_SECONDS),
  } = options;
  const leaseMs = Math.round(1000 * leaseSeconds);
  const trouble = troubleLog(log);
  const store = openStore(databaseUrl, { connections });
  try {
    await migrate(store.pool);
    const { id: installation } = await store.db.installation.findFirstOrThrow();
    const queues = await openBullQueues({ databaseUrl, redisUrl, installation, leaseMs, trouble });
    const close = () => queues.close().finally(() => store.close());
    return { ...store, queues, leaseMs, timeSliceMs: 1000 * timeSliceSeconds, log, trouble, close };
  } catch (error) {
    await store.close();
    throw error;
  }
}
