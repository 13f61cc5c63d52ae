import { DisjointSets } from '../../linalg/host/disjoint-sets.js';
import { type Cells, nodeCount } from './mesh.js';
import { indicesWhere } from './sorting.js';

/** The parts of a mesh that share no node. Each is known by its lowest node. */
export function piecesOf(mesh: Cells): { all: Uint32Array; holding: (node: number) => number } {
  const { dimension, cells } = mesh;
  const sets = new DisjointSets(nodeCount(mesh));
  for (let first = 0; first < cells.length; first += dimension + 1) {
    for (let corner = 1; corner <= dimension; corner++)
      sets.merge(cells[first] ?? 0, cells[first + corner] ?? 0);
  }
  const holding = (node: number) => sets.lowestWith(node);
  return { all: indicesWhere(nodeCount(mesh), (node) => holding(node) === node), holding };
}
