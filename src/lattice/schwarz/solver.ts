/** GCR with the additive Schwarz preconditioner, refined until the true residual meets the goal. */
import { bicgstab } from '../../linalg/bicgstab.js';
import { everyColumn } from '../../linalg/block-columns.js';
import { defectCorrection, orElse } from '../../linalg/defect-correction.js';
import { gcr, GcrWorkspace } from '../../linalg/gcr.js';
import type { Solver } from '../../linalg/solver.js';
import type { SolverChoice } from '../quarks/sea.js';
import { WilsonBlocks } from '../wilson/operator.js';
import { AdditiveSchwarz } from './preconditioner.js';
import { SCHWARZ_DEFAULTS } from './settings.js';

/**
 * Restarts stall GCR where an eigenvalue is very near zero, or beyond it. BiCGStab has none, and takes the same
 * preconditioner, which is linear. It takes over once GCR's iterations leave more than this share of the residual.
 */
const SLOWEST_RATE = 0.99;

/** GCR takes a block for one long vector. So it aims at a mean square that leaves no room for any column to miss. */
function asOneVector(solver: Solver, columns: number): Solver {
  const tightened: Solver = (A) => {
    const inverse = solver(A);
    return {
      precision: inverse.precision,
      async solve(x, b, goal) {
        const report = await inverse.solve(x, b, { ...goal, tolerance: goal.tolerance / Math.sqrt(columns) });
        // That aim may be below what rounding allows, and yet every column meet the goal.
        return report.residual <= goal.tolerance ? { ...report, stop: 'converged' } : report;
      },
    };
  };
  return columns === 1 ? solver : everyColumn(tightened, columns);
}

/**
 * For M̂ of one Wilson quark, its adjoint and their shifts, whose inverses share one workspace. Each solve begins by
 * copying its operator to the blocks, so it depends on nothing that came before, as reversibility asks.
 */
export function schwarzSolver(choice: SolverChoice, columns: number): Solver {
  const settings = { ...SCHWARZ_DEFAULTS, ...choice.schwarz };
  const { restart } = settings;
  const precision = choice.precision === 'double' ? 'double' : 'single';
  const inBlocks = choice.precision === 'half' ? 'half' : 'single';
  let shared: { like: WilsonBlocks; blocks: AdditiveSchwarz; workspace: GcrWorkspace } | undefined;

  return (M) => {
    if (!(M instanceof WilsonBlocks)) throw new TypeError('the Schwarz solver is for Wilson quarks');
    if (shared?.like.parts.A !== M.parts.A) {
      const workspace = new GcrWorkspace(M.space, precision, restart);
      shared = { like: M, blocks: new AdditiveSchwarz(M, settings, inBlocks), workspace };
    }
    const { blocks, workspace } = shared;
    const options = { precision, preconditioner: blocks.preconditionerOf(M) } as const;
    const usual = defectCorrection({
      inner: gcr({ ...options, restart, workspace, slowestRate: SLOWEST_RATE }),
    });
    const rescue = defectCorrection({ inner: bicgstab(options) });
    const inverse = asOneVector(orElse(usual, rescue), columns)(M);
    return {
      precision: inverse.precision,
      solve(x, b, goal) {
        blocks.load(M);
        return inverse.solve(x, b, goal);
      },
    };
  };
}
