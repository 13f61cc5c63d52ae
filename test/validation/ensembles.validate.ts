/** Ensemble averages against other codes. Too long for `npm test`: run them with `npm run validate`. */
import { expect, it } from 'vitest';
import { openDevice } from '../../src/compute/open.js';
import { run } from '../support/jobs.js';

const LARGEST_ERROR = 5e-4;

const ENSEMBLES = [
  {
    name: 'quenched at β = 5.7',
    reference: { mean: 0.56006, error: 0.00023 },
    spec: { gauge: { beta: 5.7 }, integrator: { steps: 8, length: 1.5 }, trajectories: 30_000 },
  },
  {
    name: 'quenched at β = 6.0',
    reference: { mean: 0.59701, error: 0.00016 },
    spec: { gauge: { beta: 6 }, integrator: { steps: 8, length: 1.5 }, trajectories: 15_000 },
  },
  {
    name: 'two flavours at β = 6.0, κ = 0.177, μ = 0.5',
    reference: { mean: 0.6245, error: 0.00005 },
    spec: {
      gauge: { beta: 6 },
      quarks: [{ kappa: 0.177, twistedMass: 0.5 }],
      integrator: { steps: 4 },
      trajectories: 6000,
    },
  },
];

it.each(ENSEMBLES)('gives the plaquette of 4⁴, $name', async ({ name, reference, spec }) => {
  const device = await openDevice(process.env.ERGODIC_VALIDATE_DEVICE ?? 'auto');
  const document = { kind: 'lattice.hmc', spec: { lattice: [4, 4, 4, 4], thermalization: 200, ...spec } };
  const { summary, result } = await run(device, document).finally(() => device.close());
  const [plaquette, boltzmann] = [summary('plaquette'), summary('expMinusDeltaH')];
  const deviations = (plaquette.mean - reference.mean) / Math.hypot(plaquette.error, reference.error);
  const shown = ({ mean, error }) => `${mean.toFixed(5)} ± ${error.toFixed(5)}`;
  console.log(
    `${name}, on ${device.info.backend}: plaquette ${shown(plaquette)} against ${shown(reference)} ` +
      `(${deviations.toFixed(1)}σ), τint ${plaquette.tauInt.toFixed(1)}, ⟨exp(−ΔH)⟩ ${shown(boltzmann)}, ` +
      `acceptance ${result.acceptance.toFixed(3)}`,
  );

  expect(plaquette.error).toBeLessThanOrEqual(LARGEST_ERROR);
  expect(Math.abs(deviations)).toBeLessThan(3);
  expect(Math.abs(boltzmann.mean - 1)).toBeLessThan(3 * boltzmann.error);
});
