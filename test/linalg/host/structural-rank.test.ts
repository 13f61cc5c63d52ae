import fc from 'fast-check';
import { expect, it } from 'vitest';
import { structuralDefect } from '../../../src/linalg/host/structural-rank.js';
import { hostMatrix } from '../../support/sparse.js';

/** Tries every way to give each row a column of its own. */
function canMatch([row, ...rest]: number[][], taken: number[] = []): boolean {
  return !row || row.some((value, j) => value !== 0 && !taken.includes(j) && canMatch(rest, [...taken, j]));
}

it('finds a defect exactly where no permutation avoids the zeros, stored or not', () => {
  const row = fc.array(fc.constantFrom(0, 0, 1), { minLength: 7, maxLength: 7 });
  const verdicts = fc
    .sample(fc.array(row, { minLength: 7, maxLength: 7 }), { seed: 1, numRuns: 500 })
    .map((dense) => {
      const defect = structuralDefect(hostMatrix(dense.map((values) => values.entries())));
      expect(defect === undefined).toBe(canMatch(dense));
      return defect?.split(' ')[0];
    });
  expect(new Set(verdicts)).toEqual(new Set([undefined, 'row', 'column', 'some']));
});
