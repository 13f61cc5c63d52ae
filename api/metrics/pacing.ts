/** Work that takes a bounded share of the time, however often it is asked for and however slow it grows. */

const SHARE = 0.01;
const LONGEST_REST_MS = 300_000;

/** Does `work`, unless it was done too recently for what it cost. What failed is tried again at the next call. */
export function paced(work: () => Promise<void>, now = () => performance.now()): () => Promise<void> {
  let dueAt = -Infinity;
  return async () => {
    const began = now();
    if (began < dueAt) return;
    await work();
    dueAt = began + Math.min((now() - began) / SHARE, LONGEST_REST_MS);
  };
}
