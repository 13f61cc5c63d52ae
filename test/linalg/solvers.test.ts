/** The solvers on real matrices, which the lattice does not exercise, against Gaussian elimination. */
import { expect, it } from 'vitest';
import { bicgstab, steadyBicgstab } from '../../src/linalg/bicgstab.js';
import { cg } from '../../src/linalg/cg.js';
import { craig } from '../../src/linalg/craig.js';
import { defectCorrection, orElse } from '../../src/linalg/defect-correction.js';
import { factorByFactor, normalOperator, throughNormalEquations } from '../../src/linalg/normal-equations.js';
import { solveOrFail } from '../../src/linalg/solver.js';
import { denseSolve } from '../support/dense.js';
import { largestDifference, onEachBackend } from '../support/devices.js';
import { seededNormals } from '../support/seeded-normals.js';
import { denseOperator, roughInverse, solveWith } from './systems.js';

/** Not a multiple of the four reals that a thread handles. */
const SIZE = 37;
const indices = Array.from({ length: SIZE }, (_, k) => k);
const matrixOf = (entry: (row: number, column: number) => number) =>
  indices.map((i) => indices.map((j) => entry(i, j)));

const normal = seededNormals(1);
const RHS = indices.map(normal);
const GENERAL = matrixOf((i, j) => (i === j ? 1 : 0) + (0.6 * normal()) / Math.sqrt(SIZE));
const LAPLACIAN = matrixOf((i, j) => [2.05, -1][Math.abs(i - j)] ?? 0);
const GRAM = matrixOf((i, j) => indices.reduce((sum, k) => sum + GENERAL[i][k] * GENERAL[j][k], 0));

const mixed = (method) => defectCorrection({ inner: method({ precision: 'single' }) });

