/**
 * A second opinion at the corners on the surface of quadratic tetrahedra. A quadratic is fitted to the samples in two
 * rings of cells, with their misfits weighted by 1/distance². It sees the curvature of a peak, which a cell's own linear
 * field cuts off, but it is the noisier of the two. docs/validation.md compares them and their blend.
 */
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { choleskyOf, dot, solve } from '../../stats/cholesky.js';
import { nodeCount, pointAt } from '../mesh/mesh.js';
import type { Vector } from '../mesh/vectors.js';
import { type Elements, nodesPerCell } from './element-mesh.js';
import type { Samples } from './samples.js';

const CORNERS = 4;
/** The fit's part in the blend, found by trial: more suits mapped meshes, and less unstructured ones. */
const BLEND = 1 / 4;
/** A fit that would amplify the errors of its samples more has too few of them, or too badly placed. */
const MOST_GAIN = 30;

/** A quadratic's terms, of the offset from the corner. */
const termsOf = (x: number, y: number, z: number) => [1, x, y, z, x * x, y * y, z * z, x * y, y * z, z * x];
const AT_CORNER = termsOf(0, 0, 0);

/** Each sample's share in the fit's value at the corner. They sum to 1. */
function sharesOf(
  [x0 = 0, y0 = 0, z0 = 0]: Vector,
  points: Float64Array,
  picked: number[],
): number[] | undefined {
  const size = AT_CORNER.length;
  const normal = new Float64Array(size * size);
  let unit: number | undefined;
  const rows = picked.map((sample) => {
    const x = (points[3 * sample] ?? 0) - x0;
    const y = (points[3 * sample + 1] ?? 0) - y0;
    const z = (points[3 * sample + 2] ?? 0) - z0;
    const square = x * x + y * y + z * z;
    unit ??= square;
    return { terms: termsOf(x, y, z), weight: (unit / square) ** 2 };
  });
  for (const { terms, weight } of rows) {
    for (let i = 0; i < size; i++) {
      const factor = weight * (terms[i] as number);
      for (let j = 0; j <= i; j++) (normal[size * i + j] as number) += factor * (terms[j] as number);
    }
  }
  const factor = choleskyOf(AT_CORNER.map((_, i) => [...normal.subarray(size * i, size * (i + 1))]));
  if (!factor) return undefined;
  const dual = solve(factor, AT_CORNER);
  const shares = rows.map(({ terms, weight }) => weight * dot(terms, dual));
  return shares.reduce((gain, share) => gain + Math.abs(share), 0) <= MOST_GAIN ? shares : undefined;
}

/** Gives the cells at a corner and those that touch them, and none for the middle of an edge. */
function ringsOf(mesh: Elements): (node: number) => number[] {
  const each = nodesPerCell(mesh);
  const { start, items } = sortedByKey(mesh.elements, nodeCount(mesh));
  const addCellsAt = (node: number, cells: Set<number>) => {
    for (const place of items.subarray(start[node], start[node + 1]))
      if (place % each < CORNERS) cells.add(Math.floor(place / each));
    return cells;
  };
  return (node) => {
    const [corners, cells] = [new Set<number>(), new Set<number>()];
    for (const cell of addCellsAt(node, new Set()))
      for (let k = 0; k < CORNERS; k++) corners.add(mesh.elements[each * cell + k] ?? 0);
    for (const corner of corners) addCellsAt(corner, cells);
    return [...cells];
  };
}

/** Moves `field` towards the fit at the corners that are not inner. */
export function blendOnSurface(
  mesh: Elements,
  samples: Samples,
  isInner: (node: number) => boolean,
  field: Float64Array,
): void {
  const { places, points, values, width } = samples;
  const cellsRound = ringsOf(mesh);
  for (let node = 0; node < nodeCount(mesh); node++) {
    if (isInner(node)) continue;
    const picked: number[] = [];
    for (const cell of cellsRound(node))
      for (let k = 0; k < places.length; k++) picked.push(places.length * cell + k);
    const shares = picked.length > 0 && sharesOf(pointAt(mesh, node), points, picked);
    for (let part = 0; shares && part < width; part++) {
      const mean = field[width * node + part] ?? 0;
      let gap = 0;
      for (let at = 0; at < picked.length; at++)
        gap += (shares[at] ?? 0) * ((values[width * (picked[at] ?? 0) + part] ?? 0) - mean);
      field[width * node + part] = mean + BLEND * gap;
    }
  }
}
