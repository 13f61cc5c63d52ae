import { describe, expect, it } from 'vitest';
import { fieldOf } from '../../../src/compute/field.js';
import { WITH_OWN_STEP, WITHIN_ONE } from '../../../src/compute/fixed-point.js';
import { kernel, reads, reals, writes } from '../../../src/compute/kernel.js';
import { free, seededUniforms } from './tabulate.js';

const upTo = (count: number) => Array.from({ length: count }, (_, k) => k);

/** The items after they have been stored in 16 bits and read again. One more, which was never stored, comes last. */
function throughHalf(device, packing, items: number[][]): Promise<number[][]> {
  const size = items[0].length;
  const format = fieldOf({ reals: size, fromReals: (x) => x, toReals: (x) => x, packing });
  const pack = kernel({
    name: 'pack',
    parameters: { plain: reads(reals()), field: writes(format) },
    cost: free,
    body: (item, { plain, field }) =>
      field.set(
        item,
        upTo(size).map((k) => plain.at(item.mul(size).add(k))),
      ),
  });
  const unpack = kernel({
    name: 'unpack',
    parameters: { plain: writes(reals()), field: reads(format) },
    cost: free,
    body: (item, { plain, field }) => field.at(item).forEach((x, k) => plain.set(item.mul(size).add(k), x)),
  });
  return device.scope(async () => {
    const count = items.length + 1;
    const plain = device.array('f32', count * size).write(items.flat());
    const field = format.allocate(device, 'half', count);
    device.launch(pack, items.length, { plain, field });
    device.launch(unpack, count, { plain, field });
    const values = [...(await plain.read())];
    return upTo(count).map((item) => values.slice(item * size, (item + 1) * size));
  });
}

const largest = (values: number[]) => Math.max(...values.map(Math.abs));

export function fixedPointTests(device): void {
  // Where a driver does not fuse its multiply-add, reading rounds once more, by up to a step.
  const slack = device.info.backend === 'webgpu' ? 1.01 : 0.01;

  describe('fields in 16 bits', () => {
    it('keep each item to a step of its own, whatever its size, and keep zeros', async () => {
      const uniform = seededUniforms(7);
      const items = upTo(70).map((k) => upTo(24).map(() => Math.fround((uniform() - 0.5) * 6 ** (k - 32))));
      const found = await throughHalf(device, WITH_OWN_STEP, [...items, Array(24).fill(0)]);

      const errors = items.map((item, k) => {
        const step = ((17 / 16) * largest(item)) / 32766;
        return item.map((value, j) => (found[k][j] - value) / step);
      });
      expect(largest(errors.flatMap((item) => item.slice(0, 12)))).toBeLessThan(1 + slack);
      expect(largest(errors.flatMap((item) => item.slice(12)))).toBeLessThan(0.5 + slack);
      const bias = errors.flat().reduce((sum, error) => sum + error) / errors.flat().length;
      expect(Math.abs(bias)).toBeLessThan(0.05);
      expect(largest(found.slice(-2).flat())).toBe(0);
    });

    it('keep entries within one to a fixed step, and clip others', async () => {
      const item = [0, 1, -1, 3, -3, 0.1, -0.7, 1e-3, 0.99999, -0.25, 1 / 3, 2e-5];
      const [found] = await throughHalf(device, WITHIN_ONE, [item]);
      const errors = item.map((value, k) => found[k] - Math.max(-1, Math.min(1, value)));
      expect(largest(errors)).toBeLessThan((0.5 + slack) / 32766);
    });

    it('are refused by a format that cannot read them', async () => {
      await expect(throughHalf(device, undefined, [[1, 2]])).rejects.toThrow(/16 bits that it cannot read/);
    });
  });
}
