import { expect, it } from 'vitest';
import { IncompleteLu } from '../../../src/linalg/preconditioners/ilu.js';
import { jacobi } from '../../../src/linalg/preconditioners/jacobi.js';
import { Schedule } from '../../../src/linalg/preconditioners/levels.js';
import { SparseMatrix } from '../../../src/linalg/sparse/matrix.js';
import { denseSolve } from '../../support/dense.js';
import { largestDifference, onEachBackend } from '../../support/devices.js';
import { gridMatrix, sparseOf } from '../../support/matrix-files.js';
import { seededNormals } from '../../support/seeded-normals.js';
import { hostMatrix, hostProduct } from '../../support/sparse.js';

const normal = seededNormals(3);
const dot = (x, y) => x.reduce((sum, value, i) => sum + value * y[i], 0);

/** M = LU by the textbook: dense elimination that tracks each entry's level of fill. */
function plainIlu(dense: number[][], fill: number): number[][] {
  const a = dense.map((row) => [...row]);
  const level = dense.map((row, i) => row.map((value, j) => (value !== 0 || i === j ? 0 : Infinity)));
  a.forEach((row, i) => {
    for (let k = 0; k < i; k++) {
      if (level[i][k] > fill) continue;
      row[k] /= a[k][k];
      for (let j = k + 1; j < a.length; j++) {
        row[j] -= row[k] * a[k][j];
        level[i][j] = Math.min(level[i][j], level[i][k] + level[k][j] + 1);
      }
    }
    a[i] = row.map((value, j) => (level[i][j] > fill ? 0 : value));
  });
  const term = (i, j, k) => (k > i || k > j ? 0 : (k === i ? 1 : a[i][k]) * a[k][j]);
  return a.map((row, i) => row.map((_, j) => row.reduce((sum, __, k) => sum + term(i, j, k), 0)));
}

function scattered(size: number, threshold: number): number[][] {
  const entry = (i, j) => (i === j ? 12 + normal() : normal() > threshold ? normal() : 0);
  return Array.from({ length: size }, (_, i) => Array.from({ length: size }, (_, j) => entry(i, j)));
}

await onEachBackend('preconditioners', (device, name) => {
  async function applied(operator, b: number[]) {
    const [x, source] = [device.array('f64', b.length), device.array('f64', b.length).write(b)];
    device.record(() => operator.apply(x, source)).replay();
    return [...(await x.read())];
  }

  it.each([
    ['a grid', 0, gridMatrix(6, { drift: 0.4 })],
    ['a scattered matrix', 1, scattered(40, 1.2)],
    ...(name === 'cpu'
      ? [
          ['a grid', 1, gridMatrix(6, { drift: 0.4 })],
          ['a scattered matrix', 0, scattered(40, 0.5)],
        ]
      : []),
  ])('on %s, ILU(%i) and its adjoint are those of the textbook', async (_, fill, dense) => {
    const ilu = await IncompleteLu.of(device, sparseOf(dense), { fill, symmetric: false });
    const M = plainIlu(dense, fill);
    const transpose = M.map((row, i) => row.map((_, j) => M[j][i]));
    const b = dense.map(() => normal());
    expect(largestDifference(await applied(ilu, b), denseSolve(M, b))).toBeLessThan(1e-12);
    expect(largestDifference(await applied(ilu.adjoint, b), denseSolve(transpose, b))).toBeLessThan(1e-12);
  });

  it('ILU(0) inverts tridiagonal chains, in wide levels and then in thousands of narrow ones', async () => {
    const [chains, wide, size] = [700, 2100, 9000];
    const before = (i) => (i < wide ? i - chains : i - 1);
    const rows = Array.from({ length: size }, (_, i) => [[i, 4]]);
    for (let i = chains; i < size; i++) {
      rows[i].push([before(i), -1.5]);
      rows[before(i)].push([i, -2]);
    }
    const A = hostMatrix(rows);
    const x = rows.map(() => normal());
    const ilu = await IncompleteLu.of(device, A, { fill: 0, symmetric: false });
    expect(largestDifference(await applied(ilu, hostProduct(A, x)), x)).toBeLessThan(1e-12);
    expect(new Schedule(device, A, 'lower').launches((longest) => longest).length).toBeLessThan(10);
  });

  it('ILU names the row of a zero pivot', async () => {
    const cancelling = sparseOf([
      [3, 1, 0],
      [1, 1 / 3, 1],
      [0, 1, 1],
    ]);
    await expect(
      IncompleteLu.of(device, cancelling, { fill: 0, symmetric: true, definite: true }),
    ).rejects.toThrow(/ILU\(0\) met a zero pivot .* row 2; try/);
  });

  it('Jacobi divides by the diagonal, and names a row that has none', async () => {
    const of = async (dense) => jacobi(await SparseMatrix.upload(device, sparseOf(dense)));
    expect(
      await applied(
        (
          await of([
            [2, 1],
            [3, -4],
          ])
        ).adjoint,
        [1, 1],
      ),
    ).toEqual([0.5, -0.25]);
    await expect(
      of([
        [1, 0, 0],
        [1, 0, 1],
        [0, 1, 0],
      ]),
    ).rejects.toThrow(/zero pivot .* row 2; try/);
  });

  if (name !== 'cpu') return;

  it('stored zeros belong to the pattern, on both sides of a symmetric matrix', async () => {
    const dense = gridMatrix(3);
    const lowerZeros = hostMatrix(
      dense.map((row, i) => [...row.entries()].filter(([j, value]) => j < i || value)),
    );
    const ilu = await IncompleteLu.of(device, lowerZeros, { fill: 0, symmetric: true });
    const b = dense.map(() => normal());
    expect(largestDifference(await applied(ilu, b), denseSolve(dense, b))).toBeLessThan(1e-14);
  });

  it("a shift makes ILU(0) of Kershaw's matrix symmetric and positive definite", async () => {
    const kershaw = sparseOf([
      [3, -2, 0, 2],
      [-2, 3, -2, 0],
      [0, -2, 3, -2],
      [2, 0, -2, 3],
    ]);
    const last = [0, 0, 0, 1];
    const plain = await IncompleteLu.of(device, kershaw, { fill: 0, symmetric: true });
    expect((await applied(plain, last))[3]).toBeCloseTo(-1 / 5, 12);
    const shifted = await IncompleteLu.of(device, kershaw, { fill: 0, symmetric: true, definite: true });
    const [x, y] = [last.map(() => normal()), last.map(() => normal())];
    expect((await applied(shifted, last))[3]).toBeGreaterThan(0);
    expect(dot(x, await applied(shifted, y))).toBeCloseTo(dot(y, await applied(shifted, x)), 13);
  });

  it('ILU(1) gives up before an arrow matrix has filled the memory', async () => {
    const first = Array.from({ length: 3000 }, (_, j) => [j, 1]);
    const arrow = hostMatrix(
      first.map(([i]) =>
        i === 0
          ? first
          : [
              [0, 1],
              [i, 9],
            ],
      ),
    );
    await expect(IncompleteLu.of(device, arrow, { fill: 1, symmetric: true })).rejects.toThrow(
      'would fill in',
    );
  });
});
