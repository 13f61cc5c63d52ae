/** Where parts of a mesh touch or overlap without sharing nodes, each has a boundary of its own, which is seldom meant. */
import { describePoint } from './describe.js';
import { boundsOf, type Mesh, nodeCount, pointAt } from './mesh.js';
import { piecesOf } from './pieces.js';
import { distinct } from './sorting.js';
import { distance } from './vectors.js';

/** As a share of the mesh's size. */
const SAME_PLACE = 1e-9;

export function seamWarnings(mesh: Mesh): string[] {
  const warning = doubledNodes(mesh) ?? separateParts(mesh);
  return warning ? [warning] : [];
}

function doubledNodes(mesh: Mesh): string | undefined {
  const { min, max } = boundsOf(mesh);
  const grain = SAME_PLACE * distance(min, max);
  const taken = new Set<string>();
  const doubled = distinct(mesh.facets, nodeCount(mesh)).filter((node) => {
    const place = pointAt(mesh, node).map((x) => Math.round(x / grain));
    const before = taken.size;
    return taken.add(place.join()).size === before;
  });
  const [first] = doubled;
  if (first === undefined) return undefined;
  return (
    `the mesh has two nodes in one place at ${describePoint(pointAt(mesh, first))}, and ${doubled.length} such in all. ` +
    'The cells there are not joined, so a boundary runs between them. In Gmsh, Coherence or BooleanFragments joins them'
  );
}

function separateParts(mesh: Mesh): string | undefined {
  const lowest = piecesOf(mesh).all;
  if (lowest.length < 2) return undefined;
  const places = Array.from(lowest.subarray(0, 2), (node) => describePoint(pointAt(mesh, node)));
  return (
    `the mesh is in ${lowest.length} parts that share no node, such as those at ${places.join(' and ')}. ` +
    'In Gmsh, BooleanDifference cuts an obstacle out of the domain, and BooleanFragments joins parts that touch'
  );
}
