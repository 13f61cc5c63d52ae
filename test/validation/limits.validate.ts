/** The largest inputs, each with the longest time for which it kept its process from other work. */
import { it } from 'vitest';
import { expectOutcome } from '../parsers/harness.js';
import { QUICK, SLOW } from '../parsers/oversized.js';

/** In CPU time, which other programs on the machine do not lengthen. Making the input counts too. */
async function longestStretchMs(work: () => Promise<void>): Promise<number> {
  let [longest, start] = [0, process.cpuUsage()];
  const note = () => {
    longest = Math.max(longest, process.cpuUsage(start).user / 1000);
    start = process.cpuUsage();
  };
  const timer = setInterval(note, 1);
  await work().finally(() => clearInterval(timer));
  note();
  return longest;
}

it.each([...QUICK, ...SLOW])('copes with %s', async (name, read, refusal) => {
  const stretch = await longestStretchMs(() => expectOutcome(read, refusal));
  console.log(`${name}: ${stretch.toFixed(0)} ms without a pause`);
});
