/** Sparse products and algebraic multigrid, on the 7-point Laplacian. */
import type { Device } from '../src/compute/device.js';
import { type Amg, amg, type AmgOptions } from '../src/linalg/amg/amg.js';
import { cg } from '../src/linalg/cg.js';
import { defectCorrection } from '../src/linalg/defect-correction.js';
import { type Vector, vectorIn } from '../src/linalg/operator.js';
import { solveOrFail } from '../src/linalg/solver.js';
import { SparseMatrix } from '../src/linalg/sparse/matrix.js';
import type { Layout } from '../src/linalg/sparse/pattern.js';
import { setScaled } from '../src/linalg/vectors.js';
import { type Bench, besideCopy, type Figure, sizeClassOf, timed, totalOf } from './benchmark.js';
import { laplacian, type Points } from './stencil.js';

/** Nodes along an edge. With 15 points and 95 nodes, the matrix is that of a flow on five million tetrahedra. */
const EDGES = { gpu: { 7: 200, 15: 95 }, cpu: { 7: 64, 15: 32 } };
/** In the largest array, which holds the values of AP, and in all of them, with room to spare. */
const BYTES_PER_ROW = { largest: 128, all: 1024 };
const GOAL = { tolerance: 1e-8, maxIterations: 200 };
const SAMPLES = 5;

function edgeFor({ device, cubesAlongEdge }: Bench, points: Points): number {
  if (cubesAlongEdge) return cubesAlongEdge;
  const { largestBufferBytes, memoryBytes } = device.info;
  const rows = Math.min(largestBufferBytes / BYTES_PER_ROW.largest, memoryBytes / BYTES_PER_ROW.all);
  return Math.min(EDGES[sizeClassOf(device)][points], Math.floor(Math.cbrt(rows)));
}

function filled({ space }: SparseMatrix, valueAt: (index: number) => number): Vector {
  return vectorIn(space, 'double').write(new Float64Array(space.length).map((_, index) => valueAt(index)));
}

function describeLayout({ stride, threadsPerRow }: Layout): string {
  if (stride > 1) return `slices of ${stride} rows`;
  return `CSR, ${threadsPerRow} ${threadsPerRow === 1 ? 'thread' : 'threads'} a row`;
}

async function singleProduct(
  bench: Bench,
  { pattern, values }: SparseMatrix,
  title: string,
): Promise<Figure> {
  const A = SparseMatrix.zeros(pattern, 'single');
  const [x, y] = [vectorIn(A.space, 'single'), vectorIn(A.space, 'single')];
  setScaled(A.values, 1, values);
  setScaled(x, 1, filled(A, Math.sin));
  const time = await timed(bench.device, () => A.apply(y, x));
  return { ...besideCopy('product, single', time, bench), note: title };
}

export async function product(bench: Bench): Promise<Figure[]> {
  const { device } = bench;
  const { subgroupSize, lanes } = device.target;
  const n = edgeFor(bench, 7);
  const chosen = await laplacian(device, n, 7);
  const figures = [await device.scope(() => singleProduct(bench, chosen, `7 points, ${n}³`))];
  if (bench.onlyHeadlines) return figures;

  const [x, y] = [filled(chosen, Math.sin), vectorIn(chosen.space, 'double')];
  const csr = [1, 2, 4, subgroupSize].map((threads) => ({
    stride: 1,
    threadsPerRow: Math.min(threads, subgroupSize),
  }));
  const layouts = [...csr, { stride: lanes, threadsPerRow: 1 }];

  for (const [name, layout] of new Map(layouts.map((layout) => [describeLayout(layout), layout]))) {
    const time = await device.scope(async () => {
      const A = await laplacian(device, n, 7, layout);
      return timed(device, () => A.apply(y, x));
    });
    const note = `7 points, ${n}³, double${name === describeLayout(chosen.pattern.layout) ? '; the one chosen' : ''}`;
    figures.push({ ...besideCopy(`product, ${name}`, time, bench), note });
  }
  return figures;
}

