/**
 * The shape of a cell, from the edges u, v (and w) that leave its first node. det(u, v, w) is d! times its signed
 * volume, and its smallest height is |det| over the longest of its facets' normals.
 */
import { cellCount, type Cells, pointAt, simplexAt } from './mesh.js';
import { longestEdge, norm, normalOf } from './vectors.js';

/** A height below this share of the longest edge is no height. Boundary layers stay a thousand times above it. */
const FLATTEST = 1e-10;
const ROUNDING = 8 * Number.EPSILON;

/** Measures one cell after another without allocating. */
export class Shape {
  determinant = 0;
  /** The sum of the squares of all edges. */
  private squares = 0;
  /** The size of the coordinates, which bounds their rounding. */
  private magnitude = 0;

  constructor(private readonly mesh: Cells) {}

  measure(cell: number): this {
    const { dimension, points, cells } = this.mesh;
    const solid = dimension === 3;
    const first = (dimension + 1) * cell;
    const a = dimension * (cells[first] ?? 0);
    const b = dimension * (cells[first + 1] ?? 0);
    const c = dimension * (cells[first + 2] ?? 0);
    const d = solid ? dimension * (cells[first + 3] ?? 0) : a;

    const x = points[a] ?? 0;
    const y = points[a + 1] ?? 0;
    const z = solid ? (points[a + 2] ?? 0) : 0;
    const ux = (points[b] ?? 0) - x;
    const uy = (points[b + 1] ?? 0) - y;
    const uz = solid ? (points[b + 2] ?? 0) - z : 0;
    const vx = (points[c] ?? 0) - x;
    const vy = (points[c + 1] ?? 0) - y;
    const vz = solid ? (points[c + 2] ?? 0) - z : 0;
    const wx = (points[d] ?? 0) - x;
    const wy = (points[d + 1] ?? 0) - y;
    const wz = solid ? (points[d + 2] ?? 0) - z : 0;

    const area = ux * vy - uy * vx;
    this.determinant = solid ? (uy * vz - uz * vy) * wx + (uz * vx - ux * vz) * wy + area * wz : area;
    // Σ|edge|² = (d + 1)(|u|² + |v|² + |w|²) − |u + v + w|²
    const spokes = square(ux, uy, uz) + square(vx, vy, vz) + square(wx, wy, wz);
    this.squares = (dimension + 1) * spokes - square(ux + vx + wx, uy + vy + wy, uz + vz + wz);
    this.magnitude = Math.abs(x) + Math.abs(y) + Math.abs(z);
    return this;
  }

  /** The mean ratio, volume^(2/d) over the mean squared edge: 1 for a regular cell, and 0 for a flat one. */
  get quality(): number {
    const size = Math.abs(this.determinant);
    const scaled = this.mesh.dimension === 3 ? 6 * Math.cbrt(2 * size * size) : 2 * Math.sqrt(3) * size;
    return scaled / this.squares;
  }

  /** Whether `cell`, which was measured last, has no volume to speak of. */
  isDegenerate(cell: number): boolean {
    const { mesh, squares } = this;
    const size = Math.abs(this.determinant);
    // No edge is longer than `reach`, which clears nearly every cell without finding its facets.
    const reach = Math.sqrt(squares);
    if (size > this.leastHeight(reach) * (mesh.dimension === 3 ? squares : reach)) return false;

    const corners = simplexAt(mesh.cells, mesh.dimension + 1, cell).map((node) => pointAt(mesh, node));
    const edge = longestEdge(corners);
    const facet = Math.max(...corners.map((_, opposite) => norm(normalOf(corners.toSpliced(opposite, 1)))));
    return !(size > this.leastHeight(edge) * facet + ROUNDING * edge ** mesh.dimension);
  }

  private leastHeight(edge: number): number {
    return FLATTEST * edge + ROUNDING * this.magnitude;
  }
}

function square(x: number, y: number, z: number): number {
  return x * x + y * y + z * z;
}

export function worstCell(mesh: Cells): { cell: number; quality: number } {
  const shape = new Shape(mesh);
  const count = cellCount(mesh);
  let worst = { cell: 0, quality: Infinity };
  for (let cell = 0; cell < count; cell++) {
    const { quality } = shape.measure(cell);
    if (quality < worst.quality) worst = { cell, quality };
  }
  return worst;
}
