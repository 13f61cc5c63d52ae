import { expect, it, vi } from 'vitest';
import { gmres } from '../../src/linalg/gmres.js';
import { denseSolve } from '../support/dense.js';
import { onEachBackend } from '../support/devices.js';
import {
  denseOperator,
  dot,
  gridMatrix,
  norm,
  randomVector,
  range,
  relativeError,
  roughInverse,
  solveWith,
  squareMatrix,
  times,
  trueResidual,
} from './systems.js';

const FLOW = gridMatrix(9, { flow: 2 });
const RHS = randomVector(FLOW.length);

/** The least residual over each Krylov space, by generalised conjugate residuals with Gram-Schmidt done twice. */
function leastResiduals(matrix, b, count: number): number[] {
  const images = [];
  const without = (w, q) => {
    const overlap = dot(w, q);
    return w.map((value, i) => value - overlap * q[i]);
  };
  let r = b;
  return range(count).map(() => {
    const image = [...images, ...images].reduce(without, times(matrix, images.at(-1) ?? b));
    const length = norm(image);
    images.push(image.map((value) => value / length));
    r = without(r, images.at(-1));
    return norm(r) / norm(b);
  });
}

await onEachBackend('GMRES', (device) => {
  const solve = (matrix, options, rhs = RHS, goal = {}) =>
    solveWith(device, gmres({ precision: 'double', ...options })(denseOperator(device, matrix)), rhs, goal);

  it('reaches the least residual of the Krylov space at every iteration', async () => {
    const { stop, history, x } = await solve(FLOW, { restart: 60 });
    expect(stop).toBe('converged');
    leastResiduals(FLOW, RHS, history.length).forEach((least, k) =>
      expect(history[k] / least).toBeCloseTo(1, 2),
    );
    expect(relativeError(x, denseSolve(FLOW, RHS))).toBeLessThan(1e-10);
  });

  it.each([1, 7, 40])(
    'restarts every %i, and bears a preconditioner in single precision',
    async (restart) => {
      const preconditioner = denseOperator(device, roughInverse(FLOW), 'f32');
      const { stop, residual, x } = await solve(FLOW, { restart, preconditioner });
      expect(stop).toBe('converged');
      expect(trueResidual(FLOW, x, RHS) / residual).toBeCloseTo(1, 1);
    },
  );

  it('gives the same answer where the basis needs several arrays', async () => {
    const A = denseOperator(device, FLOW);
    const solver = gmres({ precision: 'double', restart: 20 });
    const whole = await solveWith(device, solver(A), RHS);
    const info = { ...device.info, largestBufferBytes: 8 * 11 * FLOW.length };
    const allocate = vi.spyOn(device, 'array');
    const small = {
      info,
      ranks: device.ranks,
      array: (...args) => device.array(...args),
      record: (launches) => device.record(launches),
    };
    const split = await solveWith(device, solver({ ...A, space: { ...A.space, device: small } }), RHS);
    expect(Math.max(...allocate.mock.calls.map(([, length]) => 8 * length))).toBeLessThanOrEqual(
      info.largestBufferBytes,
    );
    allocate.mockRestore();
    expect(split.iterations).toBe(whole.iterations);
    expect(relativeError(split.x, [...whole.x])).toBeLessThan(1e-13);
  });

  it('refuses complex vectors', () => {
    const space = { device, length: 4, numbers: 'complex' };
    expect(() => gmres({ precision: 'double', restart: 5 })({ space })).toThrow(
      'GMRES takes only real vectors',
    );
  });

  it('stagnates on a cyclic shift unless the cycle is long enough', async () => {
    const shift = squareMatrix(6, (i, j) => (i === (j + 1) % 6 ? 1 : 0));
    const b = [1, 0, 0, 0, 0, 0];
    expect(await solve(shift, { restart: 5 }, b)).toMatchObject({
      stop: 'stagnation',
      iterations: 5,
      residual: 1,
    });
    expect(await solve(shift, { restart: 6 }, b)).toMatchObject({ stop: 'converged', iterations: 6 });
  });

  it('says that a matrix is singular, and leaves the least residual', async () => {
    const matrix = squareMatrix(4, (i, j) => (i === j ? i : 0));
    const { stop, cause, x } = await solve(matrix, { restart: 10 }, [1, 1, 1, 1]);
    expect([stop, cause]).toEqual(['breakdown', 'the matrix or the preconditioner is singular']);
    expect(trueResidual(matrix, x, [1, 1, 1, 1])).toBeCloseTo(0.5, 10);
  });
});
