import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { elementMesh, nodesPerCell } from '../../src/fem/elements/element-mesh.js';
import { samplesOn } from '../../src/fem/elements/parts.js';
import { boxMesh } from '../../src/fem/mesh/box.js';
import { dot } from '../../src/fem/mesh/vectors.js';
import { packagePath } from '../../src/platform/package-root.js';
import { rowsOf } from '../fem/mesh/plain.js';
import { MemorySink, run } from './jobs.js';
import { scratchFolder } from './scratch.js';

export const STEEL = { young: 2e11, poisson: 0.3, density: 8000 };

/** Drawing takes longer than a small solve. */
class SinkWithoutPictures extends MemorySink {
  async file(step: number, file) {
    if (!file.name.endsWith('.png')) await super.file(step, file);
  }

  /** Nor is the warning of a software adapter about the job. */
  log(level: string, message: string) {
    if (!message.includes('WebGPU')) super.log(level, message);
  }
}

/** `mesh` may be the text of a Gmsh file. */
function runner(kind: string) {
  return (device, { mesh, ...spec }, sink = new SinkWithoutPictures()) => {
    const isText = typeof mesh === 'string';
    const files = new Map(isText ? [['a.msh', Buffer.from(mesh)]] : []);
    return run(
      device,
      { kind, spec: { material: STEEL, mesh: isText ? { file: 'a.msh' } : mesh, ...spec } },
      { files, sink },
    );
  };
}
export const runStatic = runner('structure.static');
export const runModes = runner('structure.modes');

export const box = (max: number[], cells: number[]) => ({ box: { min: max.map(() => 0), max, cells } });

/** The spec of one of the examples. */
export function example(name: string) {
  const { spec } = parse(readFileSync(packagePath('examples', `${name}.yaml`), 'utf8'));
  return spec.mesh.file ? { ...spec, mesh: { file: packagePath('examples', spec.mesh.file) } } : spec;
}

/** With no groups. Cells are in VTK's order, from which Gmsh's differs in the last two nodes of ten. */
export function gmshText(points: number[][], cells: number[][]): string {
  const type = { 3: 2, 6: 9, 4: 4, 10: 11 }[cells[0].length];
  const nodes = points.map(([x, y, z = 0], node) => `${node + 1} ${x} ${y} ${z}`);
  const elements = cells.map((cell, index) => {
    const ordered = type === 11 ? [...cell.slice(0, 8), cell[9], cell[8]] : cell;
    return `${index + 1} ${type} 0 ${ordered.map((node) => node + 1).join(' ')}`;
  });
  const section = (name: string, lines: string[]) =>
    `$${name}\n${lines.length}\n${lines.join('\n')}\n$End${name}\n`;
  return `$MeshFormat\n2.2 0 8\n$EndMeshFormat\n${section('Nodes', nodes)}${section('Elements', elements)}`;
}

/** The unit square or cube, with every node moved by `map`. Of order 2 its cells are curved. */
export function mappedBox(cells: number[], order: 1 | 2, map: (point: number[]) => number[]): string {
  const mesh = elementMesh(
    boxMesh(
      box(
        cells.map(() => 1),
        cells,
      ).box,
    ),
    order,
  );
  return gmshText(rowsOf(mesh.points, cells.length).map(map), rowsOf(mesh.elements, nodesPerCell(mesh)));
}

/** The text of the mesh that Gmsh makes from a script. */
export function meshed(script: string, ...options: string[]): string {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'a.geo'), `${script}\n`);
  execFileSync('gmsh', ['a.geo', '-3', '-v', '1', ...options], { cwd: folder, stdio: 'pipe' });
  return readFileSync(join(folder, 'a.msh'), 'utf8');
}

/** With its curved edges, by Gauss's theorem. */
export function volumeOf(linear): number {
  const mesh = elementMesh(linear, 2);
  const own = mesh.dimension - 1;
  const samples = [...samplesOn(mesh, { dimension: own, nodes: mesh.nodesOf(linear.facets, own) })];
  return samples.reduce((sum, { point, normal }) => sum + dot(point, normal) / mesh.dimension, 0);
}

/** Each array of a VTU file, as rows. */
export function arraysOf(file: Buffer): Record<string, number[][]> {
  const arrays = file
    .toString()
    .matchAll(/type="(\w+)" Name="(\w+)"(?: NumberOfComponents="(\d)")?.*\n(.*)/g);
  return Object.fromEntries(
    Array.from(arrays, ([, type, name, width = '1', text]) => {
      const { buffer } = Uint8Array.from(Buffer.from(text, 'base64').subarray(8));
      return [name, rowsOf(new globalThis[`${type.replace('UInt', 'Uint')}Array`](buffer), Number(width))];
    }),
  );
}

/** The largest difference, as a share of the largest expected number. */
export function relativeError(actual, expected): number {
  const [found, wanted] = [actual, expected].map((values) => [values].flat(3));
  expect(found).toHaveLength(wanted.length);
  const largest = (values: number[]) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return largest(found.map((value, at) => value - wanted[at])) / largest(wanted);
}

/** A smooth map that bends every edge of the unit box. */
export const distorted = (point: number[]) =>
  point.map((x, axis) => x + 0.06 * Math.sin(5 * point.at(axis - 1) + 3 * x + axis));

/** The spec of a small cantilever in plane stress. */
export const beam = {
  mesh: box([4, 1], [4, 2]),
  thickness: 0.1,
  supports: [{ group: 'xmin' }],
  loads: [{ group: 'xmax', traction: [0, -1e6] }],
};
