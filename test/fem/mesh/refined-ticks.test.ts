import { expect, it } from 'vitest';
import { refinedTicks } from '../../../src/fem/mesh/refined-ticks.js';
import { checkMesh } from '../../../src/kinds/mesh/schema.js';
import { largestDifference } from '../../support/devices.js';

const sizesOf = (ticks: number[]) => ticks.slice(1).map((tick, k) => tick - ticks[k]);

it('grows cells by one ratio from an end, or from both', () => {
  expect(largestDifference(refinedTicks(0, 15, 4, [{ at: 0, size: 1 }]), [0, 1, 3, 7, 15])).toBeLessThan(
    1e-12,
  );
  const both = refinedTicks(
    0,
    8,
    4,
    [8, 0].map((at) => ({ at, size: 1 })),
  );
  expect(largestDifference(both, [0, 1, 4, 7, 8])).toBeLessThan(1e-12);
});

it('puts ticks on inner planes, with cells of their size on both sides and no jump anywhere', () => {
  const spots = [
    { at: 0, size: 1e-4 },
    { at: 1.5, size: 1e-2 },
  ];
  const ticks = refinedTicks(-1, 2, 120, spots);
  const sizes = sizesOf(ticks);
  expect([ticks.length, ticks[0], ticks.at(-1)]).toEqual([121, -1, 2]);
  for (const { at, size } of spots) {
    for (const side of [-1, 0]) expect(sizes[ticks.indexOf(at) + side] / size).toBeCloseTo(1, 9);
  }
  expect(Math.max(...sizes.slice(1).map((size, k) => Math.abs(Math.log(size / sizes[k]))))).toBeLessThan(0.2);
});

it('gives equal cells where those are fine enough', () => {
  expect(
    largestDifference(sizesOf(refinedTicks(0, 1, 10, [{ at: 0.3, size: 5 }])), Array(10).fill(0.1)),
  ).toBeLessThan(1e-9);
});

it.each([
  [{ refine: [{ size: 1 }] }, 'needs "x", "y" or "z"'],
  [{ refine: [{ z: 0, size: 1 }] }, 'the box is in 2D'],
  [{ refine: [{ x: 2, size: 1 }] }, 'outside the box'],
  [{ refine: [0.2, 0.4].map((y) => ({ y, size: 1 })) }, 'need more than 2 cells'],
  [{ refine: [{ x: 0, size: 1 }], growth: 2 }, 'must be 1 for that axis'],
])('refuses a box with %j', (rest, message) => {
  const [problem] = checkMesh({ box: { min: [0, 0], max: [1, 1], cells: [4, 2], ...rest } });
  expect(problem.message).toContain(message);
});
