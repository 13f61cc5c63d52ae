/** The solvers for quarks, put together from those of `linalg`. */
import type { Precision, Storage } from '../../compute/program.js';
import { steadyBicgstab } from '../../linalg/bicgstab.js';
import { blockBicgstab } from '../../linalg/block-bicgstab.js';
import { blockCg } from '../../linalg/block-cg.js';
import { everyColumn } from '../../linalg/block-columns.js';
import { cg } from '../../linalg/cg.js';
import { craig } from '../../linalg/craig.js';
import { defectCorrection, orElse } from '../../linalg/defect-correction.js';
import {
  factorByFactor,
  type NormalOperator,
  throughNormalEquations,
} from '../../linalg/normal-equations.js';
import { type AdjointableOperator, type Operator, type Space, vectorIn } from '../../linalg/operator.js';
import type { Inverse, Solver } from '../../linalg/solver.js';
import type { EvenOddField, SolverChoice } from '../quarks/sea.js';
import { schwarzSolver } from '../schwarz/solver.js';
import type { WilsonOperator } from './operator.js';
import { SPINOR_REALS } from './spinor.js';

/** Below this many sites of a parity on one device, the fields of a solve stay in a GPU's cache, and 16 bits gain little. */
const FEWEST_SITES_FOR_HALF = 2 ** 17;

/** On `webgpu` no gain has been shown. A dry run has the lanes of a GPU, and so counts the memory. */
function halfPaysIn({ device, length }: Space): boolean {
  const isCuda = device.target.lanes > 1 && device.info.backend !== 'webgpu';
  return isCuda && length >= FEWEST_SITES_FOR_HALF * SPINOR_REALS;
}

/** A Krylov method, and its form for a block of columns, which has no 16 bits. */
interface Method<A extends Operator> {
  alone: (options: { precision: Storage }) => Solver<A>;
  block: (options: { precision: Precision; columns: number }) => Solver<A>;
  /** Whether a light quark needs few more iterations in 16 bits, so that `mixed` precision may take those. */
  bearsHalf: boolean;
}

const BICGSTAB: Method<Operator> = { alone: steadyBicgstab, block: blockBicgstab, bearsHalf: true };

/** On M̂M̂† itself, rounding parts the residual from the true one by the square of the condition of M̂. */
const CG: Method<Operator> = { alone: cg, block: blockCg, bearsHalf: false };

/**
 * The refinement is outside the normal equations, so it is x that is held in double. Rounding the solution of the
 * normal equations, which is far larger, would leave a residual above 1e-14 for light quarks.
 */
const CG_THROUGH_NORMAL_EQUATIONS: Method<AdjointableOperator> = {
  alone: craig,
  block: (options) => throughNormalEquations(blockCg(options)),
  bearsHalf: true,
};

/** Makes the true residual of every column meet the goal. */
function refined<A extends Operator>(method: Method<A>, choice: SolverChoice, columns: number): Solver<A> {
  const { precision: mode } = choice;
  if (columns > 1) {
    const inner = method.block({ precision: mode === 'double' ? mode : 'single', columns });
    return everyColumn(defectCorrection({ inner }), columns);
  }
  const refinedFrom = (precision: Storage) => defectCorrection({ inner: method.alone({ precision }) });
  if (mode !== 'mixed') return refinedFrom(mode);
  const [half, single] = [refinedFrom('half'), refinedFrom('single')];
  return (A) => (method.bearsHalf && halfPaysIn(A.space) ? orElse(half, single) : single)(A);
}

/** For M̂. */
export function schurSolver(choice: SolverChoice, columns = 1): Solver<AdjointableOperator> {
  if (choice.method === 'schwarz') return schwarzSolver(choice, columns);
  return refined(choice.method === 'cg' ? CG_THROUGH_NORMAL_EQUATIONS : BICGSTAB, choice, columns);
}

/** For M̂M̂†. */
export function normalSolver(choice: SolverChoice, columns = 1): Solver<NormalOperator> {
  if (choice.method === 'schwarz') return factorByFactor(schwarzSolver(choice, columns));
  return choice.method === 'cg'
    ? refined(CG, choice, columns)
    : factorByFactor(refined(BICGSTAB, choice, columns));
}

/** Solves Mx = b on the whole lattice through the even sites. The odd sites' equations then hold exactly. */
export function evenOdd(solver: Solver<AdjointableOperator>): (M: WilsonOperator) => Inverse<EvenOddField> {
  return (M) => {
    const inverse = solver(M);
    const reduced = vectorIn(M.space, inverse.precision);
    return {
      precision: inverse.precision,
      async solve(x, b, goal) {
        M.reduceSource(reduced, b);
        const report = await inverse.solve(x.even, reduced, goal);
        M.completeOdd(x.odd, x.even, b.odd);
        return report;
      },
    };
  };
}
