import { expect, it } from 'vitest';
import { onRanks } from '../support/ranks.js';
import { SLOW } from '../support/slow.js';
import { EVERYTHING } from './wilson-checks.js';

it('gives the same iterations with the same blocks on four ranks as on one', SLOW, async () => {
  const { split, whole } = await onRanks(4, new URL('schwarz-ranks.js', import.meta.url), {
    lattice: [4, 4, 4, 4],
    boundary: 'periodic',
    domains: [2, 1, 1, 2],
    quark: EVERYTHING,
    schwarz: { block: [2, 4, 4, 2], overlap: 2, sweeps: 2, restart: 3 },
  });
  expect([split.exchanges, split.sums]).toEqual([1, 0]);
  expect(split.preconditioned).toBeCloseTo(whole.preconditioned, 10);
  expect([split.stop, split.iterations]).toEqual(['converged', whole.iterations]);
  expect(split.solution).toBeCloseTo(whole.solution, 8);
});
