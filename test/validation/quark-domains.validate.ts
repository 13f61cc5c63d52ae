/** Every part of the quarks' code on the splits that the tests have no time to compile. */
import { it } from 'vitest';
import { expectAgreement, TASKS } from '../lattice/ranks/tasks.js';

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
