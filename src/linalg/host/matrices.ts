/** Plain operations on matrices and vectors in the host's memory, in IEEE doubles whatever the device has. */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { sortedByKey } from './counting-sort.js';

/** A call costs some 20 ns. The few loops that a large solve waits for are written out. */
export function forEachEntry(
  { rows, rowStart, column, values }: HostMatrix,
  visit: (row: number, column: number, value: number, entry: number) => void,
): void {
  for (let row = 0; row < rows; row++) {
    const end = rowStart[row + 1] as number;
    for (let entry = rowStart[row] as number; entry < end; entry++) {
      visit(row, column[entry] as number, values[entry] as number, entry);
    }
  }
}

/** Where an entry is stored, if it is. */
export function findEntry({ rowStart, column }: HostMatrix, row: number, wanted: number): number | undefined {
  let low = rowStart[row] as number;
  let high = rowStart[row + 1] as number;
  while (low < high) {
    const middle = low + ((high - low) >>> 1);
    if (column[middle] === wanted) return middle;
    if ((column[middle] as number) < wanted) low = middle + 1;
    else high = middle;
  }
  return undefined;
}

export function valueAt(matrix: HostMatrix, row: number, column: number): number {
  const entry = findEntry(matrix, row, column);
  return entry === undefined ? 0 : (matrix.values[entry] as number);
}

export function diagonalOf(matrix: HostMatrix): Float64Array {
  return new Float64Array(Math.min(matrix.rows, matrix.columns)).map((_, row) => valueAt(matrix, row, row));
}

export function transposed(matrix: HostMatrix): HostMatrix {
  const rowOf = new Uint32Array(matrix.column.length);
  forEachEntry(matrix, (row, _column, _value, entry) => (rowOf[entry] = row));
  const { start, items } = sortedByKey(matrix.column, matrix.columns);
  return {
    rows: matrix.columns,
    columns: matrix.rows,
    rowStart: start,
    column: items.map((entry) => rowOf[entry] as number),
    values: new Float64Array(items.length).map((_, at) => matrix.values[items[at] as number] as number),
  };
}

/** Σⱼ term(aᵢⱼ, j) for every row i. */
export function rowSums(
  { rows, rowStart, column, values }: HostMatrix,
  term: (value: number, column: number) => number,
): Float64Array {
  const sums = new Float64Array(rows);
  for (let row = 0, entry = 0; row < rows; row++) {
    for (const end = rowStart[row + 1] as number; entry < end; entry++)
      (sums[row] as number) += term(values[entry] as number, column[entry] as number);
  }
  return sums;
}

export function times({ rows, rowStart, column, values }: HostMatrix, x: Float64Array): Float64Array {
  const product = new Float64Array(rows);
  for (let row = 0, entry = 0; row < rows; row++) {
    let sum = 0;
    for (const end = rowStart[row + 1] as number; entry < end; entry++)
      sum += (values[entry] as number) * (x[column[entry] as number] as number);
    product[row] = sum;
  }
  return product;
}

export function scaled(x: Float64Array, factor: number): Float64Array {
  return x.map((value) => factor * value);
}

/** x + factor · y */
export function plus(x: Float64Array, factor: number, y: Float64Array): Float64Array {
  return x.map((value, at) => value + factor * (y[at] as number));
}

/** The vectors of this length that lie end to end in one array, which they go on sharing. */
export function cutInto(all: Float64Array, length: number): Float64Array[] {
  return Array.from({ length: all.length / length }, (_, k) => all.subarray(k * length, (k + 1) * length));
}

export function maximumNorm(x: Float64Array): number {
  return x.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
}

/** A power of two near a positive number, and 1 for zero. It and its reciprocal scale a number without rounding. */
export function powerOfTwoNear(size: number): number {
  return size > 0 ? 2 ** Math.min(Math.max(Math.round(Math.log2(size)), -1022), 1022) : 1;
}

/** Euclidean. The squares neither overflow nor underflow. */
export function norm(x: Float64Array): number {
  const unit = powerOfTwoNear(maximumNorm(x));
  return unit * Math.sqrt(x.reduce((sum, value) => sum + (value / unit) ** 2, 0));
}
