/** The solvers for quarks, put together from those of `linalg`. */
import type { Device } from '../../compute/device.js';
import { bicgstab } from '../../linalg/bicgstab.js';
import { cg } from '../../linalg/cg.js';
import { defectCorrection } from '../../linalg/defect-correction.js';
import {
  factorByFactor,
  type NormalOperator,
  throughNormalEquations,
} from '../../linalg/normal-equations.js';
import { type AdjointableOperator, vectorIn } from '../../linalg/operator.js';
import type { Inverse, Solver } from '../../linalg/solver.js';
import type { EvenOddField, WilsonOperator } from './wilson.js';

export interface SolverChoice {
  method: 'cg' | 'bicgstab';
  precision: 'mixed' | 'double';
}

/** A double on `webgpu` has 48 bits, and rounding alone leaves a true residual of some 1e-14. */
export function attainableTolerance(tolerance: number, device: Device): number {
  return device.info.backend === 'webgpu' ? Math.max(tolerance, 1e-12) : tolerance;
}

function refined({ method, precision }: SolverChoice): Solver {
  const inner = { cg, bicgstab }[method]({ precision: precision === 'mixed' ? 'single' : 'double' });
  return defectCorrection({ inner });
}

/** For M̂. */
export function schurSolver(choice: SolverChoice): Solver<AdjointableOperator> {
  return choice.method === 'cg' ? throughNormalEquations(refined(choice)) : refined(choice);
}

/** For M̂M̂†. */
export function normalSolver(choice: SolverChoice): Solver<NormalOperator> {
  return choice.method === 'cg' ? refined(choice) : factorByFactor(refined(choice));
}

/** The workspace of each, in bytes for every real of one vector. */
export function workspaceBytesPerReal({ method, precision }: SolverChoice): {
  schur: number;
  normal: number;
} {
  const innerVectors = 2 + (method === 'cg' ? 3 : 5);
  const oneSolver = 8 + innerVectors * (precision === 'mixed' ? 4 : 8);
  const [scratch, intermediate] = [4 + 8, 8];
  if (method === 'cg') return { schur: oneSolver + scratch + intermediate, normal: oneSolver };
  return { schur: oneSolver, normal: 2 * oneSolver + intermediate };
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
