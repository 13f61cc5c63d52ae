import { expect, it } from 'vitest';
import { cg } from '../../src/linalg/cg.js';
import { defectCorrection } from '../../src/linalg/defect-correction.js';
import { deflated, deflateWith } from '../../src/linalg/deflation.js';
import { gmres } from '../../src/linalg/gmres.js';
import { multipleOfIdentity } from '../../src/linalg/vectors.js';
import { denseSolve } from '../support/dense.js';
import { onEachBackend } from '../support/devices.js';
import {
  denseOperator,
  dot,
  gridMatrix,
  randomVector,
  range,
  relativeError,
  roughInverse,
  solveWith,
  squareMatrix,
  times,
} from './systems.js';

const FLOW = gridMatrix(5, { flow: 1 });
const random = (seed: number) => randomVector(FLOW.length, seed);

await onEachBackend(
  'deflation',
  (device) => {
    const vector = (values: number[]) => device.array('f64', values.length).write(values);

    async function applied(operator, values: number[]) {
      const result = vector(values);
      operator.apply(result, vector(values));
      return [...(await result.read())];
    }

    function balancing(matrix, Z: number[][]) {
      return deflateWith(
        denseOperator(device, matrix),
        denseOperator(device, roughInverse(FLOW)),
        Z.map(vector),
      );
    }

    /** Of CG, without and with deflation. */
    async function iterations(matrix, b: number[], search): Promise<number[]> {
      const A = denseOperator(device, matrix);
      const counts = [];
      for (const preconditioner of [undefined, await deflated(A, { maxIterations: 1000, ...search })]) {
        const inverse = defectCorrection({ inner: cg({ precision: 'double', preconditioner }) })(A);
        const report = await solveWith(device, inverse, b, { tolerance: 1e-9 });
        expect(relativeError(report.x, denseSolve(matrix, b))).toBeLessThan(1e-7);
        counts.push(report.iterations);
      }
      return counts;
    }

    it('inverts the matrix exactly on the deflation vectors, and has the right adjoint', async () => {
      const Z = [1, 2, 3].map(random);
      const P = await balancing(FLOW, Z);
      for (const z of Z) expect(relativeError(await applied(P, times(FLOW, z)), z)).toBeLessThan(1e-12);
      const [u, v] = [4, 5].map(random);
      expect(dot(await applied(P.adjoint, u), v)).toBeCloseTo(dot(u, await applied(P, v)), 11);
    });

    it('leaves out vectors that are dependent, zero or not finite', async () => {
      const [y, z, r] = [1, 2, 3].map(random);
      const nearlySum = y.map((value, i) => value + z[i] + 1e-15 * r[i]);
      const P = await balancing(FLOW, [y, y.map(() => 0), z, nearlySum, y.map(() => NaN)]);
      expect(
        relativeError(await applied(P, r), await applied(await balancing(FLOW, [y, z]), r)),
      ).toBeLessThan(1e-12);
    });

    it.each([1, 3])('bears a singular E, as a skew matrix gives with %i vectors', async (count) => {
      const skew = squareMatrix(6, (i, j) => Math.sign(i - j) * (i + j));
      const A = denseOperator(device, skew);
      const Z = range(count).map((seed) => vector(randomVector(6, seed + 2)));
      const preconditioner = await deflateWith(A, multipleOfIdentity(A.space, 1), Z);
      const b = randomVector(6);
      const { x } = await solveWith(device, gmres({ precision: 'double', restart: 6, preconditioner })(A), b);
      expect(relativeError(x, denseSolve(skew, b))).toBeLessThan(1e-9);
    });

    it.each([1e-6, 1e6])('removes a few small eigenvalues from a matrix of size %d', async (size) => {
      const small = [1e-5, 1e-4, 1e-4, 1e-3, 1e-2];
      const matrix = squareMatrix(100, (i, j) => (i === j ? size * (small[i] ?? 1 + i / 20) : 0));
      const [plain, withDeflation] = await iterations(matrix, randomVector(100), { count: small.length });
      // The bound for the rest of the spectrum, whose condition number is 4.8.
      expect(withDeflation).toBeLessThanOrEqual(23);
      expect(plain).toBeGreaterThan(2 * withDeflation);
    });

    it('cuts the iterations on a Poisson matrix, also for a load that excites only symmetric modes', async () => {
      const poisson = gridMatrix(16);
      const ones = poisson.map(() => 1);
      const [plain, withDeflation] = await iterations(poisson, randomVector(ones.length), { count: 12 });
      expect(withDeflation).toBeLessThan(0.7 * plain);
      const [plainOnes, deflatedOnes] = await iterations(poisson, ones, { count: 6, rhs: vector(ones) });
      expect(deflatedOnes).toBeLessThan(0.7 * plainOnes);
    });

    it('finds no more modes than there are, and deflates nothing where the matrix is zero', async () => {
      const search = { count: 8, maxIterations: 50 };
      expect((await deflated(denseOperator(device, gridMatrix(2)), search)).modes).toBe(4);
      const preconditioner = await deflated(
        denseOperator(
          device,
          squareMatrix(4, () => 0),
        ),
        search,
      );
      expect(await applied(preconditioner, [1, 2, 3, 4])).toEqual([1, 2, 3, 4]);
    });
  },
  ['cpu', 'cuda'],
);
