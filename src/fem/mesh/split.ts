/**
 * Splits linear elements into simplices, with no new node. A quadrilateral is cut through its lowest node. A solid is
 * the cones from its lowest node over the faces that do not hold it. So each face is cut through its own lowest node,
 * as it is in the neighbour and in a boundary group.
 */
import { normalOf, type Vector } from './vectors.js';

export interface ElementShape {
  /** In the plural. */
  name: string;
  dimension: number;
  corners: number;
  /** Of a shape that is no simplex, in Gmsh's and VTK's order of corners. */
  faces?: number[][];
}

/** Each face is written as the digits of its corners, in order round it. */
function shape(name: string, dimension: number, corners: number, faces?: string): ElementShape {
  return { name, dimension, corners, faces: faces?.split(' ').map((face) => Array.from(face, Number)) };
}

export const SHAPES = {
  point: shape('points', 0, 1),
  line: shape('lines', 1, 2),
  triangle: shape('triangles', 2, 3),
  quadrilateral: shape('quadrilaterals', 2, 4, '0123'),
  tetrahedron: shape('tetrahedra', 3, 4),
  pyramid: shape('pyramids', 3, 5, '0123 014 124 234 304'),
  prism: shape('prisms', 3, 6, '012 345 0143 1254 2035'),
  hexahedron: shape('hexahedra', 3, 8, '0123 4567 0154 1265 2376 3047'),
};

export interface Cutting {
  /** What "lowest" goes by, if not by the nodes' indices. No two nodes have the same. */
  ranks?: Uint32Array;
  /** In a 2D mesh no neighbour shares the cut, so a quadrilateral that is not convex is cut through its inner corner. */
  planarPoint?: (node: number) => Vector;
}

/** The simplices of one element that has `faces`. */
export function split(
  { dimension, faces = [] }: ElementShape,
  nodes: readonly number[],
  { ranks, planarPoint }: Cutting = {},
): number[][] {
  const lower = (a: number, b: number) => ((ranks?.[a] ?? a) < (ranks?.[b] ?? b) ? a : b);
  const apex = nodes.reduce(lower);
  const simplices: number[][] = [];
  for (const corners of faces) {
    const face = corners.map((corner) => nodes[corner] ?? 0);
    if (dimension === 3 && face.includes(apex)) continue;
    const lowest = face.indexOf(face.reduce(lower));
    let triangles = fan(face, lowest);
    if (planarPoint && !turnAlike(triangles, planarPoint)) triangles = fan(face, lowest + 1);
    for (const triangle of triangles) simplices.push(dimension === 3 ? [apex, ...triangle] : triangle);
  }
  // Some programs write a prism as a hexahedron with repeated nodes. One with no volume at all is refused later.
  const proper = simplices.filter((simplex) => simplex.every((node, at) => simplex.indexOf(node) === at));
  return proper.length > 0 ? proper : [new Array<number>(dimension + 1).fill(apex)];
}

function fan(face: number[], from: number): number[][] {
  if (face.length === 3) return [face];
  const node = (step: number) => face[(from + step) % 4] ?? 0;
  return [
    [node(0), node(1), node(2)],
    [node(0), node(2), node(3)],
  ];
}

/** Whether both triangles have the same orientation, and neither is a sliver beside the other. */
function turnAlike(triangles: number[][], pointOf: (node: number) => Vector): boolean {
  const [first = 0, second = 0] = triangles.map((triangle) => normalOf(triangle.map(pointOf))[2] ?? 0);
  return first * second > 1e-6 * (first + second) ** 2;
}
