/** What the spec of a structure picks of its mesh, and what it is warned of or refused for. */
import { expect, it } from 'vitest';
import { onNativeBackends, roundoff } from '../support/devices.js';
import { hasReferenceData, referenceFile } from '../support/reference-data.js';
import { beam, box, gmshText, mappedBox, relativeError, runStatic, STEEL } from '../support/structures.js';

await onNativeBackends('the input of structure.static', (device) => {
  const EXACT = 2000 * roundoff(device, 'double');

  it.each([
    [{ group: 'xmax' }, 25, [2, 0.5, 0.5]],
    [{ where: 'x > 1.999 and z > 0.999' }, 5, [2, 0.5, 1]],
    [{ group: 'zmax', where: 'abs(x - 1) < 1e-6' }, 5, [1, 0.5, 1]],
    [{ where: 'x > 1.999 and y > 0.999 and z < 0.001' }, 1, [2, 1, 0]],
    [{ where: 'hypot(x - 1, y - 0.5, z - 0.5) < 0.001' }, 1, [1, 0.5, 0.5]],
    [{ where: 'x > 1.999 and 0 < y < 1' }, 25, [2, 0.5, 0.5]],
    // The centres of some facets lie on this plane.
    [{ where: 'abs(x - 2/3) < 1e-6 or hypot(x - 2, y, z) < 1e-6' }, 1, [2, 0, 0]],
  ])('picks %j for a support and for a force', async (picking, nodes, [x, y]) => {
    const { result } = await runStatic(device, {
      mesh: box([2, 1, 1], [2, 2, 2]),
      supports: [{ group: 'xmin' }, { ...picking, fix: ['y'] }],
      loads: [{ ...picking, force: [0, 0, 6] }],
    });
    expect(result.reactions[1].nodes).toBe(nodes);
    expect(relativeError([result.load.force, result.load.moment], [0, 0, 6, 6 * y, -6 * x, 0])).toBeLessThan(
      EXACT,
    );
  });

  it.skipIf(!hasReferenceData)('holds and loads the inner interface of a mesh with two regions', async () => {
    const spec = {
      mesh: { file: referenceFile('meshes/elasticFlag.msh') },
      order: 1,
      material: undefined,
      materials: [
        { group: 'solid', ...STEEL },
        { group: 1, ...STEEL, young: 1e9 },
      ],
      supports: [{ group: 'fixed' }, { group: 'interface', fix: ['x'] }],
    };
    const { result } = await runStatic(device, {
      ...spec,
      loads: [{ group: 'interface', traction: [0, 1] }],
    });
    expect(result.reactions[0].force[1]).toBeCloseTo(-(2 * (0.6 - 0.2489897948556638) + 0.02), 6);
    await expect(
      runStatic(device, { ...spec, loads: [{ group: 'interface', pressure: 1 }] }),
    ).rejects.toThrow('a pressure has no side');
  });

  it.each([
    [
      { supports: [...beam.supports, { group: 'ymin', displacement: [0, 1] }] },
      'different displacements at (0, 0)',
    ],
    [{ order: 1, plane: 'strain', material: { young: 1, poisson: 0.499 } }, 'use order 2'],
    [{ plane: 'strain', material: { young: 1, poisson: 0.4999 } }, 'the normal stresses can be far off'],
    [
      {
        mesh: mappedBox([2, 4], 1, ([r, angle]) => [(1 + r) * Math.cos(angle), (1 + r) * Math.sin(angle)]),
        supports: [{ where: 'abs(hypot(x, y) - 1) < 1e-6' }],
        loads: [],
      },
      'holds corners but not the middles',
    ],
  ])('warns, case %#', async (change, words) => {
    const { sink } = await runStatic(device, { ...beam, ...change });
    expect(sink.messages).toEqual([expect.stringContaining(words)]);
  });

  const folded = gmshText(
    [
      [0, 0],
      [2, 0],
      [1, 1],
      [1, 0.9],
      [1.5, 0.5],
      [0.5, 0.5],
    ],
    [[0, 1, 2, 3, 4, 5]],
  );
  it.each([
    [{ supports: [] }, 'spec.supports: the structure has no support'],
    [{ supports: [{ group: 'xmin', fix: ['x'] }] }, 'it is free in translation along y'],
    [
      { supports: [{ group: 'xmn' }] },
      'spec.supports.0: matches no node: there is no group "xmn" (did you mean "xmin"?)',
    ],
    [{ supports: [{ where: 'x < -1' }] }, '"where" is false at every node'],
    [
      { supports: [{ at: [0.1, 0] }] },
      'spec.supports.0.at: there is no node at (0.1, 0): the nearest is at (0, 0)',
    ],
    [{ supports: [{ fix: ['x'] }] }, 'spec.supports.0: needs "group", "where" or "at"'],
    [{ supports: [{ group: 'xmin', fix: ['z'] }] }, 'cannot hold z'],
    [
      { supports: [{ group: 'xmin', fix: ['x'], displacement: [0, 1] }] },
      'displacement.1: would have no effect',
    ],
    [
      { supports: [{ group: 'xmin', fix: ['x', 'y'], displacement: [0, null] }] },
      'displacement.1: leaves y free',
    ],
    [{ supports: [{ group: 'xmin', displacement: ['1/x', 0] }] }, 'displacement.0: is Infinity at (0, '],
    [{ loads: [{ group: 'xmax' }] }, 'needs exactly one of'],
    [{ loads: [{ group: 'xmax', traction: [0, 0, 1] }] }, 'spec.loads.0.traction: must have 2 items'],
    [{ loads: [{ group: 'xmax', pressure: 't' }] }, 'spec.loads.0.pressure'],
    [{ loads: [{ at: [5, 0], force: [0, 1] }] }, 'spec.loads.0.at: (5, 0) is outside the mesh'],
    [{ loads: [{ where: 'x > 5', pressure: 1 }] }, 'spec.loads.0: matches no facet'],
    [{ loads: [{ group: 'xmax', pressure: 1e300 }] }, 'outside the range of double precision'],
    [{ probes: [[1, 2]] }, 'spec.probes.0: (1, 2) is outside the mesh'],
    [{ material: undefined }, 'spec.material: is required'],
    [{ material: { young: 1, poisson: 0.5 } }, 'spec.material.poisson'],
    [
      { material: { young: 1, poisson: 0 }, gravity: [0, 1] },
      'spec.material.density: is required for gravity',
    ],
    [{ material: undefined, materials: [{ where: 'x < 2', ...STEEL }] }, 'leave cells without a material'],
    [{ materials: [{ group: 'xmin', ...STEEL }] }, 'holds curves, and this needs surfaces'],
    [{ mesh: box([1, 1, 1], [1, 1, 1]), loads: [] }, 'spec.thickness: is only for 2D'],
    [{ mesh: folded }, 'spec.mesh: the cell at (1, 0.3333333) is inverted by its curved edges'],
    [{ mesh: box([1, 1], [15000, 15000]) }, 'too large'],
  ])('refuses bad input, case %#', async (change, message) => {
    await expect(runStatic(device, { ...beam, ...change })).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringContaining(message),
    });
  });
});
