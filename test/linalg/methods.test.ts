/** Every Krylov method, with and without a preconditioner, deflation and a null space, against a dense solve. */
import { describe, expect, it, vi } from 'vitest';
import { bicg } from '../../src/linalg/bicg.js';
import { bicgstab } from '../../src/linalg/bicgstab.js';
import { bicgstab2 } from '../../src/linalg/bicgstab2.js';
import { cg } from '../../src/linalg/cg.js';
import { defectCorrection } from '../../src/linalg/defect-correction.js';
import { deflated } from '../../src/linalg/deflation.js';
import { gmres } from '../../src/linalg/gmres.js';
import { constantNullSpace, zeroMean } from '../../src/linalg/null-space.js';
import { qmr } from '../../src/linalg/qmr.js';
import { tfqmr } from '../../src/linalg/tfqmr.js';
import { vectorsHeldBy } from '../../src/linalg/vector-counts.js';
import { denseSolve } from '../support/dense.js';
import { onEachBackend } from '../support/devices.js';
import {
  denseOperator,
  gridMatrix,
  randomVector,
  relativeError,
  roughInverse,
  solveWith,
  squareMatrix,
  times,
  trueResidual,
} from './systems.js';

const RESTART = 20;
const METHODS = { cg, bicgstab, bicg, bicgstab2, qmr, tfqmr, gmres };
const SIDE = 11;
const SIZE = SIDE ** 2;
const RHS = randomVector(SIZE);
const TOLERANCE = 1e-11;

// So many kernels take a minute to compile on a software webgpu. The tests of GMRES and of the solvers run there.
await onEachBackend(
  'the Krylov methods',
  (device) => {
    describe.each(Object.keys(METHODS))('%s', (name) => {
      const method = (preconditioner?) =>
        METHODS[name]({ precision: 'double', restart: RESTART, preconditioner });
      const flow = name === 'cg' ? 0 : 0.5;
      const open = gridMatrix(SIDE, { flow });
      const closed = gridMatrix(SIDE, { flow, closed: true });
      const operator = (matrix, type?) => denseOperator(device, matrix, type);
      const solve = (solver, matrix, rhs = RHS, goal = {}) =>
        solveWith(device, solver(operator(matrix)), rhs, goal);
      const deflating = (matrix, search) => deflated(operator(matrix), search);
      const checked = (preconditioner?) => defectCorrection({ inner: method(preconditioner) });

      it('agrees with a dense solve, in fewer iterations with a preconditioner, and fewer still with deflation', async () => {
        const preconditioner = operator(roughInverse(open), 'f32');
        const search = { count: 8, maxIterations: 200 };
        const choices = [
          undefined,
          preconditioner,
          await deflating(open, search),
          await deflating(open, { ...search, preconditioner }),
        ];
        const counts = [];
        for (const choice of choices) {
          const { stop, iterations, history, residual, x } = await solve(checked(choice), open);
          expect(stop).toBe('converged');
          expect(trueResidual(open, x, RHS)).toBeLessThan(1.01 * TOLERANCE);
          expect(relativeError(x, denseSolve(open, RHS))).toBeLessThan(1e-10);
          expect([history.length, history.at(-1)]).toEqual([iterations, residual]);
          counts.push(iterations);
        }
        const [plain, preconditioned, onlyDeflated, both] = counts;
        expect(preconditioned).toBeLessThan(0.8 * plain);
        expect(onlyDeflated).toBeLessThan(0.9 * plain);
        expect(both).toBeLessThan(0.9 * preconditioned);
      });

      it('keeps as its history the residuals of Ax = b', async () => {
        const inverse = method(operator(roughInverse(open)))(operator(open));
        const { history } = await solveWith(device, inverse, RHS);
        for (const maxIterations of [1, 2, 7]) {
          const { stop, x } = await solveWith(device, inverse, RHS, { maxIterations });
          expect(stop).toBe('iteration limit');
          expect(history[maxIterations - 1] / trueResidual(open, x, RHS)).toBeCloseTo(1, 7);
        }
      });

      it('takes one iteration with an exact preconditioner', async () => {
        const diagonal = (power) => squareMatrix(SIZE, (i, j) => (i === j ? 2 ** (power * (i % 5)) : 0));
        const report = await solve(method(operator(diagonal(-1))), diagonal(1));
        expect(report).toMatchObject({ stop: 'converged', iterations: 1 });
      });

      it('claims no convergence that it has not reached, and recovers from a failure', async () => {
        const inverse = checked()(operator(open));
        const tooTight = await solveWith(device, inverse, RHS, { tolerance: 1e-19, maxIterations: 5000 });
        expect(tooTight.stop).toBe('stagnation');
        expect(trueResidual(open, tooTight.x, RHS)).toBeLessThan(1e-13);

        const singular = await solve(checked(), closed, RHS, { maxIterations: 300 });
        expect(singular.stop).not.toBe('converged');
        expect(singular.residual).toBeGreaterThan(1e-3);

        const bare = method()(operator(open));
        expect((await solveWith(device, bare, [NaN, ...RHS.slice(1)])).stop).toBe('breakdown');
        expect((await solveWith(device, bare, RHS)).stop).toBe('converged');
      });

      it('finds the solution of zero mean of a closed problem, and says when there is none', async () => {
        const b = times(closed, RHS);
        const withMeanFixed = closed.map((row) => row.map((entry) => entry + 1));
        const preconditioner = operator(roughInverse(closed), 'f32');
        const search = { count: 6, maxIterations: 200, preconditioner, constantNullSpace: true };

        for (const choice of [undefined, zeroMean(preconditioner), await deflating(closed, search)]) {
          const solver = constantNullSpace({ inner: method(choice) });
          const { stop, x } = await solve(solver, closed, b);
          expect(stop).toBe('converged');
          expect(relativeError(x, denseSolve(withMeanFixed, b))).toBeLessThan(1e-9);

          for (const offset of [1e-9, 1e-4, 1e3]) {
            const shifted = b.map((value) => value + offset);
            const failure = await solve(solver, closed, shifted);
            expect(failure.stop).toBe('inconsistent');
            expect(failure.residual / trueResidual(closed, failure.x, shifted)).toBeCloseTo(1, 3);
          }
        }
      });

      it.each([false, true])('holds as many vectors as it says (preconditioned: %s)', (preconditioned) => {
        const space = { device, length: 10_000, numbers: 'real' };
        const allocate = vi.spyOn(device, 'array');
        method(preconditioned ? { space } : undefined)({ space });
        const reals = allocate.mock.calls.reduce((sum, [, length]) => sum + length, 0);
        allocate.mockRestore();
        expect(Math.round(reals / space.length)).toBe(
          vectorsHeldBy(name, { preconditioned, restart: RESTART }),
        );
      });
    });
  },
  ['cpu', 'cuda'],
);
