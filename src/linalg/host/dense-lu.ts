/** Gaussian elimination with partial pivoting, for small matrices. It skips zeros, so a banded one costs little. */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { forEachEntry, rowSums } from './matrices.js';

/** Stands in for a pivot of zero, far below the rounding of rows that are scaled to 1. */
const TINY = 1e-20;

/** Gives b ↦ A⁻¹b. For a singular A the answer is huge, and is nearly a null vector. */
export function denseInverse(A: HostMatrix): (b: Float64Array) => Float64Array {
  const n = A.rows;
  const sizes = rowSums(A, Math.abs);
  const rows = Array.from({ length: n }, (_, origin) => ({ origin, entries: new Float64Array(n) }));
  type Row = (typeof rows)[number];
  const rowAt = (i: number) => (rows[i] as Row).entries;
  forEachEntry(A, (i, j, value) => (rowAt(i)[j] = value / (sizes[i] as number)));

  for (let k = 0; k < n; k++) {
    let best = k;
    for (let i = k; i < n; i++)
      if (Math.abs(rowAt(i)[k] as number) > Math.abs(rowAt(best)[k] as number)) best = i;
    [rows[k], rows[best]] = [rows[best] as Row, rows[k] as Row];
    const pivotRow = rowAt(k);
    const pivot = (pivotRow[k] ||= TINY);
    const last = pivotRow.findLastIndex((value) => value !== 0);
    for (let i = k + 1; i < n; i++) {
      const row = rowAt(i);
      const multiplier = ((row[k] as number) /= pivot);
      if (multiplier === 0) continue;
      for (let j = k + 1; j <= last; j++) (row[j] as number) -= multiplier * (pivotRow[j] as number);
    }
  }

  return (b) => {
    const x = Float64Array.from(rows, ({ origin }) => (b[origin] as number) / (sizes[origin] as number));
    function remainder(i: number, first: number, end: number): number {
      const row = rowAt(i);
      let rest = x[i] as number;
      for (let j = first; j < end; j++) rest -= (row[j] as number) * (x[j] as number);
      return rest;
    }
    for (let i = 0; i < n; i++) x[i] = remainder(i, 0, i);
    for (let i = n - 1; i >= 0; i--) x[i] = remainder(i, i + 1, n) / (rowAt(i)[i] as number);
    return x;
  };
}
