/** What one look at a square matrix tells about how to solve it. */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { diagonalOf, forEachEntry, maximumNorm, rowSums, transposed, valueAt } from './matrices.js';

/** Assembly in another order leaves aᵢⱼ and aⱼᵢ this far apart, beside the size of their rows. */
const SYMMETRY_SLACK = 1e-12;
/** A sum of a row's entries is zero if it is this small beside the sum of their sizes: files often have 15 digits. */
export const SUM_SLACK = 1e-14;
/** The same for a file with the 6 digits that C and C++ print by default. */
const PRINTING_SLACK = 1e-5;

export interface Traits {
  /** An entry that differs from its mirror image, unless the matrix is symmetric. */
  asymmetry: { row: number; column: number } | undefined;
  /** Σ|aᵢⱼ − aⱼᵢ| / Σ|aᵢⱼ|, over the stored entries. In a transport problem it grows with the cells' Péclet number. */
  skewness: number;
  zeroDiagonals: number;
  /** ±1 if every diagonal entry has that sign, and else 0. */
  diagonalSign: number;
  /** Symmetric, with every principal minor of order 2 positive: necessary for A or −A to be positive definite. */
  mayBeDefinite: boolean;
  /** The largest Σⱼ≠ᵢ|aᵢⱼ| / |aᵢᵢ|. */
  offDiagonalWeight: number;
  /** That weight is below 1 by more than rounding, so the matrix is not singular. */
  isDominant: boolean;
  rowsSumToZero: boolean;
  /** They do not, but might have before they were written with too few digits. */
  rowsNearlySumToZero: boolean;
  /** Looked at only where the rows sum to zero. */
  columnsSumToZero: boolean;
}

/** |Σⱼ aᵢⱼ| / Σⱼ|aᵢⱼ| for every row i, and 0 for an empty one. */
export function imbalances(matrix: HostMatrix, sizes = rowSums(matrix, Math.abs)): Float64Array {
  const sums = rowSums(matrix, (value) => value);
  return sums.map((sum, row) => (sum === 0 ? 0 : Math.abs(sum) / (sizes[row] as number)));
}

export function traitsOf(matrix: HostMatrix): Traits {
  const diagonal = diagonalOf(matrix);
  const roots = diagonal.map((value) => Math.sqrt(Math.abs(value)));
  const sizes = rowSums(matrix, Math.abs);
  let asymmetry: Traits['asymmetry'];
  let [failedMinors, differences] = [0, 0];
  forEachEntry(matrix, (row, column, value) => {
    if (row === column) return;
    const difference = Math.abs(value - valueAt(matrix, column, row));
    differences += difference;
    const slack = SYMMETRY_SLACK * Math.min(sizes[row] as number, sizes[column] as number);
    if (difference > slack) asymmetry ??= { row, column };
    if (Math.abs(value) >= (roots[row] as number) * (roots[column] as number)) failedMinors++;
  });

  const firstSign = Math.sign(diagonal[0] ?? 0);
  const diagonalSign = diagonal.every((value) => Math.sign(value) === firstSign) ? firstSign : 0;
  const weights = diagonal.map((value, row) =>
    value === 0 ? Infinity : (sizes[row] as number) / Math.abs(value) - 1,
  );
  const offDiagonalWeight = maximumNorm(weights);
  const imbalance = maximumNorm(imbalances(matrix, sizes));
  const rowsSumToZero = imbalance <= SUM_SLACK;
  return {
    asymmetry,
    skewness: differences / sizes.reduce((sum, size) => sum + size),
    zeroDiagonals: diagonal.reduce((count, value) => count + Number(value === 0), 0),
    diagonalSign,
    mayBeDefinite: !asymmetry && diagonalSign !== 0 && failedMinors === 0,
    offDiagonalWeight,
    isDominant: offDiagonalWeight < 1 - 2 * SUM_SLACK,
    rowsSumToZero,
    rowsNearlySumToZero: !rowsSumToZero && imbalance <= PRINTING_SLACK,
    columnsSumToZero:
      rowsSumToZero && (!asymmetry || maximumNorm(imbalances(transposed(matrix))) <= SUM_SLACK),
  };
}
