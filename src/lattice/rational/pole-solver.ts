/**
 * Solves (K + σ)X = b for the poles of a rational function R(K) = c + Σ a / (K + σ): all together, and then each
 * on its own for whatever rounding has left of its true residual.
 *
 * A residual r in one pole changes R(K)b just as a change of at most share · |r| in b would, where the pole's share
 * is the largest part of R that it makes up. So each pole stops at the tolerance over its share.
 */
import type { Precision } from '../../compute/program.js';
import { MultiShiftCg, type ShiftedSystem } from '../../linalg/multi-shift-cg.js';
import { type Refinement, shiftedRefinement } from '../../linalg/multi-shift-refinement.js';
import { type Operator, type Vector, vectorIn } from '../../linalg/operator.js';
import { type Goal, requireConverged } from '../../linalg/solver.js';
import { axpby, setScaled } from '../../linalg/vectors.js';
import type { Sea, SolverChoice } from '../quarks/sea.js';
import type { Approximation } from './approximation.js';
import type { Range } from './zolotarev.js';

/** How far a joint solve goes. In single precision, further steps no longer bring X closer. */
const REACH = { single: 1e-7, double: 0 };

/** For a tighter goal, refining every pole moves more bytes than a joint solve in double does. */
const TIGHTEST_FROM_SINGLE = 1e-8;

/** However small its share, a pole is solved this far. */
const LOOSEST_TOLERANCE = 0.1;

export interface PoleTask {
  R: Approximation;
  goal: Goal;
  /**
   * For a force, whose errors the accept step corrects: its precision. A joint solve in at least that precision is
   * taken at its word, which saves a product and a wait for the device at each pole.
   */
  forcePrecision?: Precision;
  /** Is told how far the spectrum of K was seen to reach. It may throw. */
  onSpectrum?: ((seen: Range) => void) | undefined;
}

/** A lone pole with a tight goal has no joint solve: refinement from zero is CG in mixed precision. */
function jointPrecision({ R, goal, onSpectrum }: PoleTask, choice: SolverChoice): Precision | undefined {
  if (choice.precision === 'double') return 'double';
  if (goal.tolerance >= TIGHTEST_FROM_SINGLE) return 'single';
  return R.poles.length > 1 || onSpectrum ? 'double' : undefined;
}

function isTrusted({ forcePrecision }: PoleTask, joint: Precision, tolerance: number): boolean {
  if (!forcePrecision) return false;
  return joint === 'double' || (forcePrecision === 'single' && tolerance >= REACH.single);
}

export class PoleSolver {
  /** Tasks of one precision share a solver. */
  private readonly joint = new Map<PoleTask, MultiShiftCg>();
  private readonly refine: Refinement;
  private readonly X: Vector;

  /** It allocates for these tasks, and takes no others. */
  constructor(
    K: Operator,
    tasks: readonly PoleTask[],
    private readonly sea: Pick<Sea, 'solver' | 'onSolved'>,
  ) {
    for (const precision of ['single', 'double'] as const) {
      const alike = tasks.filter((task) => jointPrecision(task, sea.solver) === precision);
      if (alike.length === 0) continue;
      const solver = new MultiShiftCg(K, {
        precision,
        capacity: Math.max(...alike.map(({ R }) => R.poles.length)),
        maxIterations: Math.max(...alike.map(({ goal }) => goal.maxIterations)),
      });
      for (const task of alike) this.joint.set(task, solver);
    }
    this.refine = shiftedRefinement(K, sea.solver.precision === 'double' ? 'double' : 'single');
    this.X = vectorIn(K.space, 'double');
  }

  /** result = R(K)b, with both in double. */
  apply(task: PoleTask, result: Vector, b: Vector): Promise<void> {
    setScaled(result, task.R.constant, b);
    const solutions = task.R.poles.map(() => this.X);
    return this.solve(task, b, solutions, (residue) => axpby(residue, this.X, 1, result));
  }

  /** Sets each pole's solution in turn, in either precision, and tells `onPole` of it. */
  solve(
    task: PoleTask,
    b: Vector,
    solutions: readonly Vector[],
    onPole?: (residue: number) => void,
  ): Promise<void> {
    const { X } = this;
    const joint = this.joint.get(task);
    const poles = task.R.poles.map((pole, index) => ({
      ...pole,
      index,
      tolerance: Math.min(task.goal.tolerance / pole.share, LOOSEST_TOLERANCE),
    }));

    return b.device.phase('solve', async () => {
      let iterations = joint ? await solveJointly(joint, task, b, poles) : 0;
      for (const pole of poles) {
        const solution = solutions[pole.index] as Vector;
        if (joint && isTrusted(task, joint.precision, pole.tolerance))
          joint.copySolution(solution, pole.index);
        else {
          if (joint) joint.copySolution(X, pole.index);
          else X.clear();
          const goal = { ...task.goal, tolerance: pole.tolerance };
          iterations += requireConverged(await this.refine(X, b, pole.shift, goal), goal).iterations;
          if (solution !== X) setScaled(solution, 1, X);
        }
        onPole?.(pole.residue);
      }
      this.sea.onSolved(iterations);
    });
  }
}

/** Gives the number of iterations. A spectrum out of range is reported before a failure, which it may have caused. */
async function solveJointly(
  solver: MultiShiftCg,
  { goal, onSpectrum }: PoleTask,
  b: Vector,
  poles: readonly ShiftedSystem[],
): Promise<number> {
  const reach = REACH[solver.precision];
  const systems = poles.map(({ shift, tolerance }) => ({ shift, tolerance: Math.max(tolerance, reach) }));
  const report = await solver.solve(b, systems);
  const seen = onSpectrum && (await solver.spectrumSeen());
  if (seen) onSpectrum(seen);
  return requireConverged(report, goal).iterations;
}
