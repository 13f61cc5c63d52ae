/**
 * The real system that is equivalent to a complex one. Each entry a + ib becomes the block [a −b; b a], and a vector
 * holds real and imaginary parts in turn. A Hermitian matrix becomes symmetric, and the pattern keeps its shape,
 * which suits incomplete factors (the K formulation of Day and Heroux).
 */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { forEachEntry } from './matrices.js';

export function realForm(real: HostMatrix, imaginary: Float64Array | undefined): HostMatrix {
  const startOf = (row: number) => real.rowStart[row] as number;
  const rowStart = new Uint32Array(2 * real.rows + 1).map(
    (_, row) => 2 * (startOf(Math.floor(row / 2)) + startOf(Math.ceil(row / 2))),
  );
  const column = new Uint32Array(4 * real.column.length);
  const values = new Float64Array(column.length);
  forEachEntry(real, (row, at, a, entry) => {
    const b = imaginary?.[entry] ?? 0;
    const upper = (rowStart[2 * row] as number) + 2 * (entry - startOf(row));
    const lower = (rowStart[2 * row + 1] as number) + 2 * (entry - startOf(row));
    column[upper] = column[lower] = 2 * at;
    column[upper + 1] = column[lower + 1] = 2 * at + 1;
    values[upper] = values[lower + 1] = a;
    values[upper + 1] = -b;
    values[lower] = b;
  });
  return { rows: 2 * real.rows, columns: 2 * real.columns, rowStart, column, values };
}
