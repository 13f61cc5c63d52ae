/** Collects what nothing has needed for the grace period. The API does so by itself, and `storage collect` at once. */
import { messageOf } from '../../io/message-of.js';
import type { Store } from '../store/store.js';
import { every, type Routine } from '../timing.js';
import { StorageError } from './blob-store.js';
import { eraseExpired } from './erasing.js';
import { POSTGRES } from './location.js';
import { orphansIn } from './orphans.js';
import { thinCheckpoints } from './retention.js';
import { graceDays } from './settings.js';
import { collectUnusedFiles } from './unused-files.js';

const ROUND_MS = 10 * 60_000;
const DAY_MS = 86_400_000;

export interface Collected {
  checkpoints: number;
  files: number;
  orphans: number;
  /** Why a store had to be left out. */
  failures: string[];
}

interface Collecting {
  graceDays: number;
  /** A store that was searched for orphans within this time is not searched again. */
  scanEveryDays?: number;
  signal?: AbortSignal;
}

async function collectOrphans(store: Store, options: Collecting, collected: Collected): Promise<void> {
  const { rows: due } = await store.pool.query<{ name: string }>(
    `UPDATE file_stores SET scanned_at = now()
     WHERE name <> $1 AND coalesce(scanned_at < now() - $2 * interval '1 day' OR $2 = 0, true) RETURNING name`,
    [POSTGRES, options.scanEveryDays ?? 0],
  );
  const latest = Date.now() - options.graceDays * DAY_MS;
  for (const { name } of due) {
    try {
      for await (const orphan of orphansIn(store, name, options.signal)) {
        if (orphan.modifiedAt.getTime() > latest) continue;
        await orphan.remove();
        collected.orphans++;
      }
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      collected.failures.push(messageOf(error));
    }
  }
}

export async function collect(store: Store, options: Collecting): Promise<Collected> {
  const { signal } = options;
  const collected: Collected = {
    checkpoints: await thinCheckpoints(store, options.graceDays, signal),
    files: await collectUnusedFiles(store, options.graceDays),
    orphans: 0,
    failures: [],
  };
  const skipped = new Set<string>();
  const failed = (_name: string, error: StorageError) => void collected.failures.push(error.message);
  while (!signal?.aborted && (await eraseExpired(store, skipped, failed)) > 0);
  await collectOrphans(store, options, collected);
  return { ...collected, failures: [...new Set(collected.failures)] };
}

export function startHousekeeping(platform: Store & { trouble: (error: unknown) => void }): Routine {
  const stopping = new AbortController();
  const options = {
    graceDays: graceDays(platform.blobs.environment),
    scanEveryDays: 1,
    signal: stopping.signal,
  };
  async function round(): Promise<void> {
    for (const failure of (await collect(platform, options)).failures) platform.trouble(failure);
  }
  const routine = every(ROUND_MS, round, platform.trouble);
  return {
    stop() {
      stopping.abort();
      return routine.stop();
    },
  };
}
