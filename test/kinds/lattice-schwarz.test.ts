import { expect, it } from 'vitest';
import { parseJob } from '../../src/kinds/job.js';
import { expectSameNumbers } from '../lattice/split-jobs.js';
import { onNativeBackends } from '../support/devices.js';
import { run, runStepByStep } from '../support/jobs.js';
import { SLOW } from '../support/slow.js';

const QUARK = { kappa: 0.12, csw: 1.5, twistedMass: 0.05, theta: 0.3 };
const SCHWARZ = { method: 'schwarz', schwarz: { block: [2, 4, 4, 2], sweeps: 2 } };

const chain = (spec) => ({
  kind: 'lattice.hmc',
  spec: { lattice: [4, 4, 4, 4], gauge: { beta: 5.6 }, quarks: [QUARK], ...spec },
});
const mesons = (more) => ({ measure: [{ type: 'mesons', quark: QUARK, ...more }] });
const STAGGERED = { action: 'staggered', mass: 0.1 };

it.each([
  [{ solver: { schwarz: {} } }, /spec\.solver\.schwarz: goes with `method: schwarz` only/],
  [mesons({ solver: { schwarz: {} } }), /spec\.measure\.0\.solver\.schwarz: goes with/],
  [{ solver: { ...SCHWARZ, schwarz: { overlap: 1 } } }, /schwarz\.overlap: must be even/],
  [{ solver: { ...SCHWARZ, schwarz: { block: [2, 3, 2, 2] } } }, /schwarz\.block\.1: must be even/],
  [{ solver: SCHWARZ, quarks: [STAGGERED] }, /spec\.solver\.method: .*only with a pair of Wilson quarks/],
  [mesons({ solver: SCHWARZ, quark: STAGGERED }), /solver\.method: must be `cg` for staggered/],
])('refuses %j', (spec, message) => {
  expect(() => parseJob(chain(spec))).toThrow(message);
});

await onNativeBackends('a chain with the Schwarz solver', (device) => {
  const solvedBy = (solver, forceTolerance = 1e-12) =>
    chain({
      quarks: [{ ...QUARK, hasenbusch: [{ shift: 0.5 }] }],
      integrator: { steps: 2, length: 0.2, reversibilityEvery: 1 },
      thermalization: 1,
      skipMetropolis: 1,
      trajectories: 1,
      solver: { ...solver, forceTolerance },
      ...mesons({ solver }),
    });

  it('has the ΔH and the correlators of CG', SLOW, async () => {
    const [{ sink: actual }, { sink: expected }] = [
      await run(device, solvedBy(SCHWARZ)),
      await run(device, solvedBy({ method: 'cg' })),
    ];
    for (const name of ['deltaH', 'plaquette', 'pion.0', 'pion.2'])
      expectSameNumbers(actual.series[name].values, expected.series[name].values, 1e-8, name);
    expect(actual.series.solverIterations.values[1]).toBeLessThan(expected.series.solverIterations.values[1]);
  });

  it('is reversible far below the tolerance of its forces, and keeps no hidden state', SLOW, async () => {
    const loose = solvedBy(SCHWARZ, 1e-3);
    const { sink } = await run(device, loose);
    expect(Math.max(...sink.series.reversalDistance.values)).toBeLessThan(1e-8);
    expect((await runStepByStep(device, loose)).sink.series).toEqual(sink.series);
  });
});
