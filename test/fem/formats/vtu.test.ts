import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { pvdFile } from '../../../src/fem/formats/pvd.js';
import { vtuFile } from '../../../src/fem/formats/vtu.js';
import { boxMesh } from '../../../src/fem/mesh/box.js';
import { hasPythonModules, python } from '../../support/peers.js';
import { scratchFolder } from '../../support/scratch.js';
import { rowsOf } from '../mesh/plain.js';

const NAME = 'p <&> "é\'';

function sample(...cells: number[]) {
  const mesh = boxMesh({ min: cells.map(() => 0), max: cells.map(() => Math.PI), cells });
  const velocity = mesh.points.map((x, at) => Math.sin(x + at));
  const pressure = Float64Array.from(
    { length: velocity.length / cells.length },
    (_, node) => 1e300 / (node - 0.3),
  );
  const fields = [
    { name: 'velocity', values: velocity },
    { name: NAME, values: pressure },
  ];
  const padded = (values: Float64Array) => rowsOf(values, cells.length).flatMap(([x, y, z = 0]) => [x, y, z]);
  return { mesh, fields, points: padded(mesh.points), velocity: padded(velocity), pressure: [...pressure] };
}

it('writes arrays of several pieces whole, each after its length', async () => {
  const { mesh, fields, velocity } = sample(260, 260);
  const file = await text(vtuFile(mesh, fields));
  const bytesOf = (name: string) => Buffer.from(new RegExp(`Name="${name}".*\n(.*)`).exec(file)[1], 'base64');
  const offsets = Int32Array.from({ length: mesh.cells.length / 3 }, (_, cell) => 3 * cell + 3);
  for (const [name, values] of Object.entries({
    velocity: Float64Array.from(velocity),
    connectivity: mesh.cells,
    offsets,
  })) {
    expect(bytesOf(name).readBigUInt64LE()).toBe(BigInt(values.byteLength));
    expect(bytesOf(name).subarray(8).equals(Buffer.from(values.buffer))).toBe(true);
  }
});

it('refuses a field of the wrong length', async () => {
  const file = vtuFile(sample(1, 1).mesh, [{ name: 'p', values: new Float64Array(5) }]);
  await expect(text(file)).rejects.toThrow('5 values for 4 nodes');
});

it.skipIf(!hasPythonModules('meshio', 'vtkmodules'))('meshio and VTK read a series exactly', async () => {
  const script = `
import json, os, sys, meshio, xml.etree.ElementTree as xml
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader
from vtkmodules.util.numpy_support import vtk_to_numpy
flat = lambda array: array.ravel().tolist()
def by_meshio(path):
    mesh = meshio.read(path)
    [block] = mesh.cells
    return dict(points=flat(mesh.points), cells=flat(block.data), type=dict(triangle=5, tetra=10)[block.type],
                fields={name: flat(values) for name, values in mesh.point_data.items()})
def by_vtk(path):
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(path)
    reader.Update()
    grid = reader.GetOutput()
    data = grid.GetPointData()
    return dict(points=flat(vtk_to_numpy(grid.GetPoints().GetData())), type=grid.GetCellType(0),
                cells=flat(vtk_to_numpy(grid.GetCells().GetConnectivityArray())),
                fields={data.GetArrayName(i): flat(vtk_to_numpy(data.GetArray(i))) for i in range(data.GetNumberOfArrays())})
os.chdir(sys.argv[1])
print(json.dumps([[float(frame.get("timestep")), by_meshio(frame.get("file")), by_vtk(frame.get("file"))]
                  for frame in xml.parse("series.pvd").findall("Collection/DataSet")]))`;
  const folder = scratchFolder();
  const frames = [
    { time: 1e-7, file: 'a & b.vtu', ...sample(3, 2) },
    { time: 0.1 + 0.2, file: 'solid.vtu', ...sample(2, 3, 1) },
  ];
  for (const { file, mesh, fields } of frames) await writeFile(join(folder, file), vtuFile(mesh, fields));
  await writeFile(join(folder, 'series.pvd'), pvdFile(frames));

  const expected = frames.map(({ time, mesh, points, velocity, pressure }) => {
    const type = mesh.dimension === 2 ? 5 : 10;
    const grid = { points, cells: [...mesh.cells], type, fields: { velocity, [NAME]: pressure } };
    return [time, grid, grid];
  });
  expect(python(script, folder)).toEqual(expected);
});
