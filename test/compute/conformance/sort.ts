import { expect, it } from 'vitest';
import { sortByKey } from '../../../src/compute/sort.js';
import { seededUniforms } from './tabulate.js';

export function sortTests(device) {
  it.each([
    [0, 8],
    [2, 1],
    [129, 0],
    [1000, 32],
    [4097, 3],
    [70_001, 17],
  ])('sorts %i pairs by %i bits, keeping equal keys in order', async (length, bits) => {
    const uniform = seededUniforms(length + 1);
    const given = Uint32Array.from({ length }, () => 2 ** 32 * uniform());
    const places = Uint32Array.from(given.keys());
    const order = [...places].sort((a, b) => (given[a] % 2 ** bits) - (given[b] % 2 ** bits));

    const keys = device.array('u32', length).write(given);
    const values = device.array('u32', length).write(places);
    sortByKey(keys, values, bits);
    expect((await values.read()).findIndex((value, item) => value !== order[item])).toBe(-1);
    expect((await keys.read()).findIndex((key, item) => key !== given[order[item]])).toBe(-1);
  });
}
