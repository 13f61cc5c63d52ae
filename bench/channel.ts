/**
 * Time steps of a developed turbulent channel, 2π × 2 × π and periodic, with k-ω SST and wall functions at a friction
 * Reynolds number near 2000. A buoyant warm patch travels along one wall, or that wall waves, so no step is idle.
 */
import { formatBytes } from '../src/compute/description.js';
import type { Device } from '../src/compute/device.js';
import { evenClock } from '../src/fem/flow/clock.js';
import { readFields } from '../src/fem/flow/fields.js';
import type { Earlier } from '../src/fem/flow/initial.js';
import { type Cells, nodeCount } from '../src/fem/mesh/mesh.js';
import { physicsOf } from '../src/kinds/flow/physics.js';
import type { FlowSpec } from '../src/kinds/flow/spec.js';
import { parseJob } from '../src/kinds/job.js';
import { loadMesh } from '../src/kinds/mesh/input.js';
import { type Bench, type Benchmark, type Figure, sizeClassOf } from './benchmark.js';
import { converge, timedStart, timeSteps } from './flow-steps.js';

type Triple = readonly [number, number, number];

const SIZE: Triple = [2 * Math.PI, 2, Math.PI];
const cubesFor = (across: number): Triple => [Math.round(1.56 * across), Math.round(0.62 * across), across];

/** The profile develops in a column of this many cubes along the periodic axes. */
const COLUMN = 4;
const VISCOSITY = 2.3e-5;

interface Case {
  title: string;
  /** Cubes along z. */
  across: { gpu: number; cpu: number };
  spec: object;
  /** Of the lower wall, as the profile develops and afterwards, and of the upper one. */
  walls: { developing: object; lower: object; upper: object };
  /** Once the profile has developed. */
  later: object;
}

const AIR = { conductivity: VISCOSITY / 0.71, capacity: 1, reference: 0.5 };

const HEATED: Case = {
  title: 'turbulent, heated channel',
  across: { gpu: 100, cpu: 20 },
  spec: { heat: AIR },
  later: { heat: { ...AIR, expansion: 0.05, gravity: [0, -1, 0] } },
  walls: {
    developing: { temperature: 1 },
    lower: { name: 'floor', temperature: '1 + 0.5*sin(x - t)*cos(2*z)' },
    upper: { temperature: 0 },
  },
};

const WAVING: Case = {
  title: 'turbulent channel with a moving wall',
  across: { gpu: 149, cpu: 20 },
  spec: {},
  later: {},
  walls: {
    developing: {},
    lower: { name: 'floor', displacement: [0, '0.05*sin(x)*cos(2*z)*sin(t)', 0] },
    upper: {},
  },
};

async function channel(
  device: Device,
  box: { max: Triple; cells: Triple },
  [lower, upper]: object[],
  rest: object,
) {
  const spec = parseJob({
    kind: 'cfd.flow',
    spec: {
      mesh: { box: { min: [0, 0, 0], ...box } },
      fluid: { viscosity: VISCOSITY },
      turbulence: { model: 'sst' },
      bulkVelocity: [1, 0, 0],
      boundaries: [
        { group: ['xmin', 'xmax'], type: 'periodic' },
        { group: ['zmin', 'zmax'], type: 'periodic' },
        { group: 'ymin', ...lower },
        { group: 'ymax', ...upper },
      ],
      ...rest,
    },
  }).spec as FlowSpec;
  const mesh = await loadMesh(spec.mesh, new Map());
  const clock = evenClock(spec.time === 'steady' ? 1 : spec.time.end, 1);
  return {
    mesh,
    ...(await physicsOf(spec, mesh, clock, { device, log: (_, message) => console.warn(message) })),
  };
}

/** The steady flow in a column of the mesh, averaged over each layer of nodes. */
async function developed(device: Device, cubes: Triple, { spec, walls }: Case): Promise<Earlier> {
  const max = [(COLUMN * SIZE[0]) / cubes[0], SIZE[1], (COLUMN * SIZE[2]) / cubes[2]] as const;
  const box = { max, cells: [COLUMN, cubes[1], COLUMN] as const };
  const column = await channel(device, box, [walls.developing, walls.upper], {
    ...spec,
    solver: { tolerance: 1e-4, maxIterations: 2000 },
  });
  await converge(column.stepper);
  const fields = await readFields(column.fields());

  /** For each number of a field, its place in the profile. */
  const placesIn = (mesh: Cells, width: number) =>
    new Float64Array(width * nodeCount(mesh)).map((_, at) => {
      const y = mesh.points[3 * Math.floor(at / width) + 1] ?? NaN;
      return width * Math.round((y * cubes[1]) / SIZE[1]) + (at % width);
    });
  return (name, width, mesh) => {
    const profile = new Float64Array(width * (cubes[1] + 1));
    placesIn(column.mesh, width).forEach((place, at) => {
      profile[place] = (profile[place] ?? 0) + (fields.get(name)?.[at] ?? NaN) / (COLUMN + 1) ** 2;
    });
    return placesIn(mesh, width).map((place) => profile[place] ?? NaN);
  };
}

async function timeChannel(bench: Bench, which: Case): Promise<Figure[]> {
  const { device, cubesAlongEdge } = bench;
  const cubes = cubesFor(cubesAlongEdge ?? which.across[sizeClassOf(device)]);
  const earlier = await device.scope(() => developed(device, cubes, which));

  // CFL 1: the mean flow crosses a cube in each step.
  const step = SIZE[0] / cubes[0];
  const { walls, spec, later } = which;
  const rest = {
    ...spec,
    ...later,
    time: { step, end: step },
    solver: { tolerance: 1e-6 },
    forces: ['floor'],
  };
  const title = `${which.title} on ${6 * cubes[0] * cubes[1] * cubes[2]} tetrahedra`;
  const heldBefore = device.heldBytes;
  const [{ stepper }, start] = await timedStart(device, title, () =>
    channel(device, { max: SIZE, cells: cubes }, [walls.lower, walls.upper], rest),
  );
  const memory = formatBytes(device.heldBytes - heldBefore);
  return [
    start,
    ...(await timeSteps(bench, stepper, { title, peaks: await stepper.start(earlier), memory })),
  ];
}

export const heatedChannel: Benchmark = (bench) => timeChannel(bench, HEATED);
export const wavingChannel: Benchmark = (bench) => timeChannel(bench, WAVING);
