/** A runner may start before the database or Redis does, or while either restarts. */
import { messageOf } from '../src/io/message-of.js';
import { type Log, troubleLog } from '../src/platform/log.js';
import { mayPass } from '../src/platform/store/patience.js';
import { pause } from '../src/platform/timing.js';

const RETRY_MS = 1000;

/** A container's name resolves, and a server's socket exists, only once it runs. Redis loads its data first. */
const NOT_THERE_YET = /ENOTFOUND|connect ENOENT|connection timeout|did not answer|LOADING/;

/** A wrong password, a missing database or a file store that is not mounted is reported at once. */
function isWorthWaiting(error: unknown): boolean {
  if (!(error instanceof Error) || error.name === 'StorageError') return false;
  return mayPass(error) || NOT_THERE_YET.test(error.message) || isWorthWaiting(error.cause);
}

export type StartUpWait = <T>(work: () => Promise<T>) => Promise<T>;

/** What it gives tries its work for `patienceSeconds` or until `signal` aborts, and then throws the last failure. */
export function startUpWait(log: Log, signal: AbortSignal, patienceSeconds = Infinity): StartUpWait {
  const warn = troubleLog(log);
  return async (work) => {
    const givesUpAt = performance.now() + 1000 * patienceSeconds;
    for (;;) {
      try {
        return await work();
      } catch (error) {
        if (!isWorthWaiting(error) || performance.now() > givesUpAt) throw error;
        warn(`${messageOf(error)}; the runner waits, and tries again`);
        await pause(RETRY_MS, signal);
        if (signal.aborted) throw error;
      }
    }
  };
}
