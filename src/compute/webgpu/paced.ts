/**
 * While a promise of Dawn's is pending, its binding polls at every turn of the event loop, and makes a native function
 * each time. Collecting those by the hundred thousand stalls the process, so the turns of a long wait are spaced out.
 */

/** The pause is this share of the wait so far, which is the most that it can add. It spins, as sleeps are too coarse. */
const PAUSE_SHARE = 1 / 64;
const LONGEST_PAUSE_MS = 0.25;

export async function paced<T>(completion: Promise<T>): Promise<T> {
  const began = performance.now();
  function pause(): void {
    const now = performance.now();
    const until = now + Math.min((now - began) * PAUSE_SHARE, LONGEST_PAUSE_MS);
    while (performance.now() < until);
    next = setImmediate(pause);
  }

  let next = setImmediate(pause);
  try {
    return await completion;
  } finally {
    clearImmediate(next);
  }
}
