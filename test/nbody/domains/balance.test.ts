import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { balancedCuts, cutsFit } from '../../../src/nbody/domains/balance.js';

const binsOf = (rows: number[][]) => ({
  counts: Float64Array.from(rows, ([count]) => count),
  work: Float64Array.from(rows, ([count, each]) => count * each),
});
const sum = (values: Float64Array, from: number, below: number) =>
  values.subarray(from, below).reduce((a, b) => a + b, 0);

/** The least work of the busiest domain, by trying every cut. */
function plainOptimum(bins, from: number, domains: number, most: number): number {
  const end = bins.counts.length;
  if (domains === 0) return from === end ? 0 : Infinity;
  const choices = Array.from({ length: end - from + 1 }, (_, size) =>
    sum(bins.counts, from, from + size) > most
      ? Infinity
      : Math.max(sum(bins.work, from, from + size), plainOptimum(bins, from + size, domains - 1, most)),
  );
  return Math.min(...choices);
}

describe('the cuts between domains', () => {
  it('leave the busiest as little work as any that fit, or are refused', () => {
    const rows = fc.array(fc.tuple(fc.nat(9), fc.integer({ min: 1, max: 50 })), {
      minLength: 1,
      maxLength: 9,
    });
    const property = fc.property(rows, fc.integer({ min: 1, max: 4 }), fc.nat(40), (given, domains, most) => {
      const bins = binsOf(given);
      const best = plainOptimum(bins, 0, domains, most);
      if (best === Infinity)
        return void expect(() => balancedCuts(bins, domains, most)).toThrow('cannot be cut');
      const cuts = balancedCuts(bins, domains, most);
      expect(cutsFit(cuts, bins, domains, most)).toBe(true);
      expect(Math.max(...cuts.slice(1).map((end, domain) => sum(bins.work, cuts[domain], end)))).toBe(best);
    });
    fc.assert(property, { seed: 1 });
  });

  it.each([[[0, 3]], [[0, 1, 2]], [[1, 2, 3]], [[0, 0, 3]], [[0, 7, 3]]])('do not fit as %j', (cuts) => {
    const bins = binsOf([
      [2, 1],
      [2, 1],
      [2, 1],
    ]);
    expect(cutsFit([0, 1, 3], bins, 2, 4)).toBe(true);
    expect(cutsFit(cuts, bins, 2, 4)).toBe(false);
  });
});
