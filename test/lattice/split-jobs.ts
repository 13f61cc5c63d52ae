/** Quenched jobs for any split, and their comparison with one rank. */
import { expect } from 'vitest';
import { jobsOnRanks, onRanks } from '../support/ranks.js';

const LOOPS = { type: 'wilsonLoops', maxR: 3, maxT: 3 };
const FLOW = { type: 'flow', time: 0.04 };

export const chain = (spec) => ({ document: { kind: 'lattice.hmc', spec: { trajectories: 2, ...spec } } });

export const CHAINS = {
  hmc: {
    gauge: { beta: 5.7 },
    integrator: { steps: 6, length: 0.3, reversibilityEvery: 2 },
    thermalization: 1,
    skipMetropolis: 1,
    measure: [LOOPS, FLOW],
  },
  rectangles: {
    gauge: { action: 'iwasaki', beta: 2.3 },
    algorithm: 'heatbath',
    saveFormat: 'nersc',
    measure: [{ ...LOOPS, stout: { steps: 2, rho: 0.1 } }],
  },
  open: {
    boundary: 'open',
    gauge: { beta: 6 },
    algorithm: 'heatbath',
    measure: [
      { ...LOOPS, maxT: 1, margin: 1 },
      { ...FLOW, action: 'symanzik', margin: 1 },
    ],
  },
  schrodinger: {
    boundary: 'schrodinger',
    gauge: { action: 'symanzik', beta: 7 },
    integrator: { steps: 6, length: 0.3 },
    thermalization: 1,
    skipMetropolis: 1,
  },
};

/** Sums differ by their order. That of ΔH is a difference of two that are up to 10⁵. */
export function expectSameNumbers(actual, expected, tolerance = 1e-9, path = ''): void {
  if (typeof expected === 'number') {
    expect(Math.abs(actual - expected), path).toBeLessThan(tolerance * Math.max(1, Math.abs(expected)));
  } else if (typeof expected === 'object') {
    expect(Object.keys(actual), path).toEqual(Object.keys(expected));
    for (const key of Object.keys(expected))
      expectSameNumbers(actual[key], expected[key], tolerance, `${path}.${key}`);
  } else {
    expect(actual, path).toEqual(expected);
  }
}

/** What follows a checkpoint's header, which has timings in it. */
export function linksOf(checkpoint: Uint8Array): Buffer {
  const bytes = Buffer.from(checkpoint);
  return bytes.subarray(12 + bytes.readUInt32LE(8));
}

/** No sum enters a quenched chain's links, so they have the same bits. */
export function expectSameRun(actual, expected): void {
  expect([actual.error, expected.error]).toEqual([undefined, undefined]);
  expectSameNumbers(actual.series, expected.series);
  expectSameNumbers(actual.result, expected.result);
  expect(linksOf(actual.checkpoint).equals(linksOf(expected.checkpoint)), 'equal links').toBe(true);
}

export async function expectSameOnRanks(ranks: number, jobs): Promise<void> {
  const whole = await jobsOnRanks(1, jobs);
  const split = await jobsOnRanks(ranks, jobs);
  split.forEach((outcome, k) => expectSameRun(outcome, whole[k]));
}

export async function expectSameFields(ranks: number, input): Promise<void> {
  const program = new URL('split-fields.js', import.meta.url);
  expectSameNumbers(await onRanks(ranks, program, input), await onRanks(1, program, input));
}
