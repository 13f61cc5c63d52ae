import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SHAPES, split } from '../../../src/fem/mesh/split.js';
import { cornersOf, fingerprint, meshOf, sum, table, volumesOf } from './plain.js';

const CUBE = '0 0 0, 1 0 0, 1 1 0, 0 1 0, 0 0 1, 1 0 1, 1 1 1, 0 1 1';

it.each([
  ['hexahedron', CUBE, 6, 1],
  ['prism', '0 0 0, 1 0 0, 0 1 0, 0 0 1, 1 0 1, 0 1 1', 3, 1 / 2],
  ['pyramid', '0 0 0, 1 0 0, 1 1 0, 0 1 0, 0.5 0.5 1', 2, 1 / 3],
])('fills a %s, and cuts its faces as they are cut alone', (name, text, count, volume) => {
  const shape = SHAPES[name];
  const corners = table(text);
  const numberings = fc.shuffledSubarray([...corners.keys()], { minLength: corners.length });
  const property = fc.property(numberings, (nodes) => {
    const points = corners.map((_, node) => corners[nodes.indexOf(node)]);
    const mesh = meshOf(points, split(shape, nodes));
    expect(volumesOf(mesh)).toHaveLength(count);
    expect(sum(volumesOf(mesh))).toBeCloseTo(volume, 14);

    const faces = shape.faces.map((face) => face.map((corner) => nodes[corner]).reverse());
    const triangles = faces.flatMap((face) =>
      face.length === 3 ? [face] : split(SHAPES.quadrilateral, face),
    );
    expect(fingerprint(cornersOf(mesh, mesh.facets, 3))).toEqual(
      fingerprint(triangles.map((triangle) => triangle.map((node) => points[node]))),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

it('takes a hexahedron with repeated nodes as the prism that it is', () => {
  const mesh = meshOf(table(CUBE), split(SHAPES.hexahedron, [0, 1, 2, 2, 4, 5, 6, 6]));
  expect(sum(volumesOf(mesh))).toBeCloseTo(0.5, 14);
});

it.each([
  ['a reflex corner', '2 0, 0.5 0.5, 0 2, 0 0', 1],
  ['a straight corner', '2 0, 1 1, 0 2, 0 0', 2],
])('cuts a quadrilateral through %s', (_, text, area) => {
  const points = table(text);
  const triangles = split(SHAPES.quadrilateral, [0, 1, 2, 3], { planarPoint: (node) => points[node] });
  expect(sum(volumesOf(meshOf(points, triangles)))).toBeCloseTo(area, 14);
});
