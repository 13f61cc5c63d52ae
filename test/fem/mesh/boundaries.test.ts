import { expect, it } from 'vitest';
import { assignFacets } from '../../../src/fem/mesh/boundaries.js';
import { boxMesh } from '../../../src/fem/mesh/box.js';
import { selectorOf } from '../../../src/kinds/mesh/fields.js';
import { cornersOf } from './plain.js';

const box = boxMesh({ min: [0, 0], max: [2, 1], cells: [4, 4] });
const mesh = {
  ...box,
  groups: [
    { dimension: 0, tag: 9, name: 'xmin', members: Uint32Array.of(0) },
    ...box.groups,
    { dimension: 1, tag: 7, name: 'interface', members: Uint32Array.of(), innerFacets: 4 },
    { dimension: 1, tag: 8, name: 'lost', members: Uint32Array.of() },
    { dimension: 2, tag: 1, name: 'fluid', members: Uint32Array.of(0) },
  ],
};

it('gives each facet to the first selector that matches', () => {
  const selectors = [{ group: 'xmin', where: 'y > 0.5' }, { group: [1, '2'] }, { where: 'y == 1 or x == 0' }];
  const expected = cornersOf(mesh, mesh.facets, 2).map(([a, b]) => {
    const [x, y] = [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
    return x === 0 && y > 0.5 ? 0 : x === 0 || x === 2 ? 1 : y === 1 ? 2 : -1;
  });
  expect([...assignFacets(mesh, selectors.map(selectorOf))]).toEqual(expected);
});

it('finds the centre of a facet exactly in its plane', () => {
  const solid = boxMesh({ min: [0, 0, 0], max: [1, 0.1, 0.7], cells: [2, 2, 2] });
  const owners = assignFacets(solid, [selectorOf({ where: 'y == 0.1 || z == 0.7' })]);
  expect(owners.filter((owner) => owner === 0)).toHaveLength(16);
});

it.each([
  [{ group: 'Ymax' }, 'there is no group "Ymax" (did you mean "ymax"?)'],
  [{ group: ['ymax', 12] }, 'there is no group 12'],
  [{ group: 'fluid' }, 'holds surfaces, and a boundary in 2D needs curves'],
  [{ group: 'interface' }, 'wholly inside the domain'],
  [{ group: 'lost' }, 'the group "lost" is empty'],
  [{ where: 'x > 3' }, 'false at the centre of every boundary facet'],
  [{ where: 'sqrt(-1 - x)' }, 'false at the centre of every boundary facet'],
  [{ group: 'xmax', where: 'x < 1' }, 'every facet of its group'],
  [{ where: 'x < 1e-6' }, 'taken by earlier entries (index 0)'],
  [{ group: 'inlet' }, 'boundary groups are "xmin" (tag 1), "xmax" (tag 2), "ymin" (tag 3), "ymax" (tag 4).'],
  [{ group: 'inlet' }, '"fluid" (tag 1). It spans (0, 0) to (2, 1)'],
])('says why %j gets no facet', (selector, message) => {
  expect(() => assignFacets(mesh, [{ group: 'xmin' }, selectorOf(selector)])).toThrow(
    expect.objectContaining({ name: 'InputError', index: 1, message: expect.stringContaining(message) }),
  );
});

it('suggests a formula where there are no groups', () => {
  expect(() => assignFacets({ ...box, groups: [] }, [{ group: 'inlet' }])).toThrow('no boundary groups');
});
