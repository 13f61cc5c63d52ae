/** A time step of the developed flow in a cubic cavity at Re 1000. Nothing uses the regularity of its mesh. */
import { formatBytes } from '../src/compute/description.js';
import type { Device } from '../src/compute/device.js';
import { evenClock } from '../src/fem/flow/clock.js';
import { FlowModel } from '../src/fem/flow/model.js';
import { steadyStepper } from '../src/fem/flow/steady.js';
import { transientStepper } from '../src/fem/flow/transient.js';
import { flowProblem } from '../src/kinds/flow/problem.js';
import type { FluidSpec } from '../src/kinds/flow/spec.js';
import { type Job, parseJob } from '../src/kinds/job.js';
import { loadMesh } from '../src/kinds/mesh/input.js';
import { type Bench, type Figure, fitsOn, sizeClassOf } from './benchmark.js';
import { converge, timedStart, timeSteps } from './flow-steps.js';

/** Cubes along an edge, of six tetrahedra each. The second mesh has ten times the cells of the first. */
const EDGES = { gpu: [44, 95], cpu: [14, 30] };

const DEVELOPED = { tolerance: 1e-5, maxIterations: 200 };
const EACH_STEP = { tolerance: 1e-6, maxIterations: 200 };
const LID_SPEED = 1;

function cavityJob(edge: number): Job {
  return parseJob({
    kind: 'cfd.flow',
    spec: {
      mesh: { box: { min: [0, 0, 0], max: [1, 1, 1], cells: [edge, edge, edge] } },
      fluid: { viscosity: 0.001 },
      boundaries: [{ name: 'lid', group: 'ymax', velocity: [LID_SPEED, 0, 0] }],
      forces: ['lid'],
    },
  });
}

async function cavity(device: Device, edge: number): Promise<FlowModel> {
  const spec = cavityJob(edge).spec as FluidSpec;
  return FlowModel.of(device, flowProblem(spec, await loadMesh(spec.mesh, new Map())), console.warn);
}

async function timeCavity(bench: Bench, edge: number): Promise<Figure[]> {
  const { device } = bench;
  const title = `flow on ${6 * edge ** 3} tetrahedra`;
  const heldBefore = device.heldBytes;
  const [model, start] = await timedStart(device, title, () => cavity(device, edge));

  // CFL 1: the lid crosses a cube in each step.
  const stepper = transientStepper(model, evenClock(1 / (edge * LID_SPEED), 1), EACH_STEP);
  const memory = formatBytes(device.heldBytes - heldBefore);
  const peaks = await stepper.start();
  const steady = steadyStepper(model, DEVELOPED);
  await converge(steady);
  stepper.arrays()[0].copyFrom(steady.arrays()[0]);
  const steps = await timeSteps(bench, stepper, { title, peaks, memory });
  return bench.onlyHeadlines ? steps : [start, ...steps];
}

export async function flow(bench: Bench): Promise<Figure[]> {
  const { device, cubesAlongEdge } = bench;
  const fitting = [];
  for (const edge of EDGES[sizeClassOf(device)])
    if (await fitsOn(device, cavityJob(edge))) fitting.push(edge);
  const usual = bench.onlyHeadlines ? fitting.slice(-1) : fitting;
  const figures = [];
  for (const edge of cubesAlongEdge ? [cubesAlongEdge] : usual) {
    figures.push(...(await device.scope(() => timeCavity(bench, edge))));
  }
  return figures;
}
