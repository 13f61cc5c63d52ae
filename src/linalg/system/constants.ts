/**
 * Where all the rows of a connected part of the matrix sum to zero, the part floats: a constant on it is a null vector.
 * If every part floats, as in a pure Neumann problem, the solution with a mean of zero on each is taken.
 * If only some do, a constraint is missing.
 */
import { InputError } from '../../io/input-error.js';
import { connectedParts } from '../host/connected-parts.js';
import { norm, plus } from '../host/matrices.js';
import { imbalances, SUM_SLACK } from '../host/traits.js';
import type { LinearSystem } from './system.js';

/** The projection on the vectors that are constant on each connected part. */
function constantPart({ A, parts }: LinearSystem): (x: Float64Array) => Float64Array {
  const first = connectedParts(A, parts);
  const groupOf = (row: number) => parts * (first[Math.floor(row / parts)] as number) + (row % parts);
  const counts = new Uint32Array(A.rows);
  for (let row = 0; row < A.rows; row++) (counts[groupOf(row)] as number)++;
  return (x) => {
    const sums = new Float64Array(A.rows);
    x.forEach((value, row) => ((sums[groupOf(row)] as number) += value));
    return x.map((_, row) => (sums[groupOf(row)] as number) / (counts[groupOf(row)] as number));
  };
}

/** Gives the function that picks one among the solutions, where constants make them many. */
export function centring(system: LinearSystem): (x: Float64Array) => Float64Array {
  if (!system.traits.rowsSumToZero) return (x) => x;
  const means = constantPart(system);
  return (x) => plus(x, -1, means(x));
}

export function inconsistency(residual: number): InputError {
  return new InputError(
    'the matrix is singular, as every row sums to zero, and the right-hand side is inconsistent with it: ' +
      `a residual of ${residual.toExponential(2)} is left. On each connected part of the matrix, ` +
      'subtract a constant that makes it consistent, such as its mean, or fix one unknown',
  );
}

/** Where the columns of A sum to zero, so does Ax on each part, and the means of b are left over in any residual. */
function checkConsistency(system: LinearSystem, tolerance: number): void {
  if (!system.traits.columnsSumToZero) return;
  const leftOver = norm(constantPart(system)(system.b)) / norm(system.b);
  if (leftOver > tolerance) throw inconsistency(leftOver);
}

function checkNothingFloats({ A, parts }: LinearSystem): void {
  const first = connectedParts(A, parts);
  const isHeld = new Uint8Array(first.length);
  imbalances(A).forEach((imbalance, row) => {
    if (imbalance > SUM_SLACK) isHeld[first[Math.floor(row / parts)] as number] = 1;
  });
  const floating = first.filter((leader) => !isHeld[leader]);
  const [leader] = floating;
  if (leader === undefined) return;
  const size = floating.filter((other) => other === leader).length;
  throw new InputError(
    `the matrix is singular: a part of ${size} unknowns, from unknown ${leader + 1}, is coupled to no others, ` +
      'and its rows sum to zero. Fix one unknown of that part',
  );
}

/** Throws an InputError if constants leave the system with no solution, or with no natural choice among many. */
export function checkConstants(system: LinearSystem, tolerance: number): void {
  if (system.traits.rowsSumToZero) checkConsistency(system, tolerance);
  else if (!system.traits.isDominant) checkNothingFloats(system);
}
