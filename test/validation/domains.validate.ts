/** The splits that need too many ranks, or too many kernels, for the tests. */
import { describe, it } from 'vitest';
import { chain, CHAINS, expectSameFields, expectSameOnRanks } from '../lattice/split-jobs.js';

describe.each([
  { ranks: 16, lattice: [4, 4, 4, 4], domains: [2, 2, 2, 2] },
  { ranks: 9, lattice: [6, 4, 4, 6], domains: [3, 1, 1, 3] },
  { ranks: 3, lattice: [18, 4, 4, 4], domains: [3, 1, 1, 1] },
  { ranks: 9, lattice: [4, 6, 6, 4], domains: [1, 3, 3, 1] },
])('$lattice in $domains domains', ({ ranks, lattice, domains }) => {
  it.each(Object.keys(CHAINS))('takes the steps of one rank: %s', async (name) => {
    // The slices 0 to T can be split only where T is odd.
    const longer = name === 'schrodinger' && domains[3] > 1 ? lattice.with(3, 4 * domains[3] - 1) : lattice;
    await expectSameOnRanks(ranks, [chain({ ...CHAINS[name], lattice: longer, domains })]);
  });

  it('has the stout force and the Coulomb gauge of one rank', () =>
    expectSameFields(ranks, { lattice, domains }));
});
