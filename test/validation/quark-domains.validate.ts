/** Every part of the quarks' code on the splits that the tests have no time to compile. */
import { expect, it } from 'vitest';
import { dynamicalChain } from '../lattice/ranks/chains.js';
import { expectAgreement, TASKS } from '../lattice/ranks/tasks.js';
import { linksOf } from '../lattice/split-jobs.js';
import { jobsOnRanks } from '../support/ranks.js';

const PERIODIC = Object.keys(TASKS).filter((name) => name !== 'pcac');
const WITH_BOUNDARIES = ['cloverOperator', 'cloverSea', 'wilsonCondensate'];

it.each([
  ['all four directions', [4, 4, 4, 4], [2, 2, 2, 2], 'periodic', PERIODIC],
  ['three along x', [12, 4, 4, 4], [3, 1, 1, 1], 'periodic', PERIODIC],
  ['open time', [4, 4, 4, 6], [1, 1, 1, 3], 'open', WITH_BOUNDARIES],
  ['an odd number of slices', [4, 6, 4, 4], [1, 3, 1, 1], 'schrodinger', [...WITH_BOUNDARIES, 'pcac']],
  ['the time of the Schrödinger functional', [4, 4, 4, 5], [1, 1, 1, 3], 'schrodinger', ['pcac']],
])('quarks agree with one rank on a split of %s', async (_, lattice, domains, boundary, tasks) => {
  const deviations = await expectAgreement({ lattice, domains, boundary }, tasks);
  for (const [task, results] of Object.entries(deviations))
    console.log(task, Math.max(...Object.values<number>(results)));
});

it.each(['wilson', 'clover', 'stout'])(
  'a %s chain on ranks repeats its bits across a checkpoint',
  async (quark) => {
    const job = dynamicalChain(quark, { lattice: [4, 4, 4, 8], domains: [1, 1, 1, 4] });
    const [unbroken, { checkpoint }] = await jobsOnRanks(4, [job, { ...job, stopAfter: 2 }]);
    const [resumed] = await jobsOnRanks(4, [{ ...job, checkpoint }]);
    expect(resumed.series.deltaH).toEqual(unbroken.series.deltaH.slice(2));
    expect(linksOf(resumed.checkpoint).equals(linksOf(unbroken.checkpoint)), 'equal links').toBe(true);
  },
);
