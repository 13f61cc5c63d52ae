/** Weak scaling of the Wilson solve: BiCGStab in mixed precision on random links, with a domain of one size a rank. */
import type { Device } from '../../src/compute/device.js';
import type { Extents } from '../../src/lattice/extents.js';
import { DIRECTIONS, Geometry } from '../../src/lattice/geometry.js';
import type { SolverChoice } from '../../src/lattice/quarks/sea.js';
import { WilsonOperator } from '../../src/lattice/wilson/operator.js';
import { schurSolver } from '../../src/lattice/wilson/solvers.js';
import { vectorIn } from '../../src/linalg/operator.js';
import { solveOrFail } from '../../src/linalg/solver.js';
import { randomLinks, wilsonQuark } from '../lattice-fields.js';

/** On random links the critical value is 0.25. */
const KAPPA = 0.23;
const GOAL = { tolerance: 1e-10, maxIterations: 10_000 };

export interface WilsonScalingOptions {
  /** By default each prime factor of the ranks' number goes to the direction that is split least, time first. */
  domains?: Extents;
  solver?: SolverChoice;
  /** Solves are repeated for at least this long. */
  leastSeconds?: number;
}

/** All but the lattice, the domains and `iterations` are for one iteration on one rank. */
export interface WilsonScaling {
  lattice: Extents;
  domains: Extents;
  /** Of one solve. */
  iterations: number;
  /** On the slowest rank. */
  seconds: number;
  /** The mean over the ranks, and a part of `seconds`. */
  waitingSeconds: number;
  flops: number;
  /** The fewest that the kernels must move through memory. */
  memoryBytes: number;
  /** Sent to other ranks. */
  bytes: number;
  messages: number;
  exchanges: number;
  sums: number;
}

function evenDomains(ranks: number): Extents {
  const domains: [number, number, number, number] = [1, 1, 1, 1];
  for (let rest = ranks, factor = 2; rest > 1;) {
    if (rest % factor === 0) {
      const least = DIRECTIONS.reduce((best, mu) => (domains[mu] <= domains[best] ? mu : best));
      domains[least] *= factor;
      rest /= factor;
    } else factor++;
  }
  return domains;
}

/** What this rank has spent so far. */
function spentBy(device: Device) {
  const phases = device.timings.totals();
  return {
    ...device.traffic,
    seconds: performance.now() / 1000,
    waitingSeconds: phases.find(({ phase }) => phase === 'waiting')?.seconds ?? 0,
    flops: phases.reduce((sum, { flops }) => sum + flops, 0),
    memoryBytes: phases.reduce((sum, { bytes }) => sum + bytes, 0),
  };
}

/** Every rank calls it, and gets the same figures. Each holds `extent`⁴ sites. */
export function wilsonScaling(
  device: Device,
  extent: number,
  options: WilsonScalingOptions = {},
): Promise<WilsonScaling> {
  const { ranks } = device;
  const { domains = evenDomains(ranks.size), leastSeconds = 1 } = options;
  const { solver = { method: 'bicgstab', precision: 'mixed' } } = options;
  const lattice: Extents = [
    extent * domains[0],
    extent * domains[1],
    extent * domains[2],
    extent * domains[3],
  ];
  const geometry = Geometry.of({ lattice, boundary: 'periodic', domains }, ranks);
  const slowest = (seconds: number) => ranks.max(Float64Array.of(seconds))[0] as number;

  return device.scope(async () => {
    const M = new WilsonOperator(randomLinks({ device, geometry }), wilsonQuark(KAPPA));
    const [b, x] = [vectorIn(M.space, 'double'), vectorIn(M.space, 'double')];
    M.setNoise(b, [{ seed: 1, step: 1, purpose: 0 }]);
    const inverse = schurSolver(solver)(M);
    const solve = () => device.phase('solve', () => solveOrFail(inverse, x, b, GOAL));

    // The first solve compiles the kernels, and brings the ranks into step.
    const { iterations } = await solve();
    const before = spentBy(device);
    let solves = 0;
    do {
      await solve();
      solves++;
    } while (slowest(performance.now() / 1000 - before.seconds) < leastSeconds);
    const after = spentBy(device);

    const each = (name: keyof typeof after) => (after[name] - before[name]) / (solves * iterations);
    return {
      lattice,
      domains,
      iterations,
      seconds: slowest(each('seconds')),
      waitingSeconds: (ranks.sum(Float64Array.of(each('waitingSeconds')))[0] as number) / ranks.size,
      flops: each('flops'),
      memoryBytes: each('memoryBytes'),
      bytes: each('bytes'),
      messages: 2 * geometry.split.length * each('exchanges'),
      exchanges: each('exchanges'),
      sums: each('sums'),
    };
  });
}
