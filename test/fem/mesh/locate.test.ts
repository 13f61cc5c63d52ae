import { expect, it } from 'vitest';
import { readGmsh } from '../../../src/fem/formats/gmsh.js';
import { boxMesh } from '../../../src/fem/mesh/box.js';
import { locate } from '../../../src/fem/mesh/locate.js';
import { fileSource } from '../../../src/io/byte-source.js';
import { hasReferenceData, referenceFile } from '../../support/reference-data.js';
import { seededNormals } from '../../support/seeded-normals.js';
import { mapped, rowsOf, sum, table } from './plain.js';

/** How far each point is from the mean of its cell's nodes under its weights, or undefined if it is outside. */
function gapsOf(mesh, points: number[][]): (number | undefined)[] {
  const { dimension } = mesh;
  return locate(mesh, points).map((location, index) => {
    if (!location) return undefined;
    const { cell, nodes, weights } = location;
    expect(nodes).toEqual([...mesh.cells.slice((dimension + 1) * cell, (dimension + 1) * (cell + 1))]);
    expect(Math.min(...weights)).toBeGreaterThanOrEqual(0);
    expect(sum(weights)).toBeCloseTo(1, 14);
    const mean = (axis: number) =>
      sum(nodes.map((node, k) => weights[k] * mesh.points[dimension * node + axis]));
    return Math.hypot(...points[index].map((x, axis) => x - mean(axis)));
  });
}

it.each([[[20, 30]], [[6, 7, 5]]])('finds just the points in a graded box of %j cells', (cells) => {
  const mesh = boxMesh({ min: cells.map(() => -1), max: cells.map(() => 1), cells, grading: 1000 });
  const random = seededNormals(2);
  const scattered = Array.from({ length: 200 }, () => cells.map(() => 0.7 * random()));
  const points = [...scattered, ...rowsOf(mesh.points, mesh.dimension)];
  expect(gapsOf(mesh, points).map((gap) => gap < 1e-12)).toEqual(
    points.map((point) => point.every((x) => Math.abs(x) <= 1)),
  );
});

it('allows only for rounding beyond a flat side or a corner', () => {
  const mesh = boxMesh({ min: [0, 0, 0], max: [1, 1, 1], cells: [2, 2, 2] });
  const near = table('1.000001 0.3 0.4, 1.000001 1.000001 0.2, -1e-9 -1e-9 -1e-9');
  for (const gap of gapsOf(mesh, near)) expect(gap).toBeLessThan(2e-6);
  const beyond = table('1.001 0.3 0.4, 1.001 1.001 0.2, -1e-3 0 0, 1e300 0 0');
  expect(gapsOf(mesh, beyond)).toEqual(Array(4).fill(undefined));
});

it.each([[[2, 8]], [[2, 8, 3]]])('allows for the gap between an arc and its chords, on %j cells', (cells) => {
  const polar = ([radius, angle, ...z]: number[]) => [
    radius * Math.cos(angle),
    radius * Math.sin(angle),
    ...z,
  ];
  const along = (values: number[]) => values.slice(0, cells.length);
  const mesh = mapped(boxMesh({ min: along([1, 0, 0]), max: along([2, 2, 1]), cells }), polar);
  const arc = (radius: number) =>
    Array.from({ length: 41 }, (_, k) => polar(along([radius, k / 20, k / 40])));
  const sagitta = 2 * (1 - Math.cos(1 / 8));
  for (const gap of gapsOf(mesh, [...arc(1), ...arc(2)])) expect(gap).toBeLessThan(1.001 * sagitta);
  expect(gapsOf(mesh, [...arc(0.95), ...arc(2.05)])).toEqual(Array(82).fill(undefined));
});

it.skipIf(!hasReferenceData)('finds the probes on the cylinder, and none inside it', async () => {
  const { mesh } = await readGmsh(await fileSource(referenceFile('meshes/cylinder_channel.msh')));
  const gaps = gapsOf(mesh, table('0.15 0.2, 0.25 0.2, 0.2 0.2, 0.151 0.2'));
  expect(gaps).toEqual([expect.closeTo(0, 12), expect.closeTo(0, 12), undefined, undefined]);
});

it.skipIf(!hasReferenceData)('finds every point of a sphere in a coarse mesh of it', async () => {
  const { mesh } = await readGmsh(await fileSource(referenceFile('meshes/quadratic_sphere_tet.msh')));
  const random = seededNormals(3);
  const directions = Array.from({ length: 60 }, () => [random(), random(), random()]);
  const sphere = (radius: number) => directions.map((u) => u.map((x) => (radius * x) / Math.hypot(...u)));
  expect(locate(mesh, sphere(0.5))).not.toContain(undefined);
  expect(locate(mesh, sphere(0.53)).filter(Boolean)).toEqual([]);
});
