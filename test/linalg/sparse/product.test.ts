import { expect, it } from 'vitest';
import { firstZeroDiagonal } from '../../../src/linalg/sparse/diagonal.js';
import type { HostMatrix } from '../../../src/linalg/sparse/host-matrix.js';
import { SparseMatrix } from '../../../src/linalg/sparse/matrix.js';
import { matrixProduct, multiplyInto } from '../../../src/linalg/sparse/product.js';
import { Transposition } from '../../../src/linalg/sparse/transposition.js';
import { setScaled } from '../../../src/linalg/vectors.js';
import { onEachBackend } from '../../support/devices.js';
import { entriesOf, hostMatrix } from '../../support/sparse.js';

/** Rows of 0 to 6 small whole numbers, so that every sum is exact, and one row that is full. */
function ragged(rows: number, columns: number): HostMatrix {
  const rowOf = (row: number) =>
    Array.from({ length: row === 5 ? columns : row % 7 }, (_, k) => [
      (11 * row + 17 * k) % columns,
      ((row + k) % 9) - 4,
    ]);
  return hostMatrix(
    Array.from({ length: rows }, (_, row) => rowOf(row)),
    columns,
  );
}

function plainProduct(A: HostMatrix, B: HostMatrix, factor = 1): HostMatrix {
  const rows = Array.from({ length: A.rows }, () => new Map<number, number>());
  for (const [i, row] of rows.entries()) {
    for (const [k, a] of entriesOf(A, i)) {
      for (const [j, b] of entriesOf(B, k)) row.set(j, (row.get(j) ?? 0) + factor * a * b);
    }
  }
  return hostMatrix(rows, B.columns);
}

function plainTranspose(A: HostMatrix, factor = 1): HostMatrix {
  const rows = Array.from({ length: A.columns }, () => []);
  for (let i = 0; i < A.rows; i++) for (const [j, a] of entriesOf(A, i)) rows[j].push([i, factor * a]);
  return hostMatrix(rows, A.rows);
}

const layouts = [
  { stride: 1, threadsPerRow: 1 },
  { stride: 32, threadsPerRow: 1 },
];

await onEachBackend('operations on sparse matrices', (device) => {
  // The full row of the left one is longer than the back end has cursors for.
  const inner = device.target.workgroupSize > 1 ? 51 * device.target.subgroupSize + 1 : 4201;
  const [left, right] = [ragged(70, inner), ragged(inner, 53)];

  it.each(layouts)('multiplies two with stride $stride, and again with new values', async (layout) => {
    const A = await SparseMatrix.upload(device, left, { layout, precision: 'single' });
    const B = await SparseMatrix.upload(device, right, { layout, precision: 'single' });
    const C = await matrixProduct(A, B, { layout, precision: 'single' });
    expect(await C.download()).toEqual(plainProduct(left, right));

    const tripled = SparseMatrix.zeros(A.pattern, 'single');
    setScaled(tripled.values, 3, A.values);
    multiplyInto(C, tripled, B);
    expect(await C.download()).toEqual(plainProduct(left, right, 3));
  });

  it.skipIf(device.target.workgroupSize > 1).each([
    [
      'whose columns have equal remainders',
      hostMatrix(
        [0, 1, 0, 2].map((first) => [first, 3].map((j) => [4093 * j, 1 + j])),
        13_000,
      ),
    ],
    ['with a row that is too long to collect', ragged(inner, 1100)],
  ])('multiplies by one %s', async (_, wide) => {
    const narrow = ragged(70, wide.rows);
    const [A, B] = [await SparseMatrix.upload(device, narrow), await SparseMatrix.upload(device, wide)];
    const C = await matrixProduct(A, B, { precision: 'double' });
    expect(await C.download()).toEqual(plainProduct(narrow, wide));
  });

  it.each(layouts)('transposes one with stride $stride, and follows its values', async (layout) => {
    const A = await SparseMatrix.upload(device, left, { layout, precision: 'single' });
    const transposition = await Transposition.of(A);
    expect(await transposition.matrix.download()).toEqual(plainTranspose(left));

    A.values.write((await A.values.read()).map((value) => 3 * value));
    transposition.refresh();
    expect(await transposition.matrix.download()).toEqual(plainTranspose(left, 3));
  });

  it('bears a matrix with no entries', async () => {
    const nothing = hostMatrix([[], [], []]);
    const A = await SparseMatrix.upload(device, nothing, { precision: 'single' });
    expect(await (await matrixProduct(A, A, { precision: 'single' })).download()).toEqual(nothing);
    expect(await (await Transposition.of(A)).matrix.download()).toEqual(nothing);
  });

  it('finds the first diagonal entry that is zero or missing', async () => {
    const firstZero = async (...rows: Record<number, number>[]) => {
      const host = hostMatrix(rows.map((row) => Object.entries(row).map(([j, a]) => [Number(j), a])));
      return firstZeroDiagonal(await SparseMatrix.upload(device, host, { precision: 'single' }));
    };
    expect(await firstZero({ 0: 1 }, { 0: 1, 1: -2 })).toBeUndefined();
    expect(await firstZero({ 0: 1 }, { 1: 0 }, { 2: 0 })).toBe(1);
    expect(await firstZero({ 0: 1 }, { 0: 1 }, { 1: 1, 2: 1 })).toBe(1);
  });
});
