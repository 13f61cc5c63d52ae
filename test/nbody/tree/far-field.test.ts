import { expect, it } from 'vitest';
import { cooperativeKernel, real, reals, writes } from '../../../src/compute/kernel.js';
import { Real, when } from '../../../src/compute/language/index.js';
import { Law } from '../../../src/nbody/gravity/law.js';
import { cloudPolynomial } from '../../../src/nbody/gravity/split.js';
import { FarField } from '../../../src/nbody/tree/far-field.js';
import { storeFour, Vector } from '../../../src/nbody/vector.js';
import { onEachBackend } from '../../support/devices.js';

const SOFTENING = 0.1;
const CENTRE = [0.3, -0.4, 0.2];
const [ARM, HEADING] = [
  [0.5, 0.3, -0.8],
  [0.6, 0.64, -0.48],
];

const vectorOf = (components: number[]) => Vector.from((axis) => Real.of('double', components[axis]));

/** The field of two halves of a unit mass at CENTRE ± length · ARM, at offset · HEADING. */
const seriesUnder = (law: Law) =>
  cooperativeKernel({
    name: 'farFieldOfDumbbell',
    parameters: { result: writes(reals(4)), length: real(), offset: real() },
    cost: () => ({ flops: 0, bytes: 0 }),
    body({ member }, { result, length, offset }) {
      const field = new FarField(law, vectorOf([0, 0, 0]), offset.like(0.1));
      const arm = vectorOf(ARM).times(length);
      const moments = arm.components.map((x) => arm.times(x.mul(0.5)));
      const cell = { position: vectorOf(CENTRE), mass: offset.like(1), softening: offset.like(SOFTENING) };
      when(member.eq(0), () => field.add({ ...cell, moments, trace: arm.dot(arm).mul(0.5) }));
      const [acceleration, potential] = field.complete()(vectorOf(HEADING).times(offset));
      when(member.eq(0), () => storeFour(result, 0, acceleration, potential));
    },
  });

function exactField({ cloudOrder }: Law, length: number, offset: number): number[] {
  const sums = [0, 0, 0, 0];
  for (const side of [-1, 1]) {
    const d = CENTRE.map((x, axis) => x + side * length * ARM[axis] - offset * HEADING[axis]);
    const [t, s] = [1 - Math.hypot(...d) ** 2, Math.hypot(...d, SOFTENING)];
    const cloud = (k: number) =>
      cloudOrder ? cloudPolynomial(cloudOrder, k).reduce((sum, c, power) => sum + c * t ** power, 0) : 0;
    d.forEach((x, axis) => (sums[axis] += 0.5 * x * (s ** -3 - cloud(1))));
    sums[3] -= 0.5 * (1 / s - cloud(0));
  }
  return sums;
}

await onEachBackend(
  'the series of far cells',
  (device) => {
    it.each([undefined, 3])('has its order, with a cloud of order %s', (cloudOrder) =>
      device.scope(async () => {
        const law = new Law('plummer', 'double', cloudOrder);
        const [kernel, result] = [seriesUnder(law), device.array('f64', 4)];
        async function errors(length: number, offset: number) {
          device.launch(kernel, 1, { result, length, offset });
          const found = await result.read();
          const [x, y, z, potential] = exactField(law, length, offset).map((exact, k) => found[k] - exact);
          return [Math.hypot(x, y, z), Math.abs(potential)];
        }
        const orders = async (length: number, offset: number) => {
          const [coarse, fine] = [await errors(2 * length, 2 * offset), await errors(length, offset)];
          return coarse.map((error, k) => Math.round(Math.log2(error / fine[k])));
        };
        // A point mass; and a dumbbell beside a small offset, where any wrong term of the quadrupole would be of lower order.
        expect(await orders(0, 0.002)).toEqual([3, 4]);
        expect(await orders(0.004, 0.0001)).toEqual([4, 4]);
      }),
    );
  },
  ['cpu', 'cuda'],
);
