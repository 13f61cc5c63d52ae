import { describe, expect, it } from 'vitest';
import { jobsOnRanks } from '../support/ranks.js';
import { SLOW } from '../support/slow.js';
import { dynamicalChain, expectSameSeries } from './ranks/chains.js';
import { expectAgreement } from './ranks/tasks.js';

// Each split compiles the kernels again, so test/validation/quark-domains.validate.ts has the others.
describe('quarks on ranks', SLOW, () => {
  // With two domains along a direction, the rank ahead is also the rank behind, so time has four.
  const split = { lattice: [4, 4, 4, 8], domains: [1, 1, 1, 4] };

  it('take the steps of one rank on 4, and resume from there on 2', { timeout: 600_000 }, async () => {
    const jobs = ['wilson', 'clover', 'stout'].map((quark) => dynamicalChain(quark, split));
    const whole = await jobsOnRanks(1, jobs);
    const stopping = jobs.map((job) => ({ ...job, stopAfter: 2 }));
    const onFour = await jobsOnRanks(4, stopping);
    const resuming = jobs.map((job, k) => ({ ...job, checkpoint: onFour[k].checkpoint }));
    const onTwo = await jobsOnRanks(2, resuming);

    whole.forEach((expected, k) => {
      expect([expected.error, onFour[k].error.message, onTwo[k].error]).toEqual([
        undefined,
        'stopped',
        undefined,
      ]);
      expect(onFour[k].series.deltaH).toHaveLength(2);
      expectSameSeries([onFour[k].series, onTwo[k].series], expected.series);
      expect(onTwo[k].timings.map(({ phase }) => phase)).toContain('waiting');
    });
  });

  it('name the first flawed site of the whole lattice, and count those of all ranks', async () => {
    await expectAgreement(split, ['roughField']);
  });

  it('have operators that give the bits of one rank, where domains meet at corners', async () => {
    await expectAgreement({ ...split, domains: [2, 1, 1, 2] }, ['wilsonOperator', 'staggeredOperator']);
  });
});
