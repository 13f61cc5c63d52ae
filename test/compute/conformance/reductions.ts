import { expect, it } from 'vitest';
import { reads, reals } from '../../../src/compute/kernel.js';
import { reduction } from '../../../src/compute/reduce.js';
import { roundoff } from '../../support/devices.js';
import { seededUniforms } from './tabulate.js';

export const moments = reduction({
  name: 'moments',
  terms: 2,
  parameters: { x: reads(reals()) },
  // A large declared cost makes cpu use its threads.
  cost: () => ({ flops: 1000, bytes: 4 }),
  body: (item, { x }) => [x.at(item).like(1), x.at(item)],
});

export function reductionTests(device) {
  it.each([0, 1, 127, 513, 70_001, 600_011])('sums %i single numbers in double, each once', async (count) => {
    const values = Float32Array.from({ length: count }, (_, k) => 1 + (k % 4099) / 4096);
    const x = device.array('f32', count).write(values);
    expect(await moments.total(device, count, { x })).toEqual([count, values.reduce((a, b) => a + b, 0)]);
  });

  it('gives the same bits on every run, close to the exact sum', async () => {
    const values = Array.from({ length: 100_000 }, seededUniforms(3));
    const x = device.array('f64', values.length).write(values);
    const sums = new Set();
    for (let run = 0; run < 5; run++) sums.add((await moments.total(device, values.length, { x }))[1]);
    const exact = Number(values.reduce((sum, value) => sum + BigInt(value * 2 ** 53), 0n)) / 2 ** 53;
    expect(sums.size).toBe(1);
    expect(Math.abs([...sums][0] / exact - 1)).toBeLessThan(4 * roundoff(device, 'double'));
  });
}
