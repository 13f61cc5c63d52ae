import { expect, it } from 'vitest';
import { gcr, GcrWorkspace } from '../../src/linalg/gcr.js';
import { gmres } from '../../src/linalg/gmres.js';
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
  transposed,
  trueResidual,
} from './systems.js';

const FLOW = gridMatrix(9, { flow: 2 });
const RHS = randomVector(FLOW.length);

await onEachBackend('GCR', (device) => {
  const solve = (matrix, options, rhs = RHS, goal = {}, method = gcr) =>
    solveWith(device, method({ precision: 'double', ...options })(denseOperator(device, matrix)), rhs, {
      tolerance: 1e-9,
      ...goal,
    });

  it.each([5, 60])('has the residuals of GMRES, restarting every %i, with one sum each', async (restart) => {
    const expected = await solve(FLOW, { restart }, RHS, {}, gmres);
    const before = device.traffic.sums;
    const { stop, history, x } = await solve(FLOW, { restart });
    expect(device.traffic.sums - before).toBe(history.length);
    expect([stop, history.length]).toEqual(['converged', expected.history.length]);
    history.forEach((residual, k) => expect(residual / expected.history[k]).toBeCloseTo(1, 2));
    expect(relativeError(x, denseSolve(FLOW, RHS))).toBeLessThan(1e-8);
  });

  it('takes complex vectors', async () => {
    // Each entry a + ib of a complex matrix is the real block (a, −b; b, a).
    const size = 2 * FLOW.length;
    const twisted = squareMatrix(size, (i, j) => {
      const [row, column] = [i >> 1, j >> 1];
      if (i % 2 === j % 2) return FLOW[row][column];
      return row === column ? (i > j ? 3 : -3) : 0;
    });
    const rhs = randomVector(size);
    const A = denseOperator(device, twisted);
    const inverse = gcr({ precision: 'double', restart: 7 })({
      ...A,
      space: { ...A.space, numbers: 'complex' },
    });
    const { x, residual, iterations } = await solveWith(device, inverse, rhs, { tolerance: 1e-9 });
    expect(trueResidual(twisted, x, rhs) / residual).toBeCloseTo(1, 2);
    expect(iterations).toBeLessThan((await solve(twisted, { restart: 7 }, rhs)).iterations);
  });

  it('bears a preconditioner in single precision, and shares a workspace', async () => {
    const { space } = denseOperator(device, FLOW);
    const workspace = new GcrWorkspace(space, 'double', 7);
    for (const matrix of [FLOW, transposed(FLOW)]) {
      const preconditioner = denseOperator(device, roughInverse(matrix), 'f32');
      const { stop, residual, iterations, x } = await solve(matrix, {
        restart: 7,
        preconditioner,
        workspace,
      });
      expect(stop).toBe('converged');
      expect(trueResidual(matrix, x, RHS) / residual).toBeCloseTo(1, 2);
      expect(iterations).toBeLessThan(0.7 * (await solve(matrix, { restart: 7 })).iterations);
    }
  });

  it('says why it stops', async () => {
    const rotation = squareMatrix(2, (i, j) => j - i);
    const identity = squareMatrix(2, (i, j) => Number(i === j));
    expect(await solve(rotation, { restart: 4 }, [1, 0])).toMatchObject({ stop: 'stagnation', residual: 1 });
    expect(await solve(identity, { restart: 4 }, [1, NaN])).toMatchObject({ stop: 'breakdown' });
    expect(await solve(identity, { restart: 4 }, [0, 0])).toMatchObject({ stop: 'converged', iterations: 0 });
    const exact = await solve(identity, { restart: 4 }, [3, 4]);
    expect([exact.stop, ...exact.x]).toEqual(['converged', 3, 4]);

    const { stop, iterations, residual, x } = await solve(FLOW, { restart: 4 }, RHS, { maxIterations: 6 });
    expect([stop, iterations]).toEqual(['iteration limit', 6]);
    expect(trueResidual(FLOW, x, RHS) / residual).toBeCloseTo(1, 6);
  });
});
