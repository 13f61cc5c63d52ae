import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { locate } from '../../src/fem/mesh/locate.js';
import { fileSource, memorySource } from '../../src/io/byte-source.js';
import { inspectFile } from '../../src/kinds/inspect.js';
import { checkFormulas, checkSelector } from '../../src/kinds/mesh/fields.js';
import { loadMesh, meshFiles, meshSize } from '../../src/kinds/mesh/input.js';
import { checkMesh, meshSchema } from '../../src/kinds/mesh/schema.js';
import { validated } from '../../src/kinds/validation.js';

const box = { min: [0, 0], max: [1, 1], cells: [4, 2] };
const spec = { file: 'a.msh' };
const inputsOf = (text: string) => new Map([['spec.mesh', memorySource('a.msh', Buffer.from(text))]]);
const example = () =>
  fileSource(fileURLToPath(new URL('../../examples/meshes/cylinder.msh', import.meta.url)));

it.each([
  [{ box: { ...box, grading: 0 } }, 'box.grading: must be at least'],
  [{ box: { ...box, cels: [1, 1] } }, 'did you mean "cells"?'],
  [{ box: { ...box, cells: [0, 1] } }, 'box.cells.0: must be at least 1'],
  [{ box, file: 'a.msh' }, 'is not a known key'],
  ['a.msh', 'must be an object with "file" or an object with "box"'],
])('the schema refuses %j', (mesh, message) => {
  expect(() => validated(meshSchema, mesh)).toThrow(message);
});

it.each([
  [{ grading: [2, 1], growth: 3 }, []],
  [{ cells: [2, 2, 2], growth: [1, 1, 1] }, ['cells', 'growth']],
  [{ max: [1, 0] }, ['max.1']],
  [{ cells: [1e5, 1e5] }, ['cells']],
])('a box with %j has faults in %j', (change, keys) => {
  const problems = checkMesh(validated(meshSchema, { box: { ...box, ...change } }));
  expect(problems.map(({ field }) => field)).toEqual(keys.map((key) => `spec.mesh.box.${key}`));
});

it('checks formulas and selectors', () => {
  expect(checkFormulas('f', 'sin(t)')).toEqual([]);
  expect(checkFormulas('f', 'sin(')).toMatchObject([{ field: 'f' }]);
  expect(checkSelector('b', { group: 3 })).toEqual([]);
  expect(checkSelector('b', { where: 't > 0' })).toMatchObject([{ field: 'b.where' }]);
  expect(checkSelector('b', {})).toMatchObject([{ field: 'b' }]);
});

it('sizes a box without a file, and blames the field of a file that is no mesh', async () => {
  expect(await meshSize({ box }, new Map())).toEqual({ dimension: 2, nodes: 15, cells: 16 });
  expect(meshFiles({ box }).size).toBe(0);
  expect(meshFiles(spec).get('spec.mesh')).toBe(spec);
  for (const use of [meshSize, loadMesh]) {
    await expect(use(spec, inputsOf('solid part'))).rejects.toThrow(
      'spec.mesh.file: a.msh is not a Gmsh mesh',
    );
  }
});

it('logs what it changed', async () => {
  const file = `$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n$EndNodes
    $Elements\n1\n1 3 0 1 2 3 4\n$EndElements`;
  const logged: string[] = [];
  await loadMesh(spec, inputsOf(file), (level, message) => logged.push(`${level}: ${message}`));
  expect(logged).toEqual(["info: the mesh's quadrilaterals are split into triangles"]);
});

it('inspects the example, which has nodes at its probes', async () => {
  const { facts, lines } = await inspectFile(await example());
  const groups = ['inlet', 'outlet', 'walls', 'cylinder', 'fluid'].map((name) => ({ name }));
  expect(facts).toMatchObject({
    content: 'mesh',
    dimension: 2,
    max: [2.2, 0.41],
    ungroupedFacets: 0,
    groups,
  });
  expect(facts.worstQuality).toBeGreaterThan(0.7);
  expect(lines).toContainEqual(['Group of curves', '"cylinder" (tag 4): 212 boundary facets']);

  const mesh = await loadMesh(spec, new Map([['spec.mesh', await example()]]));
  const probes = [0.15, 0.25].map((x) => [x, 0.2]);
  for (const { weights } of locate(mesh, probes)) expect(Math.max(...weights)).toBeCloseTo(1, 10);
});