/** From nothing but A and b, so allocating and recording count. */
function setUpAndSolve(A: SparseMatrix, b: Vector, options: AmgOptions = {}) {
  const { device } = A.space;
  return device.scope(async () => {
    device.timings.reset();
    const preconditioner = await device.phase('set-up', () => amg(A, options));
    const report = await device.phase('solve', () => {
      const inverse = defectCorrection({ inner: cg({ precision: 'double', preconditioner }) })(A);
      return solveOrFail(inverse, vectorIn(A.space, 'double'), b, GOAL);
    });
    const phases = device.timings.totals();
    const secondsOf = (name: string) => phases.find(({ phase }) => phase === name)?.seconds ?? 0;
    return {
      setUp: secondsOf('set-up'),
      solve: secondsOf('solve'),
      compile: secondsOf('compile'),
      whole: totalOf(phases.filter(({ phase }) => phase !== 'compile')),
      phases,
      report,
    };
  });
}

async function wholeSolves(bench: Bench, A: SparseMatrix, title: string): Promise<Figure[]> {
  const { device } = bench;
  const b = filled(A, () => 1);
  const first = await setUpAndSolve(A, b);
  const samples = [];
  while (samples.length < SAMPLES) samples.push(await setUpAndSolve(A, b));
  samples.sort((p, q) => p.whole.seconds - q.whole.seconds);
  const { setUp, solve, whole, report } = samples[(SAMPLES - 1) / 2] ?? first;
  const outcome = `${report.iterations} iterations, true residual ${report.residual.toExponential(1)}`;
  const headline = { ...besideCopy('AMG set-up and CG', whole, bench), note: `${title}; ${outcome}` };
  if (bench.onlyHeadlines) return [headline];

  const { phases } = await setUpAndSolve(A, b, { part: (name, work) => device.phase(name, work) });
  return [
    headline,
    { name: 'AMG set-up and CG, the first time', seconds: first.whole.seconds, note: 'without compiling' },
    { name: 'AMG and CG, compiling', seconds: first.compile },
    { name: 'CG with AMG', seconds: solve },
    { name: 'AMG set-up', seconds: setUp },
    ...phases
      .filter(({ phase }) => phase !== 'solve')
      .map(({ phase, seconds }) => ({
        name: `AMG set-up: ${phase === 'set-up' ? 'the rest' : phase}`,
        seconds,
      })),
  ];
}

function describeLevels({ summary: { levels, operatorComplexity } }: Amg): string {
  return `rows ${levels.map(({ rows }) => rows).join(', ')}; operator complexity ${operatorComplexity.toFixed(2)}`;
}

function cycleAndRefresh(
  bench: Bench,
  title: string,
  A: SparseMatrix,
  options?: AmgOptions,
): Promise<Figure[]> {
  const { device } = bench;
  function replayed(launches: () => void) {
    const recording = device.record(launches);
    return timed(device, () => recording.replay());
  }
  return device.scope(async () => {
    const M = await amg(A, options);
    const [b, x] = [filled(A, Math.sin), vectorIn(A.space, 'double')];
    const [cycle, refresh] = [await replayed(() => M.apply(x, b)), await replayed(() => M.refresh())];
    return [
      { ...besideCopy(`AMG cycle, ${title}`, cycle, bench), note: describeLevels(M) },
      besideCopy(`AMG refresh, ${title}`, refresh, bench),
    ];
  });
}

/** A set-up makes some sixty arrays for each level, so a slow allocator shows in it. */
async function allocation(device: Device, length: number): Promise<Figure> {
  const { seconds } = await timed(device, () => device.array('f64', length).free());
  return { name: `allocate and free ${length} doubles`, seconds };
}

export async function multigrid(bench: Bench): Promise<Figure[]> {
  const { device } = bench;
  const [n, m] = [edgeFor(bench, 7), edgeFor(bench, 15)];
  const A = await laplacian(device, n, 7);
  const solves = await wholeSolves(bench, A, `7 points, ${n}³`);
  if (bench.onlyHeadlines) return solves;

  const pressure = await laplacian(device, m, 15);
  const velocity = new SparseMatrix(pressure.pattern, pressure.values, 3);
  return [
    ...solves,
    await allocation(device, 1),
    await allocation(device, n ** 3),
    ...(await cycleAndRefresh(bench, `7 points, ${n}³`, A)),
    ...(await cycleAndRefresh(bench, `15 points, ${m}³`, pressure)),
    ...(await cycleAndRefresh(bench, `15 points, ${m}³, upwinded, 3 components`, velocity, {
      upwinds: true,
    })),
  ];
}
