/** Short dynamical chains that measure their own quark's hadrons, and their comparison with one rank. */
import { expect } from 'vitest';
import { chain } from '../split-jobs.js';

const QUARKS = {
  wilson: { action: 'wilson', kappa: 0.12 },
  clover: { action: 'wilson', kappa: 0.12, csw: 1.2 },
  stout: { action: 'staggered', mass: 0.5, stout: { steps: 2, rho: 0.15 } },
};

/** Every solve goes to 1e-12. Double precision compiles half the kernels that mixed does. */
export function dynamicalChain(name: keyof typeof QUARKS, split: object, precision = 'double') {
  const quark = QUARKS[name];
  const solver = { method: 'cg', precision, tolerance: 1e-12 };
  return chain({
    ...split,
    gauge: { beta: 5.7 },
    quarks: [{ ...quark, flavours: 2 }],
    solver: { ...solver, forceTolerance: 1e-12 },
    integrator: { steps: 2, length: 0.1, precision: 'double' },
    thermalization: 1,
    skipMetropolis: 1,
    measure: [{ type: 'mesons', quark, channels: ['pion', 'rho', 'nucleon'], solver }],
  });
}

/** `parts` follow one another. ΔH is a difference of energies of 10⁴, and a correlator is compared with its largest value. */
export function expectSameSeries(parts, expected): void {
  function differences(name: string): number[] {
    const values = parts.flatMap((series) => series[name] ?? []);
    expect(values, name).toHaveLength(expected[name].length);
    return values.map((value, k) => Math.abs(value - expected[name][k]));
  }
  expect(Math.max(...differences('deltaH')), 'ΔH').toBeLessThan(1e-8);
  expect(Math.max(...differences('plaquette')), 'plaquette').toBeLessThan(1e-12);
  for (const channel of ['pion', 'rho', 'nucleon']) {
    const slices = Object.keys(expected).filter((name) => name.startsWith(`${channel}.`));
    expect(slices.length).toBeGreaterThan(3);
    const largest = Math.max(...slices.flatMap((name) => expected[name].map(Math.abs)));
    expect(Math.max(...slices.flatMap(differences)) / largest, channel).toBeLessThan(1e-11);
  }
}
