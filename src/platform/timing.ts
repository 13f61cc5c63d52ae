import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../io/input-error.js';

/** Waits for `ms`, or until `signal` aborts. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => undefined);
}

/** Gives up on `work` after `ms`. The work itself goes on. */
export async function within<T>(ms: number, what: string, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`${what} did not answer within ${ms / 1000} s`)), ms);
  });
  try {
    return await Promise.race([work, deadline]);
  } finally {
    clearTimeout(timer);
  }
}

export interface Routine {
  /** Resolves once the round in progress has ended. */
  stop(): Promise<void>;
}

/** Does `work` after every pause of `ms`. A round that fails does not stop the next. */
export function every(ms: number, work: () => Promise<void>, onError: (error: unknown) => void): Routine {
  const stopping = new AbortController();
  async function loop(): Promise<void> {
    await pause(ms, stopping.signal);
    while (!stopping.signal.aborted) {
      await work().catch(onError);
      await pause(ms, stopping.signal);
    }
  }
  const stopped = loop();
  return {
    stop() {
      stopping.abort();
      return stopped;
    },
  };
}

export function secondsFromEnvironment(name: string, byDefault: number): number {
  const setting = process.env[name];
  if (!setting) return byDefault;
  const seconds = Number(setting);
  if (seconds >= 0.1 && seconds <= 86_400) return seconds;
  throw new InputError(`${name} must be a number from 0.1 to 86400`);
}
