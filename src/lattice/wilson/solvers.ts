/** The solvers for quarks, put together from those of `linalg`. */
import { bicgstab } from '../../linalg/bicgstab.js';
import { blockBicgstab } from '../../linalg/block-bicgstab.js';
import { blockCg } from '../../linalg/block-cg.js';
import { everyColumn } from '../../linalg/block-columns.js';
import { cg } from '../../linalg/cg.js';
import { defectCorrection } from '../../linalg/defect-correction.js';
import {
  factorByFactor,
  type NormalOperator,
  throughNormalEquations,
} from '../../linalg/normal-equations.js';
import { type AdjointableOperator, type Operator, vectorIn } from '../../linalg/operator.js';
import type { Inverse, Solver } from '../../linalg/solver.js';
import type { EvenOddField, SolverChoice } from '../quarks/sea.js';
import { schwarzSolver } from '../schwarz/solver.js';
import type { WilsonOperator } from './operator.js';

/** A Krylov method for one column, or its block form for more. */
function methodFor({ method, precision: mode }: SolverChoice, columns: number): Solver {
  const precision = mode === 'mixed' ? 'single' : 'double';
  if (columns === 1) return (method === 'cg' ? cg : bicgstab)({ precision });
  return (method === 'cg' ? blockCg : blockBicgstab)({ precision, columns });
}

/** Makes the true residual of every column meet the goal. */
function refined<A extends Operator>(inner: Solver<A>, columns: number): Solver<A> {
  const solver = defectCorrection({ inner });
  return columns === 1 ? solver : everyColumn(solver, columns);
}

/**
 * For M̂. With CG the refinement is outside the normal equations, so it is x that is held in double. Rounding the
 * solution of the normal equations, which is far larger, would leave a residual above 1e-14 for light quarks.
 */
export function schurSolver(choice: SolverChoice, columns = 1): Solver<AdjointableOperator> {
  if (choice.method === 'schwarz') return schwarzSolver(choice, columns);
  const method = methodFor(choice, columns);
  return refined(choice.method === 'cg' ? throughNormalEquations(method) : method, columns);
}

/** For M̂M̂†. */
export function normalSolver(choice: SolverChoice, columns = 1): Solver<NormalOperator> {
  if (choice.method === 'schwarz') return factorByFactor(schwarzSolver(choice, columns));
  const solver = refined(methodFor(choice, columns), columns);
  return choice.method === 'cg' ? solver : factorByFactor(solver);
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
