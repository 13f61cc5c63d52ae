/** The largest inputs, each with the longest time for which it kept its process from other work. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'vitest';
import { expectOutcome } from '../parsers/harness.js';
import { QUICK, SLOW } from '../parsers/oversized.js';
import { readParticles } from '../support/particle-files.js';
import { hasPythonModules, python } from '../support/peers.js';
import { scratchFolder } from '../support/scratch.js';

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

it.skipIf(!hasPythonModules('h5py'))(
  'gives up on an HDF5 file that sends the library into a loop',
  async () => {
    const path = join(scratchFolder(), 'loop.hdf5');
    const script = `
import h5py, sys
with h5py.File(sys.argv[1], 'w') as file:
    file.create_group('Header').attrs['Code'] = 'SWIFT'
print('null')`;
    python(script, path);
    // The heap that holds the text now starts with a free block of no size, which the library never gets past.
    const bytes = readFileSync(path);
    const heap = bytes.indexOf('GCOL');
    await expectOutcome(
      () => readParticles(bytes.fill(0, heap + 16, heap + 32)),
      'it had not finished after 3 s',
    );
  },
);
