import { expect, it } from 'vitest';
import { evenOdd, schurSolver, normalSolver } from '../../src/lattice/wilson/solvers.js';
import { attainableTolerance } from '../../src/linalg/attainable.js';
import { normalOperator } from '../../src/linalg/normal-equations.js';
import { vectorIn } from '../../src/linalg/operator.js';
import { solveOrFail } from '../../src/linalg/solver.js';
import { assign, axpby, norm2, residualNorm } from '../../src/linalg/vectors.js';
import { onNativeBackends } from '../support/devices.js';
import { onRanks } from '../support/ranks.js';
import { SLOW } from '../support/slow.js';
import { hotField, noiseField, plainSpinors, plainTwinOf, SMALL } from './fields.js';
import { CLOVER, EVERYTHING, operatorOn } from './wilson-checks.js';

await onNativeBackends('Wilson quarks in 16 bits', (device) => {
  const goal = { tolerance: attainableTolerance(1e-14, device), maxIterations: 1000 };

  it(
    'have the operator of double precision to four digits, also after the links have changed',
    SLOW,
    async () => {
      const gauge = hotField(device, SMALL);
      const M = await operatorOn(gauge, EVERYTHING);
      M.prepareHalf();
      gauge.setHot(2);
      await M.update();

      const { even: psi, odd: exact } = noiseField(M, 0);
      const [source, result] = [vectorIn(M.space, 'half'), vectorIn(M.space, 'half')];
      assign(source, psi);
      M.adjoint.apply(result, source);
      M.adjoint.apply(exact, psi);
      const length2 = await norm2(exact);
      axpby(-1, result, 1, exact);
      expect(Math.sqrt((await norm2(exact)) / length2)).toBeLessThan(1e-4);
    },
  );

  it.each(['bicgstab', 'cg'])(
    'are solved by %s to a residual that the twin confirms',
    SLOW,
    async (method) => {
      const M = await operatorOn(hotField(device, SMALL), EVERYTHING);
      const { gauge } = M.links;
      const [b, x] = [noiseField(M, 0), noiseField(M, 1)];
      const solve = (precision) => solveOrFail(evenOdd(schurSolver({ method, precision }))(M), x, b, goal);
      const inDouble = await solve('double');
      const report = await solve('half');

      const source = (await plainSpinors(gauge.geometry, b)).flat(3);
      const image = (await plainTwinOf(gauge)).wilson(M.quark, await plainSpinors(gauge.geometry, x)).flat(3);
      const missed = Math.hypot(...image.map((value, k) => value - source[k]));
      expect(missed / Math.hypot(...source)).toBeLessThan(goal.tolerance);
      expect(report.iterations).toBeLessThan(1.5 * inDouble.iterations);
    },
  );

  it('give the same bits for the normal equations, whatever was solved before', SLOW, async () => {
    const M = await operatorOn(hotField(device, SMALL), EVERYTHING);
    const A = normalOperator(M);
    const inverse = normalSolver({ method: 'cg', precision: 'half' })(A);
    const [{ even: b, odd: other }, { even: x, odd: r }] = [noiseField(M, 0), noiseField(M, 1)];
    await solveOrFail(inverse, x, b, goal);
    const first = await x.read();
    expect(await residualNorm(r, A, x, b)).toBeLessThanOrEqual(goal.tolerance * Math.sqrt(await norm2(b)));
    await solveOrFail(inverse, x, other, { ...goal, tolerance: 1e-5 });
    await solveOrFail(inverse, x, b, goal);
    expect(await x.read()).toEqual(first);
  });
});

it('gives the action and the force of one rank on two', SLOW, async () => {
  const quarks = [{ ...CLOVER, flavours: 2, timeScale: 0, hasenbusch: [] }];
  const sea = { task: 'sea', quarks, solver: { method: 'bicgstab', precision: 'half' } };
  const split = { lattice: [4, 4, 4, 8], domains: [1, 1, 1, 2], tasks: { sea } };
  const deviations = await onRanks(2, new URL('ranks/quarks.js', import.meta.url), split);
  expect(deviations.sea.action).toBeLessThan(1e-10);
  expect(deviations.sea.kinetic).toBeLessThan(1e-10);
});
