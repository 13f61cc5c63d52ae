/** Gmsh's types of element, by their codes. */
import { type ElementShape, SHAPES } from '../mesh/split.js';

export interface ElementType {
  shape: ElementShape;
  order: number;
  /** The corners come first. */
  nodes: number;
}

/** For each shape and each order from 1 to 5, Gmsh's types, complete or not, and their counts of nodes. */
// prettier-ignore
const NODES_BY_TYPE: [ElementShape, ...Record<number, number>[]][] = [
  [SHAPES.point, { 15: 1 }],
  [SHAPES.line, { 1: 2 }, { 8: 3 }, { 26: 4 }, { 27: 5 }, { 28: 6 }],
  [SHAPES.triangle, { 2: 3 }, { 9: 6 }, { 20: 9, 21: 10 }, { 22: 12, 23: 15 }, { 24: 15, 25: 21 }],
  [SHAPES.quadrilateral, { 3: 4 }, { 10: 9, 16: 8 }, { 36: 16, 39: 12 }, { 37: 25, 40: 16 }, { 38: 36, 41: 20 }],
  [SHAPES.tetrahedron, { 4: 4 }, { 11: 10 }, { 29: 20, 137: 16 }, { 30: 35, 32: 22 }, { 31: 56, 33: 28 }],
  [SHAPES.pyramid, { 7: 5 }, { 14: 14, 19: 13 }, { 118: 30, 125: 21 }, { 119: 55, 126: 29 }, { 120: 91, 127: 37 }],
  [SHAPES.prism, { 6: 6 }, { 13: 18, 18: 15 }, { 90: 40, 111: 24 }, { 91: 75, 112: 33 }, { 106: 126, 113: 42 }],
  [SHAPES.hexahedron, { 5: 8 }, { 12: 27, 17: 20 }, { 92: 64, 99: 32 }, { 93: 125, 100: 44 }, { 94: 216, 101: 56 }],
];

export const ELEMENT_TYPES = new Map<number, ElementType>(
  NODES_BY_TYPE.flatMap(([shape, ...orders]) =>
    orders.flatMap((types, index) =>
      Object.entries(types).map(
        ([type, nodes]) => [Number(type), { shape, order: index + 1, nodes }] as const,
      ),
    ),
  ),
);

export const MOST_NODES = 216;