await onEachBackend('the solvers', (device) => {
  const goal = { tolerance: 1e-12, maxIterations: 500 };

  const dense = (matrix: number[][]) => denseOperator(device, matrix);

  async function solve(solver, matrix, { rhs = RHS, wrap = (A) => A, ...changes } = {}) {
    return solveWith(device, solver(wrap(dense(matrix))), rhs, { ...goal, ...changes });
  }

  it.each([
    ['CG', cg({ precision: 'double' }), LAPLACIAN],
    ['BiCGStab', bicgstab({ precision: 'double' }), GENERAL],
    ['mixed CG', mixed(cg), LAPLACIAN],
    ['mixed BiCGStab', mixed(bicgstab), GENERAL],
    ['mixed BiCGStab with lengthened steps', mixed(steadyBicgstab), GENERAL],
    ['Craig’s method', mixed(craig), GENERAL],
    ['BiCGStab, where CG has failed,', orElse(mixed(cg), mixed(bicgstab)), GENERAL],
    ['CG on the normal equations', throughNormalEquations(mixed(cg)), GENERAL],
  ])('%s agrees with elimination', async (_, solver, matrix) => {
    const { stop, residual, x } = await solve(solver, matrix);
    expect(stop).toBe('converged');
    expect(residual).toBeLessThanOrEqual(goal.tolerance);
    expect(largestDifference(x, denseSolve(matrix, RHS))).toBeLessThan(1e-10);
  });

  it('refuse 16 bits for an operator that does not take them', () => {
    expect(() => cg({ precision: 'half' })(dense(LAPLACIAN))).toThrow(/no vectors in 16 bits/);
  });

  it('inverts AA† factor by factor', async () => {
    const { x } = await solve(factorByFactor(mixed(bicgstab)), GENERAL, { wrap: normalOperator });
    expect(largestDifference(x, denseSolve(GRAM, RHS))).toBeLessThan(1e-9);
  });

  it.each([1, 3])('stop after exactly as many iterations as there are eigenvalues: %i', async (count) => {
    const matrix = matrixOf((i, j) => (i === j ? 2 + (i % count) : 0));
    for (const method of [cg, bicgstab]) {
      expect(await solve(method({ precision: 'double' }), matrix)).toMatchObject({
        stop: 'converged',
        iterations: count,
      });
    }
  });

  it('refine a right-hand side of any size, and give zero for zero', async () => {
    const tiny = await solve(mixed(cg), LAPLACIAN, { rhs: RHS.map((value) => value * 1e-5) });
    expect(
      largestDifference(
        tiny.x.map((value) => value * 1e5),
        denseSolve(LAPLACIAN, RHS),
      ),
    ).toBeLessThan(1e-10);
    for (const solver of [mixed(cg), bicgstab({ precision: 'double' })]) {
      const zero = await solve(solver, LAPLACIAN, { rhs: indices.map(() => 0) });
      expect(zero).toEqual({
        stop: 'converged',
        iterations: 0,
        residual: 0,
        history: [],
        x: new Float64Array(SIZE),
      });
    }
  });

  it.each([
    ['CG', cg, LAPLACIAN],
    ['BiCGStab', bicgstab, GENERAL],
    [
      'Preconditioned CG',
      (options) => cg({ ...options, preconditioner: dense(roughInverse(LAPLACIAN)) }),
      LAPLACIAN,
    ],
  ])('%s, resumed with the true residual, goes on as if it had never stopped', async (_, method, matrix) => {
    const solver = method({ precision: 'double' });
    const whole = await solve(solver, matrix, { maxIterations: 9 });

    const inverse = solver(dense(matrix));
    const [x, b] = [device.array('f64', SIZE), device.array('f64', SIZE).write(RHS)];
    await inverse.solve(x, b, { ...goal, maxIterations: 4 });
    const first = await x.read();
    const residual = matrix.map((row, i) => row.reduce((rest, entry, j) => rest - entry * first[j], RHS[i]));
    await inverse.resume(x, b.write(residual.map((value) => 8 * value)), { ...goal, maxIterations: 5 }, 8);
    const total = (await x.read()).map((value, i) => first[i] + value / 8);
    expect(whole.residual).toBeGreaterThan(1e-6);
    expect(largestDifference(total, whole.x)).toBeLessThan(1e-11);
  });

  it('give up soon on a method that diverges', async () => {
    const rotation = matrixOf((i, j) =>
      i === j ? 1e-9 : Math.sign(i - j) * GENERAL[Math.min(i, j)][Math.max(i, j)],
    );
    const { stop, iterations, x } = await solve(mixed(bicgstab), rotation, { maxIterations: 20_000 });
    expect(stop).toBe('breakdown');
    expect(iterations).toBeLessThan(2000);
    expect(x.every(Number.isFinite)).toBe(true);
  });

  it('say what keeps CG from going on', async () => {
    const negative = matrixOf((i, j) => -LAPLACIAN[i][j]);
    const solver = (preconditioner?) =>
      defectCorrection({ inner: cg({ precision: 'double', preconditioner }) });
    expect((await solve(solver(), negative)).cause).toBe('the matrix is not positive definite');
    expect((await solve(solver(dense(negative)), LAPLACIAN)).cause).toMatch(
      /^the preconditioner.* not positive definite/,
    );
  });

  it('say why they stopped', async () => {
    expect(await solve(mixed(cg), LAPLACIAN, { maxIterations: 7 })).toMatchObject({
      stop: 'iteration limit',
      iterations: 7,
    });
    expect((await solve(mixed(cg), LAPLACIAN, { tolerance: 1e-18, maxIterations: 5000 })).stop).toBe(
      'stagnation',
    );
    expect(
      (
        await solve(
          mixed(cg),
          matrixOf((i, j) => -LAPLACIAN[i][j]),
        )
      ).stop,
    ).toBe('breakdown');
    expect(
      (
        await solve(
          mixed(bicgstab),
          matrixOf(() => 0),
        )
      ).stop,
    ).toBe('breakdown');
    expect((await solve(mixed(cg), LAPLACIAN, { rhs: [NaN, ...RHS.slice(1)] })).stop).toBe('breakdown');

    const [x, b] = [device.array('f64', SIZE), device.array('f64', SIZE).write(RHS)];
    await expect(
      solveOrFail(mixed(cg)(dense(LAPLACIAN)), x, b, { ...goal, maxIterations: 3 }),
    ).rejects.toThrow(/residual is \d\.\d\de-1 after 3 iterations, where 1e-12 was asked/);
  });
});
