/** Diffusion and convection matrices on boxes, assembled on the host. */
import type { HostMatrix } from '../../src/linalg/sparse/host-matrix.js';
import { hostMatrix } from './sparse.js';

type Point = number[];

interface Medium {
  neumann?: boolean;
  wind?: (point: Point) => Point;
  conductivity?: (point: Point) => number;
}

function gridOf(extents: number[]) {
  const strides = extents.map((_, axis) => extents.slice(0, axis).reduce((a, b) => a * b, 1));
  const count = extents.reduce((a, b) => a * b);
  const points = Array.from({ length: count }, (_, node) =>
    extents.map((extent, axis) => Math.floor(node / strides[axis]) % extent),
  );
  return { strides, points };
}

/** Finite volumes, upwinded for a `wind` that is given in cell Péclet numbers. The walls are at zero, or insulate. */
export function finiteVolumes(
  extents: number[],
  { neumann = false, wind = () => [0, 0, 0], conductivity = () => 1 }: Medium = {},
): HostMatrix {
  const { strides, points } = gridOf(extents);
  const rows = points.map((point, node) => {
    const row = new Map([[node, 0]]);
    for (const axis of extents.keys()) {
      for (const side of [-1, 1]) {
        const isInside = point[axis] + side >= 0 && point[axis] + side < extents[axis];
        const other = isInside ? node + side * strides[axis] : node;
        const diffusion = 2 / (1 / conductivity(point) + 1 / conductivity(points[other]));
        const flux = diffusion + Math.max(0, -side * wind(point)[axis]);
        if (isInside) row.set(other, -flux);
        if (isInside || !neumann) row.set(node, row.get(node) + flux);
      }
    }
    return row;
  });
  return hostMatrix(rows);
}

const cross = (a: Point, b: Point) =>
  [0, 1, 2].map((k) => a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]);
const dot = (a: Point, b: Point) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const PATHS = [
  [0, 1, 2],
  [0, 2, 1],
  [1, 0, 2],
  [1, 2, 0],
  [2, 0, 1],
  [2, 1, 0],
];

/**
 * P1 elements on n³ nodes, with six tetrahedra to a cube. `place` says where a grid point lies. A `fixed` node has a row
 * of the identity, and its row and column keep their other entries as stored zeros.
 */
export function tetrahedra(
  n: number,
  {
    place = (point: Point) => point,
    fixed = (point: Point) => point.some((x) => x === 0 || x === n - 1),
  } = {},
): HostMatrix {
  const { strides, points } = gridOf([n, n, n]);
  const [positions, isFixed] = [points.map(place), points.map(fixed)];
  const rows = points.map((_, node) => new Map([[node, Number(isFixed[node])]]));
  for (const [corner, point] of points.entries()) {
    if (point.includes(n - 1)) continue;
    for (const path of PATHS) {
      const nodes = [corner];
      for (const axis of path) nodes.push(nodes.at(-1) + strides[axis]);
      const [a, b, c] = nodes.slice(1).map((node) => positions[node].map((x, k) => x - positions[corner][k]));
      const faces = [cross(b, c), cross(c, a), cross(a, b)];
      const normals = [[0, 1, 2].map((k) => -faces[0][k] - faces[1][k] - faces[2][k]), ...faces];
      const factor = 1 / (6 * Math.abs(dot(a, faces[0])));
      for (const [k, i] of nodes.entries()) {
        for (const [l, j] of nodes.entries()) {
          const term = isFixed[i] || isFixed[j] ? 0 : factor * dot(normals[k], normals[l]);
          rows[i].set(j, (rows[i].get(j) ?? 0) + term);
        }
      }
    }
  }
  return hostMatrix(rows);
}
