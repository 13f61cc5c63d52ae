/**
 * The V-cycle. From x = 0 it smooths, adds P times the next level's answer to R(b − Ax), and smooths again.
 * The sweeps are polynomials in WA and R = Pᵀ, so the same cycle with every A transposed is its adjoint.
 */
import type { Vector } from '../operator.js';
import type { SparseMatrix } from '../sparse/matrix.js';
import { addProduct, exactProduct, firstSweep, residual, sweep } from './steps.js';

/** What a cycle needs of a level. */
export interface Stage {
  b: Vector;
  /** A sweep reads one of these and writes the other. */
  iterates: readonly [Vector, Vector];
  weights: Vector;
  /** A, or its inverse where `isInverse`. */
  matrix: SparseMatrix;
  isInverse: boolean;
  transfers: { P: SparseMatrix; R: SparseMatrix } | undefined;
}

/** Takes the first stage's b, and returns the vector that will hold the answer. */
export function cycle(stages: readonly Stage[], dampings: readonly number[]): Vector {
  const [{ b, iterates, weights, matrix, isInverse, transfers }, ...coarser] = stages as [Stage, ...Stage[]];
  let [x, spare] = iterates;
  if (isInverse) {
    exactProduct(x, matrix, b);
    return x;
  }

  function smooth(damping: number) {
    sweep(spare, matrix, x, b, { weights, damping });
    [x, spare] = [spare, x];
  }

  const [first = 1, ...others] = dampings;
  firstSweep(x, matrix, b, { weights, damping: first });
  others.forEach(smooth);
  if (transfers && coarser[0]) {
    residual(spare, matrix, x, b);
    transfers.R.apply(coarser[0].b, spare);
    addProduct(x, transfers.P, cycle(coarser, dampings));
  }
  dampings.forEach(smooth);
  return x;
}
