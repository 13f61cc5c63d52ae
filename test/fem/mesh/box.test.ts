import { expect, it } from 'vitest';
import { boxMesh, boxSize } from '../../../src/fem/mesh/box.js';
import { cellCount, nodeCount } from '../../../src/fem/mesh/mesh.js';
import { cornersOf, expectSound, facetsOfGroup, fingerprint, rowsOf, sum, volumesOf } from './plain.js';

const boxOf = (cells: number[], more = {}) => ({
  min: [-1, 0.1, 2].slice(0, cells.length),
  max: [2, 0.8, 4].slice(0, cells.length),
  cells,
  ...more,
});

it.each(['1 1', '5 4', '1 1 1', '2 2 2', '3 4 5'])('fills a box of %s cells, and names its sides', (text) => {
  const box = boxOf(text.split(' ').map(Number), { grading: 3 });
  const mesh = boxMesh(box);
  const { dimension } = mesh;
  expectSound(mesh);
  expect(boxSize(box)).toEqual({ dimension, nodes: nodeCount(mesh), cells: cellCount(mesh) });
  expect(sum(volumesOf(mesh))).toBeCloseTo(dimension === 2 ? 2.1 : 4.2, 12);

  const squares = box.cells.reduce((product, count) => product * count);
  box.cells.forEach((count, axis) => {
    for (const end of ['min', 'max']) {
      const side = facetsOfGroup(mesh, 'xyz'[axis] + end);
      expect(side).toHaveLength(((dimension - 1) * squares) / count);
      expect(new Set(side.flat().map((corner) => corner[axis]))).toEqual(new Set([box[end][axis]]));
    }
  });
  // No facet is left over, as one would be where two cubes did not conform.
  expect(sum(mesh.groups.map(({ members }) => members.length))).toBe(mesh.facets.length / dimension);
});

it.each(['2 3', '5 4', '2 2 2', '3 2 5'])('gives every cell of %s an inner node', (text) => {
  const mesh = boxMesh(boxOf(text.split(' ').map(Number)));
  const boundary = new Set(mesh.facets);
  const cells = rowsOf(mesh.cells, mesh.dimension + 1);
  expect(cells.filter((nodes) => nodes.every((node) => boundary.has(node)))).toEqual([]);
});

it.each([2, 3])('has the symmetries of the cube in %iD', (dimension) => {
  const all = (value: number) => Array(dimension).fill(value);
  const mesh = boxMesh({ min: all(-1), max: all(1), cells: all(4), grading: 2 });
  const cells = cornersOf(mesh, mesh.cells, dimension + 1);
  const mirror = ([x, ...rest]: number[]) => [-x, ...rest];
  const swap = ([x, y, ...rest]: number[]) => [y, x, ...rest];
  const cycle = ([x, ...rest]: number[]) => [...rest, x];
  for (const symmetry of [mirror, swap, cycle]) {
    expect(fingerprint(cells.map((corners) => corners.map(symmetry)))).toEqual(fingerprint(cells));
  }
});

function sizesAlong(axis: number, cells: number[], more: object): number[] {
  const points = rowsOf(boxMesh(boxOf(cells, more)).points, 2);
  const ticks = [...new Set(points.map((point) => point[axis]))].sort((a, b) => a - b);
  return ticks.slice(1).map((tick, index) => tick - ticks[index]);
}

it.each([
  [32, 10],
  [33, 10],
  [32, 0.2],
])('grades %i cells smoothly by %f', (count, ratio) => {
  const sizes = sizesAlong(1, [3, count], { grading: [1, ratio] });
  expect(sizes[16] / sizes[0]).toBeCloseTo(ratio, 9);
  expect(sizes[16] / sizes.at(-1)).toBeCloseTo(ratio, 9);
  const steps = sizes.slice(1).map((size, index) => Math.abs(Math.log(size / sizes[index])));
  expect(Math.max(...steps)).toBeLessThan((1.01 * Math.PI * Math.abs(Math.log(ratio))) / (count - 1));
  for (const size of sizesAlong(0, [3, count], { grading: [1, ratio] })) expect(size).toBeCloseTo(1, 12);
});

it('grows cells one way, in a geometric series', () => {
  const sizes = sizesAlong(0, [4, 1], { growth: 8 });
  [0.2, 0.4, 0.8, 1.6].forEach((size, cell) => expect(sizes[cell]).toBeCloseTo(size, 12));
});
