import { describe, expect, it } from 'vitest';
import { parseJob } from '../../src/kinds/job.js';
import { latticeHmc } from '../../src/kinds/lattice/hmc.js';
import { sharesOf } from '../../src/lattice/hmc/shares.js';
import { expectSameNumbers, linksOf } from '../lattice/split-jobs.js';
import { jobsOnRanks } from '../support/ranks.js';
import { SLOW } from '../support/slow.js';

const TEN_FLAVOURS = {
  lattice: [4, 4, 4, 4],
  gauge: { beta: 5 },
  quarks: [{ flavours: 10, kappa: 0.12, hasenbusch: [{ shift: 0.5, timeScale: 1 }] }],
  integrator: { steps: 2, length: 0.2, inner: [{ steps: 1 }] },
  solver: { forceTolerance: 1e-12 },
  thermalization: 1,
  skipMetropolis: 1,
  trajectories: 1,
};

/** One group has no pair of the lighter quark, and the odd flavour is everyone's. */
const TWO_MASSES = {
  ...TEN_FLAVOURS,
  quarks: [
    { flavours: 2, kappa: 0.13 },
    { flavours: 3, kappa: 0.1, rational: { range: [0.1, 4] } },
  ],
  solver: { method: 'schwarz', schwarz: { overlap: 2, sweeps: 2 }, forceTolerance: 1e-12 },
};

const chain = (spec, more = {}) => ({ document: { kind: 'lattice.hmc', spec }, ...more });
const parsed = (ranks: number, spec) =>
  parseJob({ kind: 'lattice.hmc', ranks, spec: { ...TEN_FLAVOURS, ...spec } });

function expectSameSteps(actual, expected, first = 0): void {
  expect([actual.error, expected.error]).toEqual([undefined, undefined]);
  for (const name of ['deltaH', 'plaquette', 'polyakovRe'])
    expectSameNumbers(actual.series[name], expected.series[name].slice(first), 1e-8, name);
}

describe('flavour groups', () => {
  it('are dealt every pair once, and evenly', () => {
    const quarks = [
      { action: 'wilson', flavours: 7 },
      { action: 'staggered', flavours: 4 },
      { action: 'wilson', flavours: 4 },
    ];
    expect([0, 1].map((rank) => sharesOf(quarks, { rank, size: 2 }))).toEqual([
      [[0, 2], [], [1]],
      [[1], [], [0]],
    ]);
  });

  it.each([
    [6, { flavourGroups: 6 }, /spec\.flavourGroups: must be at most 5/],
    [2, { flavourGroups: 2, quarks: [] }, /spec\.flavourGroups: must be at most 1/],
    [4, { flavourGroups: 3 }, /ranks: .*3 flavour groups.* 1, 2, 3, 6, 12, 24 or 48$/],
  ])('are refused on %i ranks with %j', (ranks, spec, message) => {
    expect(() => parsed(ranks, spec)).toThrow(message);
  });

  it('change neither the ensemble nor the course of a chain', () => {
    const [one, five] = [parsed(1, {}).spec, parsed(5, { flavourGroups: 5 }).spec];
    expect(latticeHmc.chain.ensembleKey(five)).toEqual(latticeHmc.chain.ensembleKey(one));
    expect(latticeHmc.chain.course(five)).toEqual(latticeHmc.chain.course(one));
  });

  it('give the ΔH of one rank, with uneven shares, with domains and across a resumption', SLOW, async () => {
    const specs = [TEN_FLAVOURS, TWO_MASSES].map((spec) => ({ ...spec, flavourGroups: 2 }));
    const jobs = specs.map((spec) => chain(spec));
    const whole = await jobsOnRanks(1, jobs);
    const [stopped, ...byDomains] = await jobsOnRanks(4, [chain(specs[0], { stopAfter: 1 }), ...jobs]);
    const { checkpoint } = stopped;
    const [resumed, ...byGroups] = await jobsOnRanks(2, [chain(specs[0], { checkpoint }), ...jobs]);

    for (const outcomes of [byDomains, byGroups])
      outcomes.forEach((outcome, k) => expectSameSteps(outcome, whole[k]));
    expectSameSteps(resumed, whole[0], 1);
    expect(Math.abs(whole[0].series.deltaH[1])).toBeGreaterThan(1e-4);
    // Two exchanges for each of the 5 + 9 forces of a trajectory, and no halo.
    expect(byGroups[0].traffic.exchanges).toBe(2 * 2 * (5 + 9));
    // Each of these pairs is solved alone anyway.
    expect(byGroups[1].series.solverIterations).toEqual(whole[1].series.solverIterations);
  });

  it('lose no step to a stop in the middle of the next, and go on with the same bits', SLOW, async () => {
    const spec = { ...TEN_FLAVOURS, flavourGroups: 2 };
    // While they measure, the groups do not wait for each other.
    const stops = ['solve', 'measure'].map((phase) => chain(spec, { stopIn: { step: 2, phase } }));
    const [whole, between, ...within] = await jobsOnRanks(4, [
      chain(spec),
      chain(spec, { stopAfter: 1 }),
      ...stops,
    ]);
    for (const { error, checkpoint } of within) {
      expect(error.message).toBe('stopped');
      expect(linksOf(checkpoint).equals(linksOf(between.checkpoint))).toBe(true);
    }
    const [resumed] = await jobsOnRanks(4, [chain(spec, { checkpoint: within[1].checkpoint })]);
    expect(resumed.series.deltaH).toEqual(whole.series.deltaH.slice(1));
    expect(resumed.files).toEqual(whole.files);
  });

  it('of one rank each heed a stop at their next force', SLOW, async () => {
    const stopIn = { step: 1, phase: 'quark force' };
    const [{ error, traffic }] = await jobsOnRanks(2, [
      chain({ ...TEN_FLAVOURS, flavourGroups: 2 }, { stopIn }),
    ]);
    expect([error.message, traffic.exchanges]).toEqual(['stopped', 0]);
  });
});
