import { setTimeout as sleep } from 'node:timers/promises';

/** An abort throws the signal's reason. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
}
