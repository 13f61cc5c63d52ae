import { setTimeout as sleep } from 'node:timers/promises';

/** A limit against hangs, not a speed test: a first run also compiles its kernels. */
const PATIENCE_MS = 300_000;
const POLL_MS = 50;

/** Gives the first value of `look` that is true. */
export async function until(what, look) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    const found = await look();
    if (found) return found;
    if (performance.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await sleep(POLL_MS);
  }
}
