/** That the benchmarks run and report. No time is judged here. */
import { expect, test } from 'vitest';
import { workspace } from '../support/command.js';
import { SLOW } from '../support/slow.js';

test('bench lists its names, and refuses another with that list', async () => {
  const { ergodic } = workspace();
  const names = (await ergodic(['bench', '--list'])).stdout.trim().split('\n');
  expect(names).toEqual(expect.arrayContaining(['hop', 'amg', 'flow', 'tree']));
  expect(await ergodic(['bench', 'hopp'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(names.join(', ')),
  });
});

test('bench announces a benchmark, and sets its figures beside the faster copy', SLOW, async () => {
  const outcome = await workspace().ergodic([
    'bench',
    'staggered',
    '--extent',
    '4',
    '--device',
    'cpu',
    '--json',
  ]);
  expect(outcome.stderr).toContain('Measuring staggered…');
  const [byDriver, byKernel, ...figures] = outcome.json().figures;
  const copy = Math.max(byDriver.gigabytesPerSecond, byKernel.gigabytesPerSecond);
  expect(figures).toHaveLength(2);
  for (const { gigabytesPerSecond, share } of figures) {
    expect(share).toEqual({ value: gigabytesPerSecond / copy, of: 'copy' });
  }
});
