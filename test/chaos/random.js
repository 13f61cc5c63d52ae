import { createHash } from 'node:crypto';

/** The seed fixes which faults come, and with what delays. Where in a job they land depends on the machine too. */
export function seededRandom(seed) {
  let draws = 0;
  const uniform = () => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32LE() / 2 ** 32;
  return {
    uniform,
    between: (low, high) => low + (high - low) * uniform(),
    pick: (items) => items[Math.floor(items.length * uniform())],
    shuffled: (items) =>
      items
        .map((item) => ({ item, key: uniform() }))
        .sort((a, b) => a.key - b.key)
        .map(({ item }) => item),
  };
}
