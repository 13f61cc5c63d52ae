/** Small dense systems on a device, and what plain arithmetic on the host says about them. */
import { kernel, integer, reads, reals, writes } from '../../src/compute/kernel.js';
import { forRange, Real, variable } from '../../src/compute/language/index.js';
import { seededNormals } from '../support/seeded-normals.js';

export type Matrix = number[][];

export const range = (count: number) => Array.from({ length: count }, (_, k) => k);
export const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);
export const norm = (a) => Math.sqrt(dot(a, a));
export const times = (matrix: Matrix, x) => matrix.map((row) => dot(row, x));
export const transposed = (matrix: Matrix) => matrix.map((_, j) => matrix.map((row) => row[j]));

export function squareMatrix(size: number, entry: (row: number, column: number) => number): Matrix {
  return range(size).map((i) => range(size).map((j) => entry(i, j)));
}

export function randomVector(size: number, seed = 1): number[] {
  return range(size).map(seededNormals(seed));
}

export function trueResidual(matrix: Matrix, x, b: number[]): number {
  return norm(times(matrix, x).map((value, i) => b[i] - value)) / norm(b);
}

export function relativeError(x, expected: number[]): number {
  return norm(expected.map((value, i) => value - x[i])) / norm(expected);
}

/** Five-point diffusion on a square grid, with an upwind flow along x. Closed walls make constants its null space. */
export function gridMatrix(side: number, { flow = 0, closed = false } = {}): Matrix {
  const matrix = squareMatrix(side * side, (i, j) => {
    const [dx, dy] = [(j % side) - (i % side), Math.floor(j / side) - Math.floor(i / side)];
    if (Math.abs(dx) + Math.abs(dy) !== 1) return 0;
    return dx === -1 ? -1 - flow : -1;
  });
  matrix.forEach((row, i) => (row[i] = closed ? -row.reduce((sum, entry) => sum + entry) : 4 + flow));
  return matrix;
}

/** The first two terms of Jacobi's iteration, 2D⁻¹ − D⁻¹AD⁻¹, with D a little larger than the diagonal. */
export function roughInverse(matrix: Matrix): Matrix {
  const d = matrix.map((row, i) => 1.2 * row[i]);
  return squareMatrix(matrix.length, (i, j) => (i === j ? 2 / d[i] : 0) - matrix[i][j] / (d[i] * d[j]));
}

const multiply = kernel({
  name: 'denseProduct',
  parameters: { result: writes(reals()), entries: reads(reals()), source: reads(reals()), size: integer() },
  cost: ({ size }) => ({ flops: 2 * size, bytes: 8 * size }),
  body(row, { result, entries, source, size }) {
    const precision = entries.precision === 'single' ? 'single' : result.precision;
    const sum = variable(Real.of(precision, 0));
    forRange({ below: size }, (column) => {
      const entry = entries.at(row.mul(size).add(column)).to(precision);
      sum.update((value) => entry.fma(source.at(column).to(precision), value));
    });
    result.set(row, sum.get().to(result.precision));
  },
});

/** With entries of type f32, it also works in single precision inside. */
export function denseOperator(device, matrix: Matrix, type = 'f64') {
  const size = matrix.length;
  const space = { device, length: size, numbers: 'real' };
  function operatorOf(rows: Matrix) {
    const entries = device.array(type, size * size).write(rows.flat());
    return {
      space,
      apply: (result, source) => device.launch(multiply, size, { result, entries, source, size }),
    };
  }
  return { ...operatorOf(matrix), adjoint: operatorOf(transposed(matrix)) };
}

/** x starts as something other than zero, which a solver must ignore. */
export async function solveWith(device, inverse, rhs: number[], goal = {}) {
  const [x, b] = range(2).map(() => device.array('f64', rhs.length).write(rhs));
  const report = await inverse.solve(x, b, { tolerance: 1e-11, maxIterations: 1000, ...goal });
  return { ...report, x: await x.read() };
}
