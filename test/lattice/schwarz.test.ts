import { expect, it } from 'vitest';
import { AdditiveSchwarz } from '../../src/lattice/schwarz/preconditioner.js';
import { evenOdd, normalSolver, schurSolver } from '../../src/lattice/wilson/solvers.js';
import { attainableTolerance } from '../../src/linalg/attainable.js';
import { columnNorms } from '../../src/linalg/block-columns.js';
import { normalOperator } from '../../src/linalg/normal-equations.js';
import { vectorIn } from '../../src/linalg/operator.js';
import { solveOrFail } from '../../src/linalg/solver.js';
import { setResidual } from '../../src/linalg/vectors.js';
import { largestDifference, onNativeBackends } from '../support/devices.js';
import { SLOW } from '../support/slow.js';
import { hotField, hotFieldWith, loadPlain, noiseField, plainSpinors, plainTwinOf } from './fields.js';
import { scaled, unit, upTo } from './plain.js';
import { CLOVER, EVERYTHING, operatorOn } from './wilson-checks.js';

const WILSON = { ...CLOVER, kappa: 0.16, csw: 0, twistedMass: 0.1, theta: 0.7 };
const LONG = [4, 4, 4, 8] as const;

function preconditioned(M, settings, r) {
  const blocks = new AdditiveSchwarz(M, settings);
  const z = vectorIn(M.space, 'double');
  blocks.load(M);
  blocks.preconditionerOf(M).apply(z, r);
  return z;
}

await onNativeBackends('the Schwarz solver', (device) => {
  const goal = { tolerance: attainableTolerance(1e-13, device), maxIterations: 1000 };
  const bySite = (M, even) =>
    plainSpinors(M.links.gauge.geometry, { even, odd: vectorIn(M.space, 'double') });

  it.each([0, 2])('solves each block with an overlap of %i as if it were alone', SLOW, async (overlap) => {
    const M = await operatorOn(hotField(device, LONG), WILSON);
    const r = noiseField(M, 0).even;
    const z = await bySite(M, preconditioned(M, { block: [4, 4, 4, 2], overlap, sweeps: 50 }, r));

    const { sliceVolume } = M.links.gauge.geometry;
    for (const first of [0, 2, 4, 6]) {
      const twin = await plainTwinOf(M.links.gauge);
      const cutSlices = [first - overlap + 7, first + 1 + overlap].map((t) => t % 8);
      for (const x of twin.sites.filter((x) => cutSlices.includes(Math.floor(x / sliceVolume))))
        twin.links[4 * x + 3] = scaled([0, 0], unit(3));
      const cut = hotField(device, LONG);
      await loadPlain(cut, twin);
      const x = vectorIn(M.space, 'double');
      await solveOrFail(
        schurSolver({ method: 'cg', precision: 'double' })(await operatorOn(cut, WILSON)),
        x,
        r,
        goal,
      );

      const inBlock = (field) => field.slice(first * sliceVolume, (first + 2) * sliceVolume).flat(3);
      expect(largestDifference(inBlock(z), inBlock(await bySite(M, x)))).toBeLessThan(1e-5);
    }
  });

  it.each([
    ['periodic', [4, 4, 4, 4]],
    ['schrodinger', [4, 4, 4, 5]],
  ])(
    'tends to the inverse with one block, and hides cuts behind overlaps: %s',
    SLOW,
    async (boundary, slices) => {
      const gauge = await hotFieldWith(device, boundary, slices);
      const M = (await operatorOn(gauge, EVERYTHING, 2)).shifted(0.1).adjoint;
      const r = noiseField(M, 0).even;
      const residual = vectorIn(M.space, 'double');
      setResidual(residual, M, preconditioned(M, { overlap: 2, sweeps: 50 }, r), r);
      expect(Math.max(...(await residual.read()).map(Math.abs))).toBeLessThan(1e-5);

      // One sweep reaches two sites. The second block in time is cut short if there are five slices.
      const whole = preconditioned(M, { overlap: 2, sweeps: 1 }, r);
      const inBlocks = preconditioned(
        M,
        { block: [2, 4, 4, slices[3] === 4 ? 2 : 4], overlap: 2, sweeps: 1 },
        r,
      );
      expect(largestDifference(await inBlocks.read(), await whole.read())).toBeLessThan(1e-6);
    },
  );

  const choice = (precision) => ({
    method: 'schwarz',
    precision,
    schwarz: { block: [2, 4, 4, 2], overlap: 2, sweeps: 2, restart: 3 },
  });

  it.each(['half', 'mixed', 'double'])(
    'reaches a residual that the twin confirms, in %s',
    SLOW,
    async (precision) => {
      const M = await operatorOn(hotField(device), EVERYTHING);
      const { gauge } = M.links;
      const [b, x] = [noiseField(M, 0), noiseField(M, 1)];
      await solveOrFail(evenOdd(schurSolver(choice(precision)))(M), x, b, goal);
      const image = (await plainTwinOf(gauge)).wilson(EVERYTHING, await plainSpinors(gauge.geometry, x));
      const source = await plainSpinors(gauge.geometry, b);
      expect(largestDifference(image.flat(3), source.flat(3))).toBeLessThan(10 * goal.tolerance);
    },
  );

  it('turns to BiCGStab where restarts stall GCR', SLOW, async () => {
    // On random links the critical κ is 0.25.
    const M = await operatorOn(hotField(device), { ...WILSON, kappa: 0.26, twistedMass: 0 });
    const { even: b, odd: x } = noiseField(M, 0);
    const stalling = { ...choice('double'), schwarz: { overlap: 0, sweeps: 12, restart: 1 } };
    const before = device.traffic.sums;
    const { iterations } = await solveOrFail(schurSolver(stalling)(M), x, b, { ...goal, tolerance: 1e-8 });
    expect(device.traffic.sums - before).toBeGreaterThan(2 * iterations);
  });

  it('solves the normal equations of a block, whatever it solved before', SLOW, async () => {
    const M = await operatorOn(hotField(device), EVERYTHING, 3);
    const invert = normalSolver(choice('mixed'), 3);
    const [light, heavy] = [M, M.shifted(0.5)].map((A) => invert(normalOperator(A)));
    const b = noiseField(M, 0).even;
    const [x, again, residual] = upTo(3).map(() => vectorIn(M.space, 'double'));
    await solveOrFail(light, x, b, goal);
    await solveOrFail(heavy, again, x, goal);
    await solveOrFail(light, again, b, goal);
    expect(await again.read()).toEqual(await x.read());

    setResidual(residual, normalOperator(M), x, b);
    const [lengths, misses] = [await columnNorms(b, 3), await columnNorms(residual, 3)];
    misses.forEach((miss, column) => expect(miss / lengths[column]).toBeLessThan(5 * goal.tolerance));
  });
});
