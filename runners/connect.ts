/** A runner may start before the database or Redis does, or while either restarts. */
import { messageOf } from '../src/io/message-of.js';
import { type Log, troubleLog } from '../src/platform/log.js';
import { openPlatform, type Platform, type PlatformOptions } from '../src/platform/platform.js';
import { pause } from '../src/platform/timing.js';

const RETRY_MS = 1000;

/** Of the network, and PostgreSQL's classes for connections, lacking resources and shutdowns. */
const PASSING_CODE = /^(ECONN|ETIMEDOUT|EHOST|ENET|EPIPE|EAI_AGAIN|ENOTFOUND|ENOENT|08|53300|57P0)/;
const PASSING_MESSAGE = /connection terminated|timeout|did not answer|ECONN|LOADING/i;

/** A wrong password or a missing database does not pass, and is reported at once. */
function mayPass(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code = '' } = error as NodeJS.ErrnoException;
  return PASSING_CODE.test(code) || PASSING_MESSAGE.test(error.message) || mayPass(error.cause);
}

/** Tries for `patienceSeconds` or until `signal` aborts, and then throws the last failure. */
export async function connect(
  options: PlatformOptions & { log: Log },
  signal: AbortSignal,
  patienceSeconds = Infinity,
): Promise<Platform> {
  const warn = troubleLog(options.log);
  const givesUpAt = performance.now() + 1000 * patienceSeconds;
  for (;;) {
    try {
      return await openPlatform(options);
    } catch (error) {
      if (!mayPass(error) || performance.now() > givesUpAt) throw error;
      warn(`${messageOf(error)}; the runner waits, and tries again`);
      await pause(RETRY_MS, signal);
      if (signal.aborted) throw error;
    }
  }
}
