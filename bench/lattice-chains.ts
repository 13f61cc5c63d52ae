/** Whole trajectories, of two flavours of Wilson quarks and of stout RHMC with 2 + 1 flavours. */
import type { Command } from '../src/compute/backend.js';
import { formatBytes } from '../src/compute/description.js';
import type { Device } from '../src/compute/device.js';
import { parseJob } from '../src/kinds/job.js';
import { chainTheory, type HmcSpec, seaQuarksOf } from '../src/kinds/lattice/hmc-spec.js';
import { describeExtents, type Extents, volumeOf } from '../src/lattice/extents.js';
import { GaugeField } from '../src/lattice/gauge/field.js';
import { Geometry } from '../src/lattice/geometry.js';
import { dynamicsOn } from '../src/lattice/hmc/dynamics.js';
import { followTrajectory } from '../src/lattice/hmc/trajectory.js';
import { attainableTolerance } from '../src/linalg/attainable.js';
import { type Bench, besideCopy, type Figure, sizeClassOf, timedOnce } from './benchmark.js';
import { thermalize } from './lattice-fields.js';

interface Chain {
  name: string;
  /** As a job states it, but for its integrator. */
  spec: object;
  /** For a length of 1. A cpu takes only two of them. */
  steps: number;
  /** Quenched sweeps at this β give a field about as rough as the quarks would leave it. */
  quenchedBeta: number;
  /** Whole trajectories before the one that is timed. */
  warmUp: number;
}

const QUENCHED_SWEEPS = 20;

/** On larger lattices the host's share is too small to be seen, and the trajectory too long to be repeated. */
const LARGEST_REPEATED = 16 ** 4;

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

/**
 * Times `work`, and notes all that it queues. From the same state those commands do the same again, so they can be
 * queued with no wait and no decision in between. What that saves is the time for which the device waited for the host.
 */
async function timedAndNoted(device: Device, work: () => Promise<void>) {
  const commands: Command[] = [];
  const enqueue = device.enqueue.bind(device);
  device.enqueue = (command, ...cost) => {
    commands.push(command);
    enqueue(command, ...cost);
  };
  try {
    return { time: await timedOnce(device, work), commands };
  } finally {
    device.enqueue = enqueue;
  }
}

async function timeTrajectory(bench: Bench, chain: Chain): Promise<Figure[]> {
  const { device } = bench;
  const [steps, warmUp] = sizeClassOf(device) === 'cpu' ? [2, 0] : [chain.steps, chain.warmUp];
  const given = { ...chain.spec, integrator: { steps, length: steps / chain.steps } };
  const spec = parseJob({ kind: 'lattice.hmc', spec: given }).spec as unknown as HmcSpec;
  const theory = chainTheory(spec);
  const gauge = new GaugeField(device, Geometry.of(spec));
  await thermalize(gauge, { ...theory.gauge, beta: chain.quenchedBeta }, QUENCHED_SWEEPS);

  let [iterations, deltaH] = [0, NaN];
  const solver = { ...spec.solver, tolerance: attainableTolerance(spec.solver.tolerance, device) };
  const settings = { ...theory, quarks: seaQuarksOf(spec), integrator: spec.integrator, solver };
  const dynamics = dynamicsOn(gauge, settings, (more) => (iterations += more));
  async function follow(step: number): Promise<void> {
    iterations = 0;
    ({ deltaH } = await followTrajectory(dynamics, { seed: 2, step }));
  }
  // One step compiles the kernels, and records the solvers' iterations.
  const oneStep = { length: 1 / chain.steps, integrator: { ...dynamics.integrator, steps: 1 } };
  await followTrajectory({ ...dynamics, ...oneStep }, { seed: 2, step: 0 });
  for (let step = 1; step <= warmUp; step++) await follow(step);
  const start = device.array(gauge.links.type, gauge.links.length);
  start.copyFrom(gauge.links);
  const { time, commands } = await timedAndNoted(device, () =>
    device.phase('the rest', () => follow(warmUp + 1)),
  );
  const phases = device.timings.totals().filter(({ bytes }) => bytes > 0 && !bench.onlyHeadlines);

  const notes = [
    `${describeExtents(spec.lattice)}, ${steps} steps`,
    `${iterations} iterations`,
    `ΔH ${deltaH.toPrecision(2)}`,
    `holds ${formatBytes(device.heldBytes - start.paddedBytes)}`,
  ];
  if (sizeClassOf(device) === 'gpu' && gauge.geometry.volume <= LARGEST_REPEATED) {
    const firstLinks = async () => (await gauge.links.read(0, 64)).join();
    const end = await firstLinks();
    gauge.links.copyFrom(start);
    const unhindered = await timedOnce(device, () => commands.forEach((command) => device.enqueue(command)));
    if ((await firstLinks()) !== end) throw new Error('the repeated trajectory ended elsewhere');
    notes.push(`the GPU waits for the host for ${percent(1 - unhindered.seconds / time.seconds)}`);
  }
  return [
    { ...besideCopy(`${chain.name}, a trajectory`, time, bench), note: notes.join('; ') },
    ...phases.map((timing) => ({
      ...besideCopy(`${chain.name}: ${timing.phase}`, timing, bench),
      note: `${percent(timing.seconds / time.seconds)} of the trajectory`,
    })),
  ];
}

/** The theory and the solver of examples/two-flavours-16.yaml. Equal acceptance needs steps in proportion to V^¼. */
function twoFlavours(bench: Bench, lattice: Extents): Promise<Figure[]> {
  const volume = volumeOf(lattice);
  return timeTrajectory(bench, {
    name: 'Nf = 2 HMC',
    spec: {
      lattice,
      gauge: { action: 'wilson', beta: 5.6 },
      quarks: [{ action: 'wilson', flavours: 2, kappa: 0.156 }],
      solver: { method: 'bicgstab' },
    },
    steps: Math.round(volume ** (1 / 4)),
    quenchedBeta: 5.8,
    warmUp: volume > 16 ** 4 ? 0 : 5,
  });
}

/** The headline figures add 16⁴, where the host's share of the time shows. A cpu has none. */
export async function hmc(bench: Bench): Promise<Figure[]> {
  const { device, geometry, onlyHeadlines } = bench;
  if (!onlyHeadlines) return twoFlavours(bench, geometry.global);
  if (sizeClassOf(device) === 'cpu') return [];
  const small = await device.scope(() => twoFlavours(bench, [16, 16, 16, 16]));
  return [...small, ...(await twoFlavours(bench, geometry.global))];
}

/** On L³ × L/4, as at finite temperature. */
export function rhmc(bench: Bench): Promise<Figure[]> {
  const [nx, ny, nz, nt] = bench.geometry.global;
  const stout = { steps: 2, rho: 0.15 };
  return timeTrajectory(bench, {
    name: 'stout RHMC',
    spec: {
      lattice: [nx, ny, nz, 4 * Math.ceil(nt / 16)],
      gauge: { action: 'symanzik', beta: 3.7 },
      quarks: [
        { action: 'staggered', flavours: 2, mass: 0.005, stout },
        { action: 'staggered', flavours: 1, mass: 0.05, stout },
      ],
    },
    steps: 20,
    quenchedBeta: 4.2,
    warmUp: 1,
  });
}
