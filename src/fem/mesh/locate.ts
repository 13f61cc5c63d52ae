/**
 * Finds the cell that holds a point. A point just outside the mesh counts as the nearest point on the boundary.
 * A chord of length L, on a curve that turns by θ from one chord to the next, misses the curve by Lθ/8. So a facet
 * allows twice that, and a flat boundary allows only for rounding.
 */
import { BoxTree } from './box-tree.js';
import { type Mesh, pointAt, simplexAt } from './mesh.js';
import { distance, dot, longestEdge, minus, norm, normalOf, plusMultiple, type Vector } from './vectors.js';

export interface Location {
  cell: number;
  /** The cell's nodes. */
  nodes: number[];
  /** Barycentric: none is negative, and they sum to 1. */
  weights: number[];
}

/** As shares of a cell's size, and of a facet's. */
const WEIGHT_ROUNDING = 1e-7;
const BOUNDARY_ROUNDING = 1e-4;
/** Facets that meet at a larger angle form a corner, not a curve. */
const SHARPEST_CURVE = (50 * Math.PI) / 180;

/** Each point has the mesh's dimension. One that is outside gives undefined. */
export function locate(mesh: Mesh, points: readonly Vector[]): (Location | undefined)[] {
  if (points.length === 0) return [];
  const { dimension } = mesh;
  const cellTree = new BoxTree(mesh, mesh.cells, dimension + 1, WEIGHT_ROUNDING);
  const facetTree = new BoxTree(mesh, mesh.facets, dimension, SHARPEST_CURVE / 2);

  return points.map((given) => {
    const point = Array.from({ length: dimension }, (_, axis) => given[axis] ?? 0);
    const inside = bestCell(mesh, cellTree, point, WEIGHT_ROUNDING);
    if (inside) return inside;
    const onBoundary = ontoBoundary(mesh, facetTree, point);
    return onBoundary && bestCell(mesh, cellTree, onBoundary, 1);
  });
}

/** The cell whose least weight is greatest, if that is above −`slack`. */
function bestCell(mesh: Mesh, tree: BoxTree, point: Vector, slack: number): Location | undefined {
  let best: Location | undefined;
  let least = -slack;
  for (const cell of tree.near(point)) {
    if (isBeside(mesh, cell, point)) continue;
    const nodes = simplexAt(mesh.cells, mesh.dimension + 1, cell);
    const weights = barycentric(cornersOf(mesh, nodes), point);
    if (Math.min(...weights) <= least) continue;
    least = Math.min(...weights);
    const sum = weights.reduce((total, weight) => total + Math.max(0, weight), 0);
    best = { cell, nodes, weights: weights.map((weight) => Math.max(0, weight) / sum) };
    if (least >= 0) break;
  }
  return best;
}

/** A quick test that rules most cells out: the point is clear of the cell's bounding box. */
function isBeside({ dimension, points, cells }: Mesh, cell: number, point: Vector): boolean {
  for (let axis = 0; axis < dimension; axis++) {
    let low = Infinity;
    let high = -Infinity;
    for (let at = (dimension + 1) * cell; at < (dimension + 1) * (cell + 1); at++) {
      const offset = (points[dimension * (cells[at] ?? 0) + axis] ?? 0) - (point[axis] ?? 0);
      low = Math.min(low, offset);
      high = Math.max(high, offset);
    }
    if (Math.max(low, -high) > BOUNDARY_ROUNDING * (high - low)) return true;
  }
  return false;
}

function cornersOf(mesh: Mesh, nodes: number[]): Vector[] {
  return nodes.map((node) => pointAt(mesh, node));
}

/** A corner's weight is the point's height over the opposite facet, as a share of the corner's own. */
function barycentric(corners: Vector[], point: Vector): number[] {
  return corners.map((corner, index) => {
    const facet = corners.toSpliced(index, 1);
    const [base = []] = facet;
    const normal = normalOf(facet);
    return dot(minus(point, base), normal) / dot(minus(corner, base), normal);
  });
}

/** The nearest point of the boundary, if its facet allows the gap. */
function ontoBoundary(mesh: Mesh, tree: BoxTree, point: Vector): Vector | undefined {
  const facetAt = (facet: number) => simplexAt(mesh.facets, mesh.dimension, facet);
  const candidates = tree.near(point).map(facetAt);
  const feet = candidates.map((nodes) => nearestOnFacet(cornersOf(mesh, nodes), point));
  const nearest = indexOfNearest(feet, point);
  const [nodes, foot] = [candidates[nearest], feet[nearest]];
  if (!nodes || !foot) return undefined;

  const corners = cornersOf(mesh, nodes);
  const turns = corners
    .flatMap((corner) => tree.near(corner).map(facetAt))
    .filter((other) => other.some((node) => nodes.includes(node)))
    .map((other) => angleBetween(normalOf(corners), normalOf(cornersOf(mesh, other))));
  const turn = turns.reduce((most, angle) => (angle < SHARPEST_CURVE ? Math.max(most, angle) : most), 0);
  return distance(foot, point) <= longestEdge(corners) * (BOUNDARY_ROUNDING + turn / 4) ? foot : undefined;
}

function angleBetween(a: Vector, b: Vector): number {
  return Math.acos(Math.min(1, dot(a, b) / (norm(a) * norm(b))));
}

function indexOfNearest(candidates: Vector[], point: Vector): number {
  const gaps = candidates.map((candidate) => distance(candidate, point));
  return gaps.indexOf(gaps.reduce((least, gap) => Math.min(least, gap), Infinity));
}

function nearestOnFacet(corners: Vector[], point: Vector): Vector {
  const [a = [], b = [], c] = corners;
  if (!c) return nearestOnEdge(a, b, point);

  const normal = normalOf(corners);
  const edges = [[a, b] as const, [b, c] as const, [c, a] as const];
  if (edges.every((edge) => dot(normalOf([...edge, point]), normal) >= 0)) {
    return plusMultiple(point, dot(minus(a, point), normal) / dot(normal, normal), normal);
  }
  const feet = edges.map(([from, to]) => nearestOnEdge(from, to, point));
  return feet[indexOfNearest(feet, point)] ?? a;
}

function nearestOnEdge(from: Vector, to: Vector, point: Vector): Vector {
  const edge = minus(to, from);
  const share = dot(minus(point, from), edge) / dot(edge, edge);
  return plusMultiple(from, Math.min(1, Math.max(0, share)), edge);
}
