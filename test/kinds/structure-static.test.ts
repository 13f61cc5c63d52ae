/** The solvers of `structure.static`, its files, its checkpoint and its memory. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { memoryOf, parseJob } from '../../src/kinds/job.js';
import { onNativeBackends, roundoff } from '../support/devices.js';
import { run, runStepByStep } from '../support/jobs.js';
import { peakBytesOf } from '../support/memory.js';
import { hasPythonModules, python } from '../support/peers.js';
import { scratchFolder } from '../support/scratch.js';
import { beam, box, distorted, mappedBox, relativeError, runStatic, STEEL } from '../support/structures.js';

await onNativeBackends('structure.static', (device) => {
  const EXACT = 2000 * roundoff(device, 'double');

  it('keeps its digits in a beam 500 times as long as deep, and refuses one that it cannot', async () => {
    const slender = (length: number) =>
      runStatic(device, {
        mesh: box([length, 1], [20, 1]),
        material: { young: 1, poisson: 0 },
        supports: [{ group: 'xmin' }],
        loads: [{ group: 'xmax', traction: ['y - 0.5', 0] }],
        probes: [[length, 0.5]],
      });
    const { result } = await slender(500);
    // The factor alone loses the fourth power of the slenderness.
    expect(relativeError(result.probes[0].displacement[1], -(500 ** 2) / 2)).toBeLessThan(
      500 ** 3 * roundoff(device, 'double'),
    );
    await expect(slender(1e6)).rejects.toThrow('too slender for double precision');
  });

  it.each([
    ['a moment', ['y - 0.5', 0]],
    ['a small part of its load', [1, 1e-4]],
  ])(
    'refuses a beam that is too slender to bend under %s, though its forces balance',
    async (_, traction) => {
      const spec = { ...beam, mesh: box([3e4, 1], [20, 1]), loads: [{ group: 'xmax', traction }] };
      await expect(runStatic(device, spec)).rejects.toThrow('too slender for double precision');
    },
  );

  it('gives the same by multigrid as by the factorisation', async () => {
    const spec = { ...beam, mesh: box([4, 1], [16, 4]), probes: [[4, 1]] };
    const { result: direct } = await runStatic(device, spec);
    const { result } = await runStatic(device, { ...spec, solver: 'amg' });
    expect(relativeError(result.probes[0].displacement, direct.probes[0].displacement)).toBeLessThan(1e-7);
    expect(result.iterations).toBeLessThan(40);
    await expect(runStatic(device, { ...spec, solver: 'amg', maxIterations: 2 })).rejects.toThrow(
      'did not converge',
    );
  });

  it('finds by multigrid the small reaction of a stiff grip that is moved', async () => {
    const { result } = await runStatic(device, {
      mesh: box([2, 1], [12, 6]),
      solver: 'amg',
      materials: [{ where: 'x > 1', ...STEEL }],
      material: { young: 1e4, poisson: 0 },
      supports: [{ group: 'xmin' }, { group: 'xmax', displacement: [0.01, 0] }],
    });
    expect(relativeError(result.reactions[1].force, [100, 0])).toBeLessThan(1e-6);
  });

  it.each(['direct', 'amg'])('turns a body that nothing strains, with the solver %s', async (solver) => {
    const supports = [{ group: 'xmin', displacement: ['-y', 'x'] }];
    const { result, sink } = await runStatic(device, {
      ...beam,
      solver,
      supports,
      loads: [],
      probes: [[4, 1]],
    });
    expect(relativeError(result.probes[0].displacement, [-1, 4])).toBeLessThan(100 * EXACT);
    expect(sink.messages).toEqual([]);
  });

  it('solves with no load, and with nothing free', async () => {
    const { result: idle } = await runStatic(device, { ...beam, loads: [] });
    expect(idle).toMatchObject({ strainEnergy: 0, residual: 0, maxVonMises: { value: 0 } });
    const { result } = await runStatic(device, {
      ...beam,
      order: 1,
      mesh: box([1, 1], [1, 1]),
      supports: [{ where: '1' }],
    });
    expect(result.unknowns).toBe(0);
    expect(relativeError(result.reactions[0].force, [0, 1e5])).toBeLessThan(EXACT);
  });

  it.skipIf(!hasPythonModules('vtkmodules', 'meshio'))(
    'writes curved cells that VTK and meshio read',
    async () => {
      const path = join(scratchFolder(), 'a.vtu');
      const mesh = mappedBox([1, 1, 1], 2, distorted);
      const probes = [[0.3, 0.6, 0.5]];
      const supports = [{ where: '1', displacement: ['x + 2*y', 'z', 'x'] }];
      const { sink, result } = await runStatic(device, { mesh, supports, probes });
      writeFileSync(path, sink.files.get('structure.vtu'));
      const script = `
import json, sys, meshio, numpy as np
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader
reader = vtkXMLUnstructuredGridReader(); reader.SetFileName(sys.argv[1]); reader.Update()
grid, off = reader.GetOutput(), 0
for c in range(grid.GetNumberOfCells()):
    for e in range(6):
        a, b, middle = (np.array(grid.GetCell(c).GetEdge(e).GetPoints().GetPoint(k)) for k in range(3))
        off = max(off, np.linalg.norm(middle - (a + b) / 2) / np.linalg.norm(a - b))
mesh = meshio.read(sys.argv[1])
print(json.dumps([off, mesh.cells[0].type, list(mesh.cell_data), grid.GetPointData().GetArray('stress').GetTuple(0)]))`;
      const [off, type, labels, stress] = python(script, path);
      expect(off).toBeLessThan(0.2);
      expect([type, labels]).toEqual(['tetra10', ['material']]);
      expect(relativeError(stress, result.probes[0].stress)).toBeLessThan(EXACT);
    },
  );

  it('repeats bit for bit, and keeps its result in its checkpoint', async () => {
    const document = { kind: 'structure.static', spec: { ...beam, material: STEEL } };
    const [whole, stopped] = [await run(device, document), await runStepByStep(device, document)];
    const resumed = await run(device, document, { sink: stopped.sink });
    expect(resumed.result).toEqual(whole.result);
    expect(stopped.sink.files).toEqual(whole.sink.files);
  });

  it.each(['direct', 'amg'])(
    'takes about the memory that it estimates, with the solver %s',
    async (solver) => {
      const spec = {
        mesh: box([1, 1, 1], [4, 4, 4]),
        material: STEEL,
        supports: [{ group: 'xmin' }],
        gravity: [0, 0, 1],
        solver,
      };
      const { totalBytes } = await memoryOf(parseJob({ kind: 'structure.static', seed: 1, spec }), new Map());
      const ratio = totalBytes / (await peakBytesOf(device, () => runStatic(device, spec)));
      expect(ratio).toBeGreaterThan(0.5);
      expect(ratio).toBeLessThan(3);
    },
  );
});
