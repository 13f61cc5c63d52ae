/** The staggered operator on random links, and a trajectory of stout RHMC with 2 + 1 flavours. */
import { formatBytes } from '../src/compute/description.js';
import { chainTheory, type HmcSpec, seaQuarksOf } from '../src/kinds/lattice/hmc-spec.js';
import { parseJob } from '../src/kinds/job.js';
import { describeExtents } from '../src/lattice/extents.js';
import { GaugeField } from '../src/lattice/gauge/field.js';
import { heatbath } from '../src/lattice/gauge/heatbath.js';
import { EVEN, Geometry } from '../src/lattice/geometry.js';
import { dynamicsOn } from '../src/lattice/hmc/dynamics.js';
import { followTrajectory } from '../src/lattice/hmc/trajectory.js';
import { setColourNoise } from '../src/lattice/staggered/field.js';
import { StaggeredOperator } from '../src/lattice/staggered/operator.js';
import { attainableTolerance } from '../src/linalg/attainable.js';
import { vectorIn } from '../src/linalg/operator.js';
import { type Bench, besideCopy, type Figure, ratesOf, timed } from './benchmark.js';
import { randomLinks } from './lattice-fields.js';

/** K, which is two hops. Every quark runs the same kernel, whatever its phases. */
export async function staggered(bench: Bench): Promise<Figure[]> {
  const { device, geometry } = bench;
  const K = new StaggeredOperator(
    randomLinks(bench),
    { action: 'staggered', mass: 0.01, imaginaryMu: 1, charge: 2 / 3, timeBoundary: 'antiperiodic' },
    1,
  );

  const figures = [];
  for (const precision of ['single', 'double'] as const) {
    const [source, result] = [vectorIn(K.space, precision), vectorIn(K.space, precision)];
    setColourNoise(source, geometry, EVEN, { seed: 1, step: 1, purpose: 0 });
    const time = await timed(device, () => K.apply(result, source));
    const note = `${time.bytes / geometry.halfVolume} bytes a site`;
    figures.push({ ...besideCopy(`staggered operator, ${precision}`, time, bench), note });
  }
  return figures;
}

const STEP_SIZE = 0.05;

/** Quenched sweeps at this β give a field about as rough as the quarks would leave it. */
const START = { beta: 4.2, sweeps: 10 };

/** On L³ × L/4, as at finite temperature. A cpu takes only a tenth of the trajectory. */
function chainSpec({ device, geometry }: Bench): HmcSpec {
  const [nx, ny, nz, nt] = geometry.global;
  const steps = device.info.backend === 'cpu' ? 2 : 20;
  const stout = { steps: 2, rho: 0.15 };
  const spec = {
    lattice: [nx, ny, nz, 4 * Math.ceil(nt / 16)],
    gauge: { action: 'symanzik', beta: 3.7 },
    quarks: [
      { action: 'staggered', flavours: 2, mass: 0.005, stout },
      { action: 'staggered', flavours: 1, mass: 0.05, stout },
    ],
    integrator: { steps, length: steps * STEP_SIZE },
  };
  return parseJob({ kind: 'lattice.hmc', spec }).spec as unknown as HmcSpec;
}

export async function rhmc(bench: Bench): Promise<Figure[]> {
  const { device } = bench;
  const spec = chainSpec(bench);
  const theory = chainTheory(spec);
  const gauge = new GaugeField(device, Geometry.of(spec));
  gauge.setCold();
  await device.scope(() => {
    const settings = { sweeps: START.sweeps, overrelaxation: 0 };
    return heatbath(gauge, { ...theory.gauge, beta: START.beta }, settings)({ seed: 1, step: 1 });
  });

  let iterations = 0;
  const { integrator } = spec;
  const solver = { ...spec.solver, tolerance: attainableTolerance(spec.solver.tolerance, device) };
  const settings = { ...theory, quarks: seaQuarksOf(spec), integrator, solver };
  const dynamics = dynamicsOn(gauge, settings, (more) => (iterations += more));
  // The first trajectory compiles the kernels, and records the solvers' iterations.
  await followTrajectory(dynamics, { seed: 1, step: 2 });
  iterations = 0;
  device.timings.reset();
  const { deltaH } = await device.phase('the rest', () => followTrajectory(dynamics, { seed: 1, step: 3 }));

  const phases = device.timings.totals();
  const seconds = phases.reduce((sum, phase) => sum + phase.seconds, 0);
  const notes = [
    `${describeExtents(spec.lattice)}, ${integrator.steps} steps`,
    `${iterations} iterations`,
    `ΔH ${deltaH.toPrecision(2)}`,
    `holds ${formatBytes(device.heldBytes)}`,
  ];
  return [
    { name: 'stout RHMC, 2 + 1 flavours', seconds, note: notes.join('; ') },
    ...phases.map((timing) => ({
      name: `stout RHMC: ${timing.phase}`,
      ...ratesOf(timing),
      share: { value: timing.seconds / seconds, of: 'the trajectory' },
    })),
  ];
}
