import { nodeCount } from '../mesh/mesh.js';
import { ABSENT, gather, indicesWhere, joinedLists } from '../mesh/sorting.js';
import { type ElementMesh, type Elements, nodesPerCell } from './element-mesh.js';

export interface SeparatedElements extends Elements {
  /** The node that each one is, or is a copy of. */
  originals: Uint32Array;
  /** Whether a node is neither on the boundary nor between two regions. */
  isInner: (node: number) => boolean;
}

/** The same cells, where each region has its own copy of the nodes that it shares, so that a field can jump there. */
export function separated(mesh: ElementMesh, regionOf: Uint32Array): SeparatedElements {
  const { dimension, order } = mesh;
  const [count, width] = [nodeCount(mesh), nodesPerCell(mesh)];
  const firstRegions = new Uint32Array(count).fill(ABSENT);
  const copies = new Map<number, number>();
  const elements = mesh.elements.map((node, place) => {
    const region = regionOf[Math.floor(place / width)] ?? 0;
    if (firstRegions[node] === ABSENT) firstRegions[node] = region;
    if (firstRegions[node] === region) return node;
    const key = region * count + node;
    if (!copies.has(key)) copies.set(key, count + copies.size);
    return copies.get(key) ?? 0;
  });
  const originals = joinedLists([
    indicesWhere(count, () => true),
    Uint32Array.from(copies.keys(), (key) => key % count),
  ]);
  const outer = new Uint8Array(count);
  for (const node of joinedLists([
    mesh.nodesOf(mesh.linear.facets, dimension - 1),
    originals.subarray(count),
  ]))
    outer[node] = 1;
  return {
    dimension,
    order,
    points: gather(mesh.points, dimension, originals),
    elements,
    originals,
    isInner: (node) => outer[node] === 0,
  };
}
