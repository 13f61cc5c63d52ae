/** A turbulent job: its spec, its warnings, its checkpoint and its memory. */
import { describe, expect, it } from 'vitest';
import { memoryOf, openInputs, parseJob } from '../../src/kinds/job.js';
import { onNativeBackends } from '../support/devices.js';
import { box, lastVtu, remarksOf, runFlow } from '../support/flows.js';
import { runStepByStep } from '../support/jobs.js';
import { peakBytesOf } from '../support/memory.js';
import { channelOfDns, flatPlate, periodicChannel } from '../support/turbulent-flows.js';

const job = (spec) => ({ kind: 'cfd.flow', spec });

describe('the spec of a turbulent flow', () => {
  const plate = flatPlate([4, 4], [0.1, 0.1]);
  const withInlet = (turbulence) => ({
    boundaries: plate.boundaries.with(0, { ...plate.boundaries[0], turbulence }),
  });

  it.each([
    [{}, { walls: 'functions', intensity: 0.05, viscosityRatio: 10 }],
    [{ length: 0.1 }, { walls: 'functions', intensity: 0.05, length: 0.1 }],
  ])('gets defaults that parse to themselves, from %j', (given, completed) => {
    const parsed = parseJob(job({ ...plate, turbulence: { model: 'sst', ...given } }));
    expect(parsed.spec.turbulence).toEqual({ model: 'sst', ...completed });
    expect(parseJob(parsed)).toEqual(parsed);
  });

  it.each([
    [{ turbulence: { model: 'k-epsilon' } }, 'spec.turbulence.model'],
    [{ turbulence: { model: 'sst', intensity: 5 } }, 'spec.turbulence.intensity'],
    [{ turbulence: { model: 'sst', length: 1, viscosityRatio: 1 } }, 'give one of them'],
    [withInlet({ intensity: 0.1 }), 'spec.boundaries.0.turbulence: needs spec.turbulence'],
    [
      { turbulence: { model: 'sst' }, boundaries: [{ group: 'ymin', turbulence: {} }] },
      'is only for the types',
    ],
  ])('refuses %j', (change, message) => {
    expect(() => parseJob(job({ ...plate, ...change }))).toThrow(message);
  });
});

await onNativeBackends('a turbulent job', (device) => {
  it.each([
    [
      'resolved',
      10,
      1e-4,
      /y\+ .* is 1\d[.\d]* on average .* above 2 on 100% of the walls. .*resolved walls.* about 1\d times thinner/,
    ],
    ['functions', 10, 1e-4, /between 2 and 30 on 100% of the walls. That is the buffer layer/],
    ['functions', 50, 2e-6, /above 300 on 100% of the walls/],
  ])(
    'says in plain words that its y⁺ does not suit %s walls: case %#',
    async (walls, yPlus, viscosity, message) => {
      const spec = channelOfDns([4, 16], yPlus, { model: 'spalart-allmaras', walls });
      const { sink } = await runFlow(device, { ...spec, fluid: { viscosity }, solver: { tolerance: 1e-3 } });
      expect(remarksOf(sink)).toEqual([expect.stringMatching(message)]);
    },
  );

  it('says so too when it fails to converge', async () => {
    const spec = {
      ...channelOfDns([4, 16], 10, { model: 'spalart-allmaras' }),
      solver: { maxIterations: 3 },
    };
    await expect(runFlow(device, spec)).rejects.toThrow(
      /did not converge.* for nuTilde.*Also, y\+ .*buffer layer/,
    );
  });

  it('says how much of an inlet’s flow its nodes on the walls take away', async () => {
    const boundaries = [
      { group: 'xmin', velocity: [2, 0] },
      { group: 'xmax', type: 'outlet' },
    ];
    const spec = {
      mesh: box([4, 10]),
      fluid: { viscosity: 2e-4 },
      turbulence: { model: 'spalart-allmaras', walls: 'resolved' },
      boundaries,
    };
    const { sink } = await runFlow(device, spec);
    expect(remarksOf(sink)[0]).toMatch(
      /spec.boundaries.0 carries a volume of 1.80 .* would give 2.00.* by 11.1%/,
    );
  });

  it('warns of a lid that is not marked as a wall', async () => {
    const spec = periodicChannel([4, 8], 0.2, {
      fluid: { viscosity: 0.1 },
      turbulence: { model: 'spalart-allmaras' },
    });
    spec.boundaries.push({ group: 'ymax', velocity: [1, 0] });
    const { sink } = await runFlow(device, spec);
    expect(remarksOf(sink)).toEqual([expect.stringMatching(/spec.boundaries.1 .* give it the type "wall"/)]);
  });

  it.each([
    ['steady', { solver: { tolerance: 3e-3 } }],
    ['in time', { time: { step: 1, end: 4 } }],
  ])('repeats bit for bit when it is restored after every step: %s', async (_, rest) => {
    const spec = { ...channelOfDns([3, 10], 60, { model: 'sst' }), ...rest };
    const [whole, pieced] = [await runFlow(device, spec), await runStepByStep(device, job(spec))];
    expect(pieced.sink.series).toEqual(whole.sink.series);
    expect(lastVtu(pieced).equals(lastVtu(whole))).toBe(true);
  });

  it('needs somewhat less memory than it says', async () => {
    const spec = { ...channelOfDns([48, 48], 15, { model: 'sst' }), time: { step: 0.01, end: 0.01 } };
    const parsed = parseJob(job(spec));
    const { totalBytes } = await memoryOf(parsed, await openInputs(parsed));
    const share = (await peakBytesOf(device, () => runFlow(device, spec))) / totalBytes;
    expect(share).toBeLessThan(1);
    expect(share).toBeGreaterThan(0.7);
  });
});
