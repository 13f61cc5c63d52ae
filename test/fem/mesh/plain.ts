/** Slow and plain statements of what a mesh must be, which share no code with the product. */
import { expect } from 'vitest';
import { buildMesh } from '../../../src/fem/mesh/build.js';
import type { Mesh } from '../../../src/fem/mesh/mesh.js';

export function rowsOf(flat: ArrayLike<number>, width: number): number[][] {
  const all = Array.from(flat);
  return Array.from({ length: all.length / width }, (_, row) => all.slice(width * row, width * (row + 1)));
}

/** Each of `simplices` as the places of its corners. */
export function cornersOf(mesh: Mesh, simplices: ArrayLike<number>, size: number): number[][][] {
  const points = rowsOf(mesh.points, mesh.dimension);
  return rowsOf(simplices, size).map((nodes) => nodes.map((node) => points[node]));
}

function determinant(rows: number[][]): number {
  if (rows.length === 1) return rows[0][0];
  const minor = (column: number) => rows.slice(1).map((row) => row.toSpliced(column, 1));
  return rows[0].reduce((sum, entry, column) => sum + (-1) ** column * entry * determinant(minor(column)), 0);
}

function signedVolume([first, ...others]: number[][]): number {
  const edges = others.map((corner) => corner.map((x, axis) => x - first[axis]));
  return determinant(edges) / (others.length === 2 ? 2 : 6);
}

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export function volumesOf(mesh: Mesh): number[] {
  return cornersOf(mesh, mesh.cells, mesh.dimension + 1).map(signedVolume);
}

/** The same text for the same simplices, however they are numbered. */
export function fingerprint(simplices: number[][][]): string[] {
  const place = (corner: number[]) => corner.map((x) => Math.round(x * 1e9) + 0).join();
  return simplices.map((corners) => corners.map(place).sort().join(' ')).sort();
}

export function facetsOfGroup(mesh: Mesh, name: string): number[][][] {
  const facets = cornersOf(mesh, mesh.facets, mesh.dimension);
  const group = mesh.groups.find((group) => group.name === name && group.dimension === mesh.dimension - 1);
  return Array.from(group.members, (facet) => facets[facet]);
}

export function expectSound(mesh: Mesh): void {
  const { dimension } = mesh;
  const points = rowsOf(mesh.points, dimension);
  const cells = rowsOf(mesh.cells, dimension + 1);
  expect(new Set(mesh.cells).size).toBe(points.length);
  expect(volumesOf(mesh).filter((volume) => !(volume > 0))).toEqual([]);
  const misplaced = (nodes: number[], cell: number) =>
    nodes[0] !== Math.min(...nodes) || nodes[0] < cells[cell - 1]?.[0];
  expect(cells.filter(misplaced)).toEqual([]);

  const key = (nodes: number[]) => nodes.toSorted((a, b) => a - b).join();
  const opposite = new Map<string, number[]>();
  for (const nodes of cells) {
    nodes.forEach((node, corner) => {
      const facet = key(nodes.toSpliced(corner, 1));
      opposite.set(facet, [...(opposite.get(facet) ?? []), node]);
    });
  }
  const facets = rowsOf(mesh.facets, dimension);
  const once = [...opposite].filter(([, nodes]) => nodes.length === 1).map(([facet]) => facet);
  expect(facets.map(key).sort()).toEqual(once.sort());
  // A facet faces outward if the inner node, followed by the facet, is a positive simplex.
  const facesInward = (nodes: number[]) =>
    signedVolume([...opposite.get(key(nodes)), ...nodes].map((node) => points[node])) <= 0;
  expect(facets.filter(facesInward)).toEqual([]);
}

export function meshOf(points: number[][], cells: number[][]): Mesh {
  return buildMesh({
    dimension: points[0].length as 2 | 3,
    points: Float64Array.from(points.flat()),
    cells: Uint32Array.from(cells.flat()),
    groups: [],
    nameOf: (cell) => `element ${cell + 1}`,
  });
}

/** Rows of numbers, written as "0 0, 1 0, 0 1". */
export function table(text: string): number[][] {
  return text.split(',').map((row) => row.trim().split(/\s+/).map(Number));
}

/** The same cells, with each point moved. */
export function mapped(mesh: Mesh, move: (point: number[]) => number[]): Mesh {
  return meshOf(rowsOf(mesh.points, mesh.dimension).map(move), rowsOf(mesh.cells, mesh.dimension + 1));
}
