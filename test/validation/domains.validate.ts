/** The splits that need too many ranks, or too many kernels, for the tests. */
import { describe, it } from 'vitest';
import { volumeOf } from '../../src/lattice/extents.js';
import { chain, CHAINS, expectSameFields, expectSameOnRanks } from '../lattice/split-jobs.js';

describe('a split lattice', () => {
  it.each([
    ['hmc', [4, 4, 4, 4], [2, 2, 2, 2]],
    ['rectangles', [4, 4, 4, 4], [2, 2, 2, 2]],
    ['hmc', [4, 6, 6, 4], [1, 3, 3, 1]],
    ['open', [6, 4, 4, 6], [3, 1, 1, 3]],
    // The heatbath's runs of labels along x straddle these domains.
    ['rectangles', [18, 4, 4, 4], [3, 1, 1, 1]],
    // The slices 0 to T can be split only where T is odd.
    ['schrodinger', [4, 4, 4, 5], [1, 1, 2, 3]],
  ])('takes the steps of one rank: %s on %j in %j', (name, lattice, domains) =>
    expectSameOnRanks(volumeOf(domains), [chain({ ...CHAINS[name], lattice, domains })]),
  );

  it.each([
    { lattice: [4, 4, 4, 4], domains: [2, 2, 2, 2] },
    { lattice: [6, 4, 4, 6], domains: [3, 1, 1, 3] },
  ])('has the stout force and the Coulomb gauge of one rank: $lattice in $domains', (split) =>
    expectSameFields(volumeOf(split.domains), split),
  );
});
