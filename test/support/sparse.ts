/** Sparse matrices on the host, for tests. */
import type { HostMatrix } from '../../src/linalg/sparse/host-matrix.js';

/** From the entries of each row, as pairs of column and value in any order. */
export function hostMatrix(rows: Iterable<[number, number]>[], columns = rows.length): HostMatrix {
  const sorted = rows.map((row) => [...row].sort(([a], [b]) => a - b));
  const rowStart = new Uint32Array(rows.length + 1);
  sorted.forEach((row, index) => (rowStart[index + 1] = rowStart[index] + row.length));
  const entries = sorted.flat();
  return {
    rows: rows.length,
    columns,
    rowStart,
    column: Uint32Array.from(entries, ([column]) => column),
    values: Float64Array.from(entries, ([, value]) => value),
  };
}

export function hostProduct({ rows, rowStart, column, values }: HostMatrix, x: ArrayLike<number>): number[] {
  return Array.from({ length: rows }, (_, row) => {
    let sum = 0;
    for (let entry = rowStart[row]; entry < rowStart[row + 1]; entry++)
      sum += values[entry] * x[column[entry]];
    return sum;
  });
}

export function entriesOf({ rowStart, column, values }: HostMatrix, row: number): [number, number][] {
  return Array.from(column.subarray(rowStart[row], rowStart[row + 1]), (j, k) => [
    j,
    values[rowStart[row] + k],
  ]);
}
