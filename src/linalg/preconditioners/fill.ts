/**
 * The pattern of incomplete factors. That of ILU(0) is A's own, stored zeros included, with the whole diagonal.
 * ILU(1) adds (i, j) wherever A has both (i, k) and (k, j) for some k below i and j.
 */
import { findEntry, forEachEntry, transposed } from '../host/matrices.js';
import type { HostMatrix } from '../sparse/host-matrix.js';
import { PreconditionerError } from './errors.js';

/** A full row and column early in the matrix make ILU(1) dense. It is given up at this many times A's entries. */
const MOST_GROWTH = 20;
const ALWAYS_ALLOWED = 2 ** 20;

type Extra = (row: number, include: (column: number) => void) => void;

function forEachColumn({ rowStart, column }: HostMatrix, row: number, visit: (column: number) => void): void {
  const end = rowStart[row + 1] as number;
  for (let entry = rowStart[row] as number; entry < end; entry++) visit(column[entry] as number);
}

/** The same matrix, with zeros stored on the diagonal and in the columns that `extra` names for each row. */
function widened(matrix: HostMatrix, extra: Extra): HostMatrix {
  const { rows, columns } = matrix;
  const most = Math.min(MOST_GROWTH * matrix.column.length + ALWAYS_ALLOWED, 2 ** 32 - 1);
  const rowStart = new Uint32Array(rows + 1);

  function listEntries(put: (entry: number, column: number) => void): void {
    const lastRowWith = new Int32Array(columns).fill(-1);
    let [row, entries] = [0, 0];
    function include(column: number): void {
      if (lastRowWith[column] === row) return;
      lastRowWith[column] = row;
      put(entries++, column);
    }
    for (; row < rows; row++) {
      forEachColumn(matrix, row, include);
      include(row);
      extra(row, include);
      if (entries > most)
        throw new PreconditionerError(`ILU(1) would fill in over ${most} entries; try ilu0 or amg`);
      rowStart[row + 1] = entries;
    }
  }

  listEntries(() => undefined);
  if (rowStart[rows] === matrix.column.length) return matrix;
  const column = new Uint32Array(rowStart[rows] as number);
  listEntries((entry, at) => (column[entry] = at));
  for (let row = 0; row < rows; row++) column.subarray(rowStart[row], rowStart[row + 1]).sort();
  const wide = { rows, columns, rowStart, column, values: new Float64Array(column.length) };
  forEachEntry(matrix, (row, at, value) => (wide.values[findEntry(wide, row, at) as number] = value));
  return wide;
}

/** A symmetric matrix may store a zero on one side only, but its factors need a symmetric pattern. */
export function withFill(matrix: HostMatrix, fill: 0 | 1, symmetric: boolean): HostMatrix {
  const mirror = symmetric ? transposed(matrix) : matrix;
  const own = widened(matrix, (row, include) => forEachColumn(mirror, row, include));
  if (fill === 0) return own;
  return widened(own, (i, include) =>
    forEachColumn(own, i, (k) => {
      if (k >= i) return;
      forEachColumn(own, k, (j) => {
        if (j > k) include(j);
      });
    }),
  );
}
