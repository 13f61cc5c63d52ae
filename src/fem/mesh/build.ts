/** From cells in any order and orientation to a checked `Mesh`, in linear time. */
import { InputError } from '../../io/input-error.js';
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { nodesAlongCurve } from './curve.js';
import { describePlace } from './describe.js';
import { boundaryFacets } from './facets.js';
import {
  cellCount,
  type Cells,
  type CurvedEdges,
  facetCount,
  type Group,
  type Mesh,
  nodeCount,
  simplexAt,
} from './mesh.js';
import { Shape } from './shape.js';
import { SimplexIndex } from './simplex-index.js';
import { ABSENT, distinct, gather, indicesWhere, placesIn, sortRows } from './sorting.js';

export interface RawMesh extends Cells {
  /** As in a `Mesh`, except that facets too are given by their nodes. */
  groups: Group[];
  /** An edge may come many times. */
  curvedEdges?: CurvedEdges | undefined;
  /** What messages call a cell, such as "element 12". */
  nameOf: (cell: number) => string;
}

/** Overwrites `raw.cells`, which may take gigabytes. */
export function buildMesh(raw: RawMesh): Mesh {
  const { dimension } = raw;
  const nodeOrder = nodesAlongCurve(raw);
  const newNode = placesIn(nodeOrder, nodeCount(raw));
  const cellOrder = sortCells(raw, newNode);
  const nameOf = (cell: number) => raw.nameOf(cellOrder[cell] ?? 0);

  const points = gather(raw.points, dimension, nodeOrder);
  const cells = gather(raw.cells, dimension + 1, cellOrder);
  orient({ dimension, points, cells }, nameOf);
  const facets = boundaryFacets({ dimension, points, cells }, nameOf);

  const mesh: Mesh = { dimension, points, cells, facets, groups: [] };
  if (raw.curvedEdges) mesh.curvedEdges = renumberedEdges(raw.curvedEdges, dimension, newNode);
  if (raw.groups.length === 0) return mesh;
  return {
    ...mesh,
    groups: renumberedGroups(raw.groups, mesh, newNode, placesIn(cellOrder, cellCount(raw))),
  };
}

/** Renumbers and sorts the nodes of each cell in place, and gives the order of the cells by their lowest. */
function sortCells(raw: Cells, newNode: Uint32Array): Uint32Array {
  const { cells } = raw;
  const corners = raw.dimension + 1;
  for (let at = 0; at < cells.length; at++) cells[at] = newNode[cells[at] ?? 0] ?? 0;
  sortRows(cells, corners);
  const lowest = new Uint32Array(cellCount(raw));
  for (let cell = 0; cell < lowest.length; cell++) lowest[cell] = cells[corners * cell] ?? 0;
  return sortedByKey(lowest, newNode.length).items;
}

/** Swaps the last two nodes of each negative cell. */
function orient(mesh: Cells, nameOf: (cell: number) => string): void {
  const { dimension, cells } = mesh;
  const shape = new Shape(mesh);
  const count = cellCount(mesh);
  for (let cell = 0; cell < count; cell++) {
    if (shape.measure(cell).isDegenerate(cell)) {
      const place = describePlace(mesh, simplexAt(cells, dimension + 1, cell));
      const measure = dimension === 3 ? 'volume' : 'area';
      throw new InputError(`${nameOf(cell)} at ${place} is a degenerate cell: it has no ${measure}`);
    }
    if (shape.determinant > 0) continue;
    const last = (dimension + 1) * cell + dimension;
    const node = cells[last] ?? 0;
    cells[last] = cells[last - 1] ?? 0;
    cells[last - 1] = node;
  }
}

/** The first of each simplex that is listed twice, unless it lies off the cells, as the centre of a circle does. */
function keptOf(nodes: Uint32Array, size: number): Uint32Array {
  const { firsts } = new SimplexIndex(nodes, size);
  const isKept = (index: number) =>
    firsts[index] === index && !simplexAt(nodes, size, index).includes(ABSENT);
  return indicesWhere(firsts.length, isKept);
}

function renumberedEdges(
  { ends, bulges }: CurvedEdges,
  dimension: number,
  newNode: Uint32Array,
): CurvedEdges {
  const nodes = gather(newNode, 1, ends);
  const kept = keptOf(nodes, 2);
  return { ends: gather(nodes, 2, kept), bulges: gather(bulges, dimension, kept) };
}

type Members = Pick<Group, 'members' | 'innerFacets' | 'inside'>;

function renumberedGroups(groups: Group[], mesh: Mesh, newNode: Uint32Array, newCell: Uint32Array): Group[] {
  const boundary = new SimplexIndex(mesh.facets, mesh.dimension);

  function onBoundary(nodes: Uint32Array): Members {
    const facets = boundary.find(nodes);
    const isInner = (index: number) =>
      facets[index] === ABSENT && !simplexAt(nodes, mesh.dimension, index).includes(ABSENT);
    const inside = gather(nodes, mesh.dimension, indicesWhere(facets.length, isInner));
    const innerFacets = inside.length / mesh.dimension;
    return { members: distinct(facets, facetCount(mesh)), ...(innerFacets > 0 && { innerFacets, inside }) };
  }

  function membersOf({ dimension, members }: Group): Members {
    if (dimension === mesh.dimension)
      return { members: distinct(gather(newCell, 1, members), cellCount(mesh)) };
    const nodes = gather(newNode, 1, members);
    if (dimension === mesh.dimension - 1) return onBoundary(nodes);
    return { members: gather(nodes, dimension + 1, keptOf(nodes, dimension + 1)) };
  }

  return groups.map((group) => ({ ...group, ...membersOf(group) }));
}
