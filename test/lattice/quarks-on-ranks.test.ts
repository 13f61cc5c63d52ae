import { describe, expect, it } from 'vitest';
import { jobsOnRanks } from '../support/ranks.js';
import { SLOW } from '../support/slow.js';
import { dynamicalChain, expectSameSeries } from './ranks/chains.js';
import { expectAgreement } from './ranks/tasks.js';

// Each split compiles the kernels again, so test/validation/quark-domains.validate.ts has the others.
describe('quarks on ranks', SLOW, () => {
  // With two domains along a direction, the rank ahead is also the rank behind, so time has four.
  const split = { lattice: [4, 4, 4, 8], domains: [1, 1, 1, 4] };

  it.each(['wilson', 'clover', 'stout'])(
    'of the %s kind take the steps of one rank on 4, and resume from there on 2',
    async (quark) => {
      const job = dynamicalChain(quark, split);
      const [whole] = await jobsOnRanks(1, [job]);
      const [onFour, stopped] = await jobsOnRanks(4, [job, { ...job, stopAfter: 2 }]);
      const [onTwo] = await jobsOnRanks(2, [{ ...job, checkpoint: stopped.checkpoint }]);

      expect(onFour.series.deltaH).toHaveLength(3);
      expectSameSeries(onFour, whole);
      expect(onTwo.series.deltaH).toHaveLength(1);
      expectSameSeries(onTwo, whole);
      expect(onFour.timings.map(({ phase }) => phase)).toContain('waiting');
    },
  );

  it('have operators that give the bits of one rank, where domains meet at corners', async () => {
    await expectAgreement({ ...split, domains: [2, 1, 1, 2] }, ['wilsonOperator', 'staggeredOperator']);
  });
});
