/** Between A and the positive operator AA†, so that CG and BiCGStab can each invert either. */
import { type AdjointableOperator, type Operator, scratchIn, type Vector, vectorIn } from './operator.js';
import type { Report, Solver } from './solver.js';

/** AA†, which remembers its factor A. */
export interface NormalOperator extends Operator {
  readonly factor: AdjointableOperator;
}

export function normalOperator(A: AdjointableOperator): NormalOperator {
  const scratch = scratchIn(A.space);
  return {
    space: A.space,
    factor: A,
    apply(result, source) {
      A.adjoint.apply(scratch(source), source);
      A.apply(result, scratch(source));
    },
    prepareHalf:
      A.prepareHalf &&
      (() => {
        A.prepareHalf?.();
        scratch({ storage: 'half' });
      }),
  };
}

/** A⁻¹ = A†(AA†)⁻¹. In this order the residual of the normal equations is that of Ax = b. */
export function throughNormalEquations(solver: Solver): Solver<AdjointableOperator> {
  return (A) => {
    const inverse = solver(normalOperator(A));
    const y = vectorIn(A.space, inverse.precision);
    const { precision, resume } = inverse;

    async function finish(x: Vector, solving: Promise<Report>): Promise<Report> {
      const report = await solving;
      A.adjoint.apply(x, y);
      return report;
    }

    return {
      precision,
      solve: (x, b, goal) => finish(x, inverse.solve(y, b, goal)),
      resume: resume && ((x, b, goal, scale) => finish(x, resume(y, b, goal, scale))),
    };
  };
}

/** (AA†)⁻¹ = A†⁻¹A⁻¹. Each factor is solved to the goal, and the larger residual is reported. */
export function factorByFactor(solver: Solver): Solver<NormalOperator> {
  return ({ factor: A }) => {
    const [inverse, adjointInverse] = [solver(A), solver(A.adjoint)];
    const y = vectorIn(A.space, inverse.precision);
    return {
      precision: inverse.precision,
      async solve(x, b, goal) {
        const first = await inverse.solve(y, b, goal);
        if (first.stop !== 'converged') return first;
        const second = await adjointInverse.solve(x, y, goal);
        const residual = Math.max(first.residual, second.residual);
        const history = [...first.history, ...second.history];
        return { ...second, iterations: history.length, residual, history };
      },
    };
  };
}
