import { expect, it } from 'vitest';
import { boxMesh } from '../../../src/fem/mesh/box.js';
import { seamWarnings } from '../../../src/fem/mesh/seams.js';
import { worstCell } from '../../../src/fem/mesh/shape.js';
import { seededNormals } from '../../support/seeded-normals.js';
import { cornersOf, expectSound, fingerprint, mapped, meshOf, rowsOf, table } from './plain.js';

const unitBox = (cells: number[], more = {}) =>
  boxMesh({ min: cells.map(() => 0), max: cells.map(() => 1), cells, ...more });

function shuffled<T>(items: T[], random: () => number): T[] {
  const keyed = items.map((item) => ({ item, key: random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

it.each([[[7, 6]], [[4, 3, 5]]])('numbers nodes alike, however %j cells were given', (counts) => {
  const random = seededNormals(1);
  const mesh = mapped(unitBox(counts), (point) => point.map((x) => x + 0.01 * random()));
  const corners = mesh.dimension + 1;
  const points = rowsOf(mesh.points, mesh.dimension);
  const order = shuffled([...points.keys(), -1], random);
  const cells = rowsOf(mesh.cells, corners).map((nodes) => shuffled(nodes, random));
  const again = meshOf(
    order.map((node) => points[node] ?? counts.map(() => 99)),
    shuffled(cells, random).map((nodes) => nodes.map((node) => order.indexOf(node))),
  );
  expectSound(again);
  expect(again.points).toEqual(mesh.points);
  expect(fingerprint(cornersOf(again, again.cells, corners))).toEqual(
    fingerprint(cornersOf(mesh, mesh.cells, corners)),
  );
});

it.each([
  ['uniform', [128, 128], {}],
  ['graded', [128, 128], { grading: 100 }],
  ['long and thin', [2048, 8], { max: [256, 1] }],
  ['of stretched cells', [128, 128], { max: [1e4, 1] }],
])('keeps neighbours close in a mesh that is %s', (_, cells, more) => {
  const rows = rowsOf(unitBox(cells, more).cells, 3);
  // Runs of 256 nodes that were perfect squares would cut an eighth of the cells, and rows of nodes half.
  const cut = rows.filter((nodes) => nodes.some((node) => node >> 8 !== nodes[0] >> 8));
  expect(cut.length / rows.length).toBeLessThan(0.25);
});

it('finds the boundary round a node of very many cells', () => {
  const rim = Array.from({ length: 2000 }, (_, k) =>
    [Math.cos, Math.sin].map((f) => f((Math.PI * k) / 1000)),
  );
  const fan = rim.map((_, k) => [2000, k, (k + 1) % 2000]);
  expectSound(meshOf([...rim, [0, 0]], fan));
});

const tilted = ([x, y, z]: number[]) => [
  0.6 * x - 0.8 * y,
  0.48 * x + 0.36 * y - 0.8 * z,
  0.64 * x + 0.48 * y + 0.6 * z,
];

it.each([
  ['plates', [1, 1, 1e-7]],
  ['needles', [1, 1e-5, 1e-5]],
  ['microscopic cells', [1e-9, 1e-9, 1e-9]],
])('accepts %s', (_, max) => {
  expectSound(mapped(unitBox([2, 2, 2], { max }), tilted));
});

it.each([
  ['0 0, 1 0, 0 1, 2 0', '0 1 2, 0 1 3', /element 2 at \(1, 0\) is a degenerate cell: it has no area/],
  ['0 0, 1 0, 0 1', '0 1 2, 0 1 1', /element 2 .* degenerate/],
  ['0 0, 0.3 0.1, 0.1 0.033333333333', '0 1 2', /element 1 .* degenerate/],
  ['1e9 1e9, 1000000003 1000000001, 1000000001 1000000000.3333333', '0 1 2', /degenerate/],
  ['1 0 0, 0 1 0, 0 0 1, 0.1 0.2 0.7', '0 1 2 3', /element 1 at \(0.275, 0.3, 0.425\) .* no volume/],
  ['0 0 0, 0.1 0.2 0.7, 0.3 0.6 2.1, 0.7 1.4 4.9', '0 1 2 3', /degenerate/],
  ['1 1, 1 1, 1 1', '0 1 2', /degenerate/],
  ['0 0, 1 0, 0 1, 0 -1, 1 1', '0 1 2, 0 1 3, 0 1 4', /not a manifold: the edge at \(0.5, 0\) .*element 3/],
  [
    '0 0 0, 3 0 0, 0 3 0, 0 0 1, 0 0 -1, 1 1 2',
    '0 1 2 3, 0 1 2 4, 0 1 2 5',
    /manifold: the face at \(1, 1, 0\)/,
  ],
  ['0 0, 1 0, 0 1, 1 1', '0 1 2, 0 1 3', /tangled: element 1 and element 2 overlap/],
])('refuses the points %s with the cells %s', (points, cells, message) => {
  expect(() => meshOf(table(points), table(cells))).toThrow(message);
});

it('rates a regular cell 1, and finds the worst', () => {
  const regular = meshOf(table('1 1 1, 1 -1 -1, -1 1 -1, -1 -1 1'), table('0 1 2 3'));
  expect(worstCell(regular).quality).toBeCloseTo(1, 14);
  const pair = meshOf(table(`0 0, 2 0, 1 ${Math.sqrt(3)}, 1 -1`), table('0 1 2, 0 1 3'));
  expect(worstCell(pair).quality).toBeCloseTo(Math.sqrt(3) / 2, 14);
});

it('warns of cells that touch without sharing nodes', () => {
  const apart = meshOf(table('0 0, 1 0, 0 1, 1 0, 0 1, 1 1'), table('0 1 2, 3 4 5'));
  expect(seamWarnings(apart)).toEqual([expect.stringContaining('(1, 0), and 2 such')]);
  expect(seamWarnings(unitBox([3, 3, 3]))).toEqual([]);
});

it.each([
  ['an obstacle that was not cut out', '0 0, 9 0, 0 9, 1 1, 2 1, 1 2', '(0, 0) and (1, 1)'],
  ['parts that touch between their nodes', '0 0, 4 0, 0 4, 1 3, 3 1, 4 4', '2 parts that share no node'],
])('warns of %s', (_, points, message) => {
  const mesh = meshOf(table(points), table('0 1 2, 3 4 5'));
  expect(seamWarnings(mesh)).toEqual([expect.stringContaining(message)]);
});
