/**
 * On a curved wall, a thin hexahedron's wide faces are warped by more than it is thick. Cut along different diagonals,
 * they would pass through each other. So the nodes that its short edges join form a column, and nodes are ranked
 * column by column: a face is cut through its lowest node, which then is in the same column in every layer.
 */
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { DisjointSets } from '../../linalg/host/disjoint-sets.js';
import { placesIn } from './sorting.js';

/** So much thinner than wide that the columns of two walls do not meet in the corner between them. */
const THIN = 1 / 3;

/** For each of a hexahedron's three directions, the corners at which its four edges begin and end. */
const EDGES = [
  [0, 1, 3, 2, 4, 5, 7, 6],
  [0, 3, 1, 2, 4, 7, 5, 6],
  [0, 4, 1, 5, 2, 6, 3, 7],
];

/** The rank of each node. `hexahedra` has eight nodes for each. Without thin ones, a node's rank is its index. */
export function ranksByColumn(points: Float64Array, hexahedra: Uint32Array): Uint32Array {
  const count = points.length / 3;
  const columns = new DisjointSets(count);
  for (let first = 0; first < hexahedra.length; first += 8) {
    const directions = EDGES.map((ends) => ends.map((corner) => hexahedra[first + corner] ?? 0));
    const lengths = directions.map((ends) => totalLength(points, ends));
    const [shortest = 0, middle = 0] = lengths.toSorted((a, b) => a - b);
    if (shortest >= THIN * middle) continue;
    const ends = directions[lengths.indexOf(shortest)] ?? [];
    for (let at = 0; at < ends.length; at += 2) columns.merge(ends[at] ?? 0, ends[at + 1] ?? 0);
  }
  const columnOf = new Uint32Array(count).map((_, node) => columns.lowestWith(node));
  return placesIn(sortedByKey(columnOf, count).items, count);
}

function totalLength(points: Float64Array, ends: number[]): number {
  let total = 0;
  for (let at = 0; at < ends.length; at += 2) {
    const from = 3 * (ends[at] ?? 0);
    const to = 3 * (ends[at + 1] ?? 0);
    let square = 0;
    for (let axis = 0; axis < 3; axis++)
      square += ((points[to + axis] ?? 0) - (points[from + axis] ?? 0)) ** 2;
    total += Math.sqrt(square);
  }
  return total;
}
