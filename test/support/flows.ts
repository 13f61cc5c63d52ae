/** Specs of the flows that tests and validation share. */
import { boxMesh } from '../../src/fem/mesh/box.js';
import { gmshFile } from '../fem/formats/plain-gmsh.js';
import { rowsOf } from '../fem/mesh/plain.js';
import { run } from './jobs.js';

export const runFlow = (device, spec, options = {}) => run(device, { kind: 'cfd.flow', spec }, options);

export function box(cells: number[], rest = {}) {
  return { box: { min: cells.map(() => 0), max: cells.map(() => 1), cells, ...rest } };
}

export function cavity(cells: number[], viscosity: number, { grading = 1, ...rest } = {}) {
  const velocity = cells.map((_, axis) => Number(axis === 0));
  return {
    mesh: box(cells, { grading }),
    fluid: { viscosity },
    boundaries: [{ name: 'lid', group: 'ymax', velocity }],
    ...rest,
  };
}

/** Schäfer and Turek's channel, with this speed in the middle of its inlet. */
export function cylinderInChannel(file: string, peakSpeed: number) {
  return {
    mesh: { file },
    fluid: { density: 1, viscosity: 0.001 },
    boundaries: [
      { where: 'x < 1e-6', type: 'velocity', velocity: [`4*${peakSpeed}*y*(0.41-y)/0.41^2`, 0] },
      { where: 'x > 2.2 - 1e-6', type: 'outlet' },
      { name: 'cylinder', where: '(x-0.2)^2 + (y-0.2)^2 < 0.06^2', type: 'wall' },
    ],
    probes: [
      [0.15, 0.2],
      [0.25, 0.2],
    ],
    forces: ['cylinder'],
  };
}

/** Ethier and Steinman's exact flow in the cube [−1, 1]³: as a spec, and as a function that uses no formula. */
export function ethierSteinman(cells: number, viscosity: number) {
  const [a, d] = [Math.PI / 4, Math.PI / 2];
  const written = (x, y, z) =>
    `-${a}*(exp(${a}*${x})*sin(${a}*${y}+${d}*${z}) + exp(${a}*${z})*cos(${a}*${x}+${d}*${y}))*exp(-${viscosity * d * d}*t)`;
  const f = (x, y, z, t) =>
    -a *
    (Math.exp(a * x) * Math.sin(a * y + d * z) + Math.exp(a * z) * Math.cos(a * x + d * y)) *
    Math.exp(-viscosity * d * d * t);

  const velocity = [written('x', 'y', 'z'), written('y', 'z', 'x'), written('z', 'x', 'y')];
  return {
    spec: {
      mesh: box([cells, cells, cells], { min: [-1, -1, -1] }),
      fluid: { viscosity },
      boundaries: [{ where: '1', velocity }],
      initial: { velocity },
    },
    velocityAt: ([x, y, z], t) => [f(x, y, z, t), f(y, z, x, t), f(z, x, y, t)],
  };
}

/** The arrays of a VTU file that Ergodic wrote, by name. */
export function arraysOfVtu(file: Buffer) {
  const types = { Float64: Float64Array, Int32: Int32Array, UInt8: Uint8Array };
  const found = file.toString().matchAll(/<DataArray type="(\w+)" Name="(\w+)"[^>]*>([^<]*)</g);
  return Object.fromEntries(
    Array.from(found, ([, type, name, text]) => {
      const bytes = Uint8Array.from(Buffer.from(text, 'base64').subarray(8));
      return [name, new types[type](bytes.buffer)];
    }),
  );
}

const pointOf = (array, node: number) => [...array.subarray(3 * node, 3 * node + 3)];

/** The root mean square error of the velocity on equal tetrahedra, by the four-point rule of degree two. */
export function velocityError(file: Buffer, exact: (point: number[]) => number[]): number {
  const { Points, connectivity, velocity } = arraysOfVtu(file);
  const [near, far] = [(5 + 3 * Math.sqrt(5)) / 20, (5 - Math.sqrt(5)) / 20];
  let sum = 0;
  for (let place = 0; place < connectivity.length; place++) {
    const first = place - (place % 4);
    const interpolated = (array) => {
      const corners = [0, 1, 2, 3].map((corner) => pointOf(array, connectivity[first + corner]));
      const weight = (corner: number) => (first + corner === place ? near : far);
      return [0, 1, 2].map((axis) => corners.reduce((total, at, k) => total + weight(k) * at[axis], 0));
    };
    const expected = exact(interpolated(Points));
    sum += Math.hypot(...interpolated(velocity).map((part, axis) => part - expected[axis])) ** 2;
  }
  return Math.sqrt(sum / connectivity.length);
}

export const lastVtu = ({ sink }): Buffer => [...sink.files].findLast(([name]) => name.endsWith('.vtu'))[1];

/** What a job said, but for the warning that an adapter is software. */
export const remarksOf = ({ messages }) => messages.filter((message) => !message.includes('WebGPU adapter'));

export const relativeError = (value: number, reference: number) => Math.abs(value / reference - 1);

/** Ethier and Steinman's flow, on a mesh whose whole boundary swells, shears and waves. */
export function ethierSteinmanInMotion(cells: number) {
  const { spec, velocityAt } = ethierSteinman(cells, 1);
  const wave = (a: string, b: string) => `0.15*sin(15*t)*(${a}*cos(${b}) + 0.5*sin(2*${b}))`;
  const displacement = [wave('x', 'y'), wave('y', 'z'), wave('z', 'x')];
  const moving = {
    ...spec,
    boundaries: [{ ...spec.boundaries[0], displacement }],
    time: { step: 0.1 / cells, end: 0.1 },
  };
  return { spec: moving, velocityAt };
}

/** A unit box whose nodes are moved, as a file. */
export function movedBox(cells: number[], move: (point: number[]) => number[]) {
  const mesh = boxMesh(box(cells).box);
  const points = rowsOf(mesh.points, cells.length).flatMap(move);
  const file = gmshFile({ ...mesh, points }, { version: '4.1' });
  return { file, options: { files: new Map([['a.msh', file]]) } };
}
