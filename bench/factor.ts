/** The direct solver on a clamped cube of linear tetrahedra. bench/write-solid.ts gives peers the same matrix. */
import { formatBytes } from '../src/compute/description.js';
import type { Device } from '../src/compute/device.js';
import { clampedBox } from '../src/fem/structure/clamped-box.js';
import { type Analysis, analyse } from '../src/linalg/direct/analysis.js';
import { type Factorization, factorize } from '../src/linalg/direct/factorization.js';
import type { Method } from '../src/linalg/direct/method.js';
import { solveRefined } from '../src/linalg/direct/refinement.js';
import { scheduleFor } from '../src/linalg/direct/schedule.js';
import { RIGHT_HAND_SIDES } from '../src/linalg/direct/solving/kernels.js';
import type { HostMatrix } from '../src/linalg/sparse/host-matrix.js';
import { type Bench, type Benchmark, besideCopy, type Figure, sizeClassOf, timed } from './benchmark.js';

/** Cubes along an edge: 1,014,300 unknowns, or 104,544. */
const EDGE = { gpu: 69, cpu: 32 };

/** Large enough to need every kernel. */
const WARM_UP_EDGE = 8;

export async function solid(device: Device, edge: number): Promise<HostMatrix> {
  return (await clampedBox(device, { cells: [edge, edge, edge], order: 1 })).stiffness;
}

/** By the wall clock, so with the host's share: scaling, the upload and the tables of the solve. */
async function clocked<T>(device: Device, work: () => T | Promise<T>): Promise<{ seconds: number; made: T }> {
  await device.synchronize();
  const began = performance.now();
  const made = await work();
  await device.synchronize();
  return { seconds: (performance.now() - began) / 1000, made };
}

async function solves(bench: Bench, factorization: Factorization): Promise<Figure[]> {
  const { device, length } = factorization.space;
  const figures = [];
  for (const sides of [1, RIGHT_HAND_SIDES]) {
    const [x, b] = [device.array('f64', sides * length), device.array('f64', sides * length)];
    b.write(new Float64Array(b.length).fill(1));
    const time = await timed(device, () => factorization.apply(x, b));
    figures.push(besideCopy(`factor, solve for ${sides}`, time, bench));
  }
  return figures;
}

async function factorFigures(bench: Bench, A: HostMatrix, analysis: Analysis): Promise<Figure[]> {
  const { device } = bench;
  const { method, flops } = analysis;
  await device.scope(async () => {
    const small = await solid(device, WARM_UP_EDGE);
    await factorize(device, analyse(small, method), small);
  });
  const { seconds, made } = await clocked(device, () => factorize(device, analysis, A));
  const { backwardError } = await solveRefined(made, A, new Float64Array(A.rows).fill(1));
  const memory = formatBytes(scheduleFor(device, analysis).memory.totalBytes);
  const note = `${made.entries.toExponential(3)} entries, ${memory}, backward error ${backwardError.toExponential(1)}`;
  const figure = { name: `factor, ${method}`, seconds, gigaflops: flops / seconds / 1e9, note };
  return method === 'cholesky' ? [figure, ...(await solves(bench, made))] : [figure];
}

function factorBy(...methods: Method[]): Benchmark {
  return async (bench) => {
    const { device, cubesAlongEdge } = bench;
    const A = await solid(device, cubesAlongEdge ?? EDGE[sizeClassOf(device)]);
    const figures: Figure[] = [];
    for (const method of methods) {
      const { seconds, made } = await clocked(device, () => analyse(A, method));
      figures.push({
        name: `analysis, ${method}`,
        seconds,
        note: `${A.rows} unknowns, on one core of the host`,
      });
      figures.push(...(await device.scope(() => factorFigures(bench, A, made))));
    }
    return figures;
  };
}

export const factor = factorBy('cholesky');
export const pivoting = factorBy('ldlt', 'lu');
