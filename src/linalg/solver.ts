/** A solver turns an operator into its inverse. So mixed precision and preconditioning are wrappers that nest. */
import type { Precision, Storage } from '../compute/program.js';
import type { Operator, Vector } from './operator.js';

export interface Goal {
  /** For |b − Ax| / |b|. */
  tolerance: number;
  maxIterations: number;
  /** A bare Krylov method also stops once its residual is this fraction of the largest that it has had. */
  dropFromPeak?: number | undefined;
}

export type Stop = 'converged' | 'iteration limit' | 'stagnation' | 'breakdown' | 'inconsistent';

export interface Report {
  stop: Stop;
  iterations: number;
  /** |b − Ax| / |b|: recomputed from x by `defectCorrection`, the recursion's own by a bare Krylov method. */
  residual: number;
  /** The relative residual after each iteration. */
  history: number[];
  /** What went wrong, in plain words, where that is known. */
  cause?: string | undefined;
}

/** For b = 0. */
export function nothingToSolve(): Report {
  return { stop: 'converged', iterations: 0, residual: 0, history: [] };
}

export interface MethodOptions<M extends Operator = Operator> {
  precision: Precision;
  /** Applies M⁻¹, an approximation of A⁻¹. It acts from the right, so the residual stays that of Ax = b. */
  preconditioner?: M | undefined;
}

/** For a method that can hold its vectors in 16 bits, where the operator takes those. x and b are then in single. */
export type StorageOptions = Omit<MethodOptions, 'precision'> & { precision: Storage };

export interface Inverse<V = Vector> {
  /** Of the vectors that `solve` takes. */
  readonly precision: Precision;
  /** Of the vectors that it works with, where that is another. */
  readonly storage?: Storage | undefined;
  /** Solves Ax = b from x = 0, so the answer never depends on an earlier solve. */
  solve(x: V, b: V, goal: Goal): Promise<Report>;
  /** As `solve`, where b is nearly `scale` times the residual that the last call left: it keeps what that call learnt. */
  resume?: ((x: V, b: V, goal: Goal, scale: number) => Promise<Report>) | undefined;
}

/** It allocates all its workspace at once, so a job that does not fit fails before any long work. */
export type Solver<A extends Operator = Operator> = (operator: A) => Inverse;

const EXPLANATIONS: Record<Exclude<Stop, 'converged'>, string> = {
  'iteration limit':
    'the limit on iterations was reached; raise it, or try another method or double precision',
  stagnation: 'the residual stopped falling; try a looser tolerance, or a solver in double precision',
  breakdown:
    'the method broke down or diverged; try another method or double precision, unless the matrix is singular',
  inconsistent:
    'there is no solution: the matrix takes constants to zero, and the right-hand side is not in its range; for a symmetric matrix its entries must sum to zero',
};

/** Solves, and throws unless the goal was met. */
export async function solveOrFail<V>(inverse: Inverse<V>, x: V, b: V, goal: Goal): Promise<Report> {
  return requireConverged(await inverse.solve(x, b, goal), goal);
}

export function requireConverged(report: Report, goal: Goal): Report {
  if (report.stop === 'converged') return report;
  const cause = report.cause ? `${report.cause}: ` : '';
  throw new Error(
    `a solve did not converge: the residual is ${report.residual.toExponential(2)} after ${report.iterations} ` +
      `iterations, where ${goal.tolerance.toExponential()} was asked (${cause}${EXPLANATIONS[report.stop]})`,
  );
}
