/** What quarks.js compares between a split lattice and the whole one. */
import { expect } from 'vitest';
import { onRanks } from '../../support/ranks.js';

const WILSON = {
  action: 'wilson',
  kappa: 0.12,
  csw: 0,
  twistedMass: 0,
  timeBoundary: 'antiperiodic',
  theta: 0,
  boundaryWeight: 1,
};
const CLOVER = { ...WILSON, csw: 1.2 };
const STAGGERED = {
  action: 'staggered',
  mass: 0.5,
  imaginaryMu: 0.3,
  charge: 2 / 3,
  timeBoundary: 'antiperiodic',
};

const rational = { tolerance: 1e-6, forceTolerance: 1e-4, pseudofermions: 1 };
const solver = { method: 'cg', precision: 'double' };
const sea = (quark, more = {}) => ({
  task: 'sea',
  solver,
  quarks: [{ timeScale: 0, hasenbusch: [], ...quark }],
  ...more,
});
const measured = (measurement, theory = {}) => ({
  task: 'measurement',
  measurement: { solver: { ...solver, tolerance: 1e-13 }, ...measurement },
  theory,
});

const wilson = { action: 'wilson', kappa: 0.12 };
const staggered = { action: 'staggered', mass: 0.5 };
const smeared = { shape: 'smeared', radius: 1.5 };
const positions = [[2, 0, 2, 3]];

export const TASKS = {
  wilsonOperator: { task: 'operator', quark: { ...WILSON, theta: 0.5 }, precision: 'single', columns: 3 },
  cloverOperator: { task: 'operator', quark: CLOVER, precision: 'double' },
  staggeredOperator: { task: 'operator', quark: STAGGERED, precision: 'double', magneticFlux: 1 },

  wilsonSea: sea({ ...WILSON, flavours: 2 }),
  /** A block of two pairs, and a rational function. */
  cloverSea: sea({ ...CLOVER, flavours: 5, rational: { ...rational, range: [0.05, 5] } }),
  mixedSea: sea(
    { ...CLOVER, flavours: 4, hasenbusch: [{ shift: 0.3, timeScale: 0 }] },
    { solver: { method: 'bicgstab', precision: 'mixed' }, forcePrecision: 'single' },
  ),
  staggeredSea: sea({ ...STAGGERED, flavours: 1, rational }, { magneticFlux: 1 }),
  stoutSea: sea({ ...STAGGERED, flavours: 2, rational, stout: { steps: 2, rho: 0.15 } }),
  narrowRange: sea(
    { ...CLOVER, flavours: 1, rational: { ...rational, range: [1, 5] } },
    { task: 'refusal', of: 'sea', cause: 'has left the range' },
  ),
  roughField: {
    task: 'refusal',
    of: 'determinant',
    quark: { ...CLOVER, csw: 9 },
    cause: 'negative determinant',
  },

  wilsonHadrons: measured({
    type: 'mesons',
    quark: wilson,
    source: { ...smeared, positions },
    sink: smeared,
  }),
  wallHadrons: measured({ type: 'mesons', quark: wilson, source: { shape: 'wall', positions } }),
  staggeredHadrons: measured({
    type: 'mesons',
    quark: staggered,
    source: { ...smeared, positions },
    sink: smeared,
  }),
  wilsonCondensate: measured({ type: 'condensate', quark: wilson, vectors: 2 }),
  staggeredCondensate: measured({ type: 'condensate', quark: staggered, vectors: 2 }),
  fluxDerivative: measured(
    { type: 'fluxDerivative', vectors: 2 },
    { quarks: [{ ...STAGGERED, flavours: 1 }], magneticFlux: 1 },
  ),
  pcac: measured({ type: 'pcac', quark: { ...wilson, csw: 1.2, theta: 0.5 } }),
};

/** Operators must give the very bits of the whole lattice, and the rest must agree as far as the solves go. */
export async function expectAgreement(
  split: { lattice: number[]; domains: number[]; boundary?: string },
  names: (keyof typeof TASKS)[],
) {
  const ranks = split.domains.reduce((product, count) => product * count);
  const tasks = Object.fromEntries(names.map((name) => [name, TASKS[name]]));
  const deviations = await onRanks(ranks, new URL('quarks.js', import.meta.url), { ...split, tasks });
  expect(Object.keys(deviations)).toEqual(names);
  for (const [name, results] of Object.entries(deviations)) {
    for (const [result, deviation] of Object.entries(results)) {
      const { task, forcePrecision } = tasks[name];
      const rounding = result === 'kinetic' && forcePrecision === 'single' ? 1e-7 : 1e-10;
      expect.soft(deviation, `${name}: ${result}`).toBeLessThanOrEqual(task === 'operator' ? 0 : rounding);
    }
  }
  return deviations;
}
