import { expect, it } from 'vitest';
import { scanToTotal } from '../../../src/compute/scan.js';
import { seededUniforms } from './tabulate.js';

export function scanTests(device) {
  it.each([1, 2, 129, 4097, 70_001, 1_100_003])('scans %i counts', async (length) => {
    const uniform = seededUniforms(length);
    const given = Uint32Array.from({ length }, () => 9 * uniform());
    const expected = new Uint32Array(length);
    for (let item = 1; item < length; item++) expected[item] = expected[item - 1] + given[item - 1];

    const counts = device.array('u32', length).write(given);
    expect(await scanToTotal(counts)).toBe(expected.at(-1));
    expect((await counts.read()).findIndex((sum, item) => sum !== expected[item])).toBe(-1);
  });
}
