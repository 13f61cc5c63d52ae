import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { InputError } from '../../../src/io/input-error.js';
import type { HmcSpec } from '../../../src/kinds/lattice/hmc-spec.js';
import { rulingOn } from '../../../src/platform/campaigns/judging.js';
import { parseCampaign } from '../../../src/platform/campaigns/parse.js';
import { packagePath } from '../../../src/platform/package-root.js';
import { quenchedJob } from '../../support/command.js';

const job = quenchedJob();
const specsOf = async (fields) =>
  (await parseCampaign({ job, ...fields })).points.map((point) => point.job.spec as HmcSpec);

async function problemsOf(fields) {
  try {
    await parseCampaign({ job, ...fields });
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
  return [];
}

describe('a sweep', () => {
  it('is a product with the list of points, and its last path varies fastest', async () => {
    const points = [{ start: 'cold' }, { start: 'hot' }];
    const specs = await specsOf({ points, sweep: { 'gauge.beta': [5, 6], trajectories: [1, 2] } });
    expect(specs.map(({ start, gauge, trajectories }) => `${start} ${gauge.beta} ${trajectories}`)).toEqual(
      ['cold', 'hot'].flatMap((start) => ['5 1', '5 2', '6 1', '6 2'].map((rest) => `${start} ${rest}`)),
    );
    expect(job).toEqual(quenchedJob());
  });

  it('may be absent, or supply what the job leaves out', async () => {
    expect(await specsOf({})).toHaveLength(1);
    const sweep = { lattice: [[2, 2, 2, 2]], 'gauge.beta': [5] };
    expect(await specsOf({ job: { kind: 'lattice.hmc' }, sweep })).toMatchObject([{ gauge: { beta: 5 } }]);
  });

  it('sets items of lists, whole objects, and a field inside a swept object', async () => {
    const sweep = {
      'quarks.0.kappa': [0.1],
      quarks: [[{ action: 'wilson', flavours: 4 }]],
      'lattice.3': [8],
    };
    expect(await specsOf({ sweep })).toMatchObject([
      { lattice: [4, 4, 4, 8], quarks: [{ flavours: 4, kappa: 0.1 }] },
    ]);
  });

  it('reaches fields that only have a default, even inside a list', async () => {
    const withQuarks = quenchedJob({ quarks: [{ action: 'wilson', kappa: 0.1 }] });
    const sweep = { 'integrator.inner.0.steps': [7], 'solver.tolerance': [1e-10] };
    expect(await specsOf({ job: withQuarks, sweep })).toMatchObject([
      { integrator: { inner: [{ steps: 7 }] }, solver: { tolerance: 1e-10 } },
    ]);
  });

  it("fills in each point's own defaults", async () => {
    const specs = await specsOf({
      job: quenchedJob({ integrator: {} }),
      sweep: { 'integrator.length': [1, 2] },
    });
    expect(specs.map(({ integrator }) => integrator.steps)).toEqual([10, 20]);
  });
});

describe('bad input', () => {
  it.each([
    ['gauge.bta', 'did you mean "beta"'],
    ['nothing.here', 'spec.nothing is not a known key'],
    ['quarks.0.kappa', 'spec.quarks is a list, which is empty'],
    ['lattice.4', 'whose items are 0 to 3'],
    ['lattice.length', 'whose items are 0 to 3'],
    ['gauge.beta.x', 'spec.gauge.beta has no fields'],
    ['gauge..beta', 'is not a path'],
    ['', 'is not a path'],
    ['__proto__.polluted', 'is not a known key'],
    ['gauge.constructor.prototype.polluted', 'is not a known key'],
    ['__proto__', 'is not a known key'],
  ])('names the path "%s"', async (path, cause) => {
    expect(await problemsOf({ sweep: { [path]: [2] } })).toEqual([
      { field: `sweep.${path}`, message: expect.stringContaining(cause) },
    ]);
    expect('polluted' in {}).toBe(false);
  });

  it.each([
    [{ sweep: { 'gauge.beta': [5, -1] } }, 'sweep.gauge.beta', 'not -1 (at the point gauge.beta=-1)'],
    [{ points: [{}, { 'gauge.beta': null }] }, 'points.1.gauge.beta', 'must be a number, not null'],
    [
      { job: quenchedJob({ skipMetropolis: 2 }), sweep: { thermalization: [2, 1] } },
      'job.spec.skipMetropolis',
      'at the point thermalization=1',
    ],
    [{ sweep: { 'gauge.beta': [] } }, 'sweep.gauge.beta', 'at least 1 item'],
    [{ sweep: { 'gauge.beta': [5, 5] } }, 'sweep', 'comes twice'],
    [{ points: [{}, { start: 'hot' }] }, 'points.1', 'gives the same job'],
    [{ points: [{ start: 'hot' }], sweep: { start: ['cold'] } }, 'points.0.start', 'also a path of `sweep`'],
    [{ replica: 2 }, 'replica', 'did you mean "replicas"'],
    [{ until: { observable: 'plaquette' } }, 'until', 'needs `error` or `relativeError`'],
    [{ until: { observable: 'pion.1', error: 1 } }, 'until.observable', 'polyakovAbs'],
    [
      {
        job: { kind: 'nbody.evolve', spec: { particles: { plummer: { count: 64 } }, timeStep: 1, steps: 1 } },
        until: { observable: 'totalEnergy', error: 1 },
      },
      'until',
      'needs a Markov chain',
    ],
  ])('refuses %j', async (fields, field, cause) => {
    expect(await problemsOf(fields)).toEqual([{ field, message: expect.stringContaining(cause) }]);
  });

  it('refuses a sweep that is too large before it expands it', async () => {
    const values = Array.from({ length: 1000 }, (_, index) => index);
    expect(await problemsOf({ sweep: { a: values, b: values, c: values, d: values }, replicas: 2 })).toEqual([
      { field: 'sweep', message: expect.stringMatching(/2000000000000 jobs.*at most 10000/) },
    ]);
  });
});

it("takes the campaign's seed, or else the job's, or else draws one", async () => {
  expect((await parseCampaign({ job, seed: 0 })).seed).toBe(0);
  expect((await parseCampaign({ job })).seed).toBe(job.seed);
  const unseeded = { job: { ...job, seed: undefined } };
  expect((await parseCampaign(unseeded)).seed).not.toBe((await parseCampaign(unseeded)).seed);
});

it('lets short chains catch up first, and none pass the budget', () => {
  const goal = { observable: 'plaquette', error: 1, maxTrajectories: 1000 };
  const ruling = (lengths: number[]) => rulingOn({ reached: false, factor: 1.5, reason: '' }, lengths, goal);
  expect(ruling([700, 100])).toEqual({ trajectories: 600 });
  expect(ruling([1000, 900])).toEqual({ trajectories: 1000 });
  expect(ruling([1000, 1000])).toMatchObject({ outcome: 'budget' });
  expect(ruling([])).toMatchObject({ outcome: 'abandoned' });
});

it.each(readdirSync(packagePath('examples/campaigns')))('accepts examples/campaigns/%s', async (file) => {
  const document = parse(readFileSync(packagePath(`examples/campaigns/${file}`), 'utf8'));
  expect((await parseCampaign(document)).tags).toContain('example');
});
