/** The Wilson operator and its solvers, on random links and Gaussian sources. */
import type { Storage } from '../src/compute/program.js';
import { ODD } from '../src/lattice/geometry.js';
import { Momenta } from '../src/lattice/hmc/momenta.js';
import { HOP_FLOPS } from '../src/lattice/wilson/hop.js';
import type { SolverChoice } from '../src/lattice/quarks/sea.js';
import { schurSolver } from '../src/lattice/wilson/solvers.js';
import { WilsonOperator } from '../src/lattice/wilson/operator.js';
import { attainableTolerance } from '../src/linalg/attainable.js';
import { vectorIn } from '../src/linalg/operator.js';
import { nothingToSolve, solveOrFail } from '../src/linalg/solver.js';
import { assign } from '../src/linalg/vectors.js';
import { type Bench, besideCopy, type Figure, ratesOf, sizeClassOf, timed, timedOnce } from './benchmark.js';
import { quenchedLinks, randomLinks, wilsonQuark } from './lattice-fields.js';

/** On random links the critical value is 0.25. */
const KAPPA = 0.23;

/** Of CG on the normal equations, and of BiCGStab alike. */
const HOPS_PER_ITERATION = 4;

function wilsonOperator(bench: Bench, quark = wilsonQuark(KAPPA)): WilsonOperator {
  return new WilsonOperator(randomLinks(bench), quark);
}

const STORAGES = ['half', 'single', 'double'] as const;

function noise(M: WilsonOperator, storage: Storage) {
  const [drawn, vector] = [vectorIn(M.space, 'double'), vectorIn(M.space, storage)];
  M.setNoise(drawn, [{ seed: 1, step: 1, purpose: 0 }]);
  assign(vector, drawn);
  drawn.free();
  return vector;
}

function timeHop(M: WilsonOperator, storage: Storage) {
  const [source, result] = [noise(M, storage), vectorIn(M.space, storage)];
  return timed(M.space.device, () => M.hop(result, ODD, { factor: 1, source }));
}

export async function hop(bench: Bench): Promise<Figure[]> {
  const M = wilsonOperator(bench);
  const { threads } = bench.device.info;
  const figures = [];
  M.prepareHalf();
  for (const storage of bench.onlyHeadlines ? (['single'] as const) : STORAGES) {
    const time = await timeHop(M, storage);
    const notes = [`${time.bytes / bench.geometry.halfVolume} bytes a site`];
    if (threads) notes.push(`${(ratesOf(time).gigaflops / threads).toFixed(1)} GFLOP/s a thread`);
    figures.push({ ...besideCopy(`hop, ${storage}`, time, bench), note: notes.join('; ') });
  }
  return figures;
}

/** The even-odd operator, which is two hops and two clover blocks a site, and what each step of HMC adds to it. */
export async function clover(bench: Bench): Promise<Figure[]> {
  const { device, geometry } = bench;
  const M = wilsonOperator(bench, wilsonQuark(0.13, 1.5));
  const update = await timed(device, () => M.update());
  const figures: Figure[] = [];
  M.prepareHalf();
  for (const storage of STORAGES) {
    const [source, result] = [noise(M, storage), vectorIn(M.space, storage)];
    const time = await timed(device, () => M.apply(result, source));
    const note = `${time.bytes / geometry.halfVolume} bytes a site`;
    figures.push({ ...besideCopy(`clover, ${storage}`, time, bench), note });
    if (storage === 'half') continue;

    const momenta = new Momenta(M.links.gauge, storage);
    const force = await timed(device, () => M.kick(momenta, source, result, 1));
    figures.push({ name: `clover force, ${storage}`, ...ratesOf(force) });
  }
  return [...figures, { name: 'clover update', ...ratesOf(update) }];
}

/** Only the hops of the iterations that the solve needed count as its flops; the time includes everything. */
export async function solve(bench: Bench): Promise<Figure[]> {
  const { device, geometry } = bench;
  const M = wilsonOperator(bench);
  const hopRate = ratesOf(await timeHop(M, 'single')).gigaflops;
  const [b, x] = [noise(M, 'double'), vectorIn(M.space, 'double')];
  const goal = { tolerance: attainableTolerance(1e-14, device), maxIterations: 10_000 };

  async function timeSolver(choice: SolverChoice): Promise<Figure> {
    const inverse = schurSolver(choice)(M);
    const { iterations, residual } = await solveOrFail(inverse, x, b, goal);
    const time = await timed(device, () => solveOrFail(inverse, x, b, goal));
    const rates = ratesOf({
      ...time,
      flops: iterations * HOPS_PER_ITERATION * HOP_FLOPS * geometry.halfVolume,
    });
    return {
      name: `solve, ${choice.method}, ${choice.precision}`,
      ...rates,
      share: { value: rates.gigaflops / hopRate, of: 'single hop' },
      note: `${iterations} iterations to ${residual.toExponential(1)}`,
    };
  }

  const figures = [];
  for (const choice of [
    { method: 'bicgstab', precision: 'mixed' },
    { method: 'cg', precision: 'mixed' },
    { method: 'bicgstab', precision: 'double' },
    { method: 'cg', precision: 'double' },
  ] as const) {
    figures.push(await device.scope(() => timeSolver(choice)));
  }
  return figures;
}

/** With the non-perturbative c_sw of β = 6, the critical κ is 0.1352. */
const LIGHT = {
  quark: wilsonQuark(0.1348, 1.769),
  sweeps: { gpu: 200, cpu: 10 },
  goal: { tolerance: 1e-12, maxIterations: 50_000 },
};

/** A solve of a few rounds compiles the kernels, and records the iterations. */
const WARM_UP_TOLERANCE = 1e-4;

/** One system, solved by each method in each precision. A solve is long, so it is timed once. */
export async function light(bench: Bench): Promise<Figure[]> {
  const { device, onlyHeadlines } = bench;
  const size = sizeClassOf(device);
  if (onlyHeadlines && size === 'cpu') return [];
  const M = new WilsonOperator(await quenchedLinks(bench, LIGHT.sweeps[size]), LIGHT.quark);
  await M.update();
  const [b, x] = [noise(M, 'double'), vectorIn(M.space, 'double')];

  async function timeSolver(choice: SolverChoice) {
    const inverse = schurSolver(choice)(M);
    await solveOrFail(inverse, x, b, { ...LIGHT.goal, tolerance: WARM_UP_TOLERANCE });
    let report = nothingToSolve();
    const time = await timedOnce(device, async () => (report = await solveOrFail(inverse, x, b, LIGHT.goal)));
    return { ...report, time };
  }

  const figures = [];
  const methods = onlyHeadlines ? (['bicgstab'] as const) : (['bicgstab', 'cg'] as const);
  for (const method of methods) {
    let inDouble: number | undefined;
    for (const precision of STORAGES.toReversed()) {
      const { time, iterations, residual } = await device.scope(() => timeSolver({ method, precision }));
      inDouble ??= time.seconds;
      const gain =
        precision === 'double' ? '' : `; ${(inDouble / time.seconds).toFixed(2)} times as fast as double`;
      figures.push({
        ...besideCopy(`light quark, ${method}, ${precision}`, time, bench),
        note: `${iterations} iterations to ${residual.toExponential(1)}${gain}`,
      });
    }
  }
  return figures;
}
