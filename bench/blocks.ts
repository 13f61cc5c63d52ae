/** Five pairs of flavours as one block, beside the same five solved in turn. */
import type { SolverChoice } from '../src/lattice/quarks/sea.js';
import { PURPOSE } from '../src/lattice/random-purposes.js';
import { WilsonOperator } from '../src/lattice/wilson/operator.js';
import { normalSolver } from '../src/lattice/wilson/solvers.js';
import { normalOperator } from '../src/linalg/normal-equations.js';
import { vectorIn } from '../src/linalg/operator.js';
import { solveOrFail } from '../src/linalg/solver.js';
import { type Bench, besideCopy, type Figure, timed } from './benchmark.js';
import { quenchedLinks, wilsonQuark } from './lattice-fields.js';

const PAIRS = [0, 1, 2, 3, 4];

/** A quenched field stands in for one of ten flavours. Here the critical κ is about 0.157. */
const QUARK = wilsonQuark(0.155);
const HEATBATH_SWEEPS = 20;

/** As in a force. */
const GOAL = { tolerance: 1e-9, maxIterations: 20_000 };

/** Solves for the pseudofermions of these blocks of pairs, one block after the other. */
async function timeSolves(M: WilsonOperator, choice: SolverChoice, blocks: readonly number[][]) {
  const inverse = normalSolver(choice, M.columns)(normalOperator(M));
  const X = vectorIn(M.space, 'double');
  const sources = blocks.map((pairs) => {
    const phi = vectorIn(M.space, 'double');
    const streams = pairs.map((pair) => ({ seed: 1, step: 1, purpose: PURPOSE.pseudofermions + pair }));
    M.setNoise(X, streams);
    M.apply(phi, X);
    return phi;
  });
  let iterations = 0;
  const time = await timed(M.space.device, async () => {
    iterations = 0;
    for (const phi of sources) iterations += (await solveOrFail(inverse, X, phi, GOAL)).iterations;
  });
  return { time, iterations: Math.round(iterations / blocks.length) };
}

export async function block(bench: Bench): Promise<Figure[]> {
  const { device } = bench;
  const M = new WilsonOperator(await quenchedLinks(bench, HEATBATH_SWEEPS), QUARK);
  await M.update();
  const singly = PAIRS.map((pair) => [pair]);
  const figures = [];
  for (const method of ['cg', 'bicgstab'] as const) {
    const choice = { method, precision: 'mixed' } as const;
    const inTurn = await device.scope(() => timeSolves(M, choice, singly));
    const together = await device.scope(() => timeSolves(M.withColumns(PAIRS.length), choice, [PAIRS]));
    const gain = (key: 'seconds' | 'bytes') => (inTurn.time[key] / together.time[key]).toFixed(2);
    figures.push(
      {
        ...besideCopy(`five pairs in turn, ${method}`, inTurn.time, bench),
        note: `${inTurn.iterations} iterations each`,
      },
      {
        ...besideCopy(`five pairs as a block, ${method}`, together.time, bench),
        note: `${together.iterations} iterations; ${gain('seconds')} times as fast, with 1/${gain('bytes')} of the bytes`,
      },
    );
  }
  return figures;
}
