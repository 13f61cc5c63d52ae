/**
 * The boundary: the facets that belong to one cell only. Facets are matched node by node, each at its lowest node,
 * in a hash table so small that it stays in the cache. Cells must be positively oriented, start with their lowest
 * node, and be sorted by it.
 */
import { InputError } from '../../io/input-error.js';
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { describePlace } from './describe.js';
import { cellCount, type Cells, nodeCount, simplexAt } from './mesh.js';

/** For each corner of a cell, the corners of the facet opposite it, ordered outward. */
const OUTWARD = {
  2: Uint32Array.of(1, 2, 2, 0, 0, 1),
  3: Uint32Array.of(1, 2, 3, 0, 3, 2, 0, 1, 3, 0, 2, 1),
};

export function boundaryFacets(mesh: Cells, nameOf: (cell: number) => string): Uint32Array {
  const { dimension, cells } = mesh;
  const corners = dimension + 1;
  const nodes = nodeCount(mesh);
  const { start, items } = sortedByKey(secondLowestNodes(mesh), nodes);
  const star = new Star(mesh, nameOf);
  const boundary: number[] = [];

  // Every facet of a cell holds its lowest node, but for the one opposite, which holds the second lowest.
  for (let node = 0, cell = 0; node < nodes; node++) {
    let end = cell;
    while (corners * end < cells.length && cells[corners * end] === node) end++;
    const from = start[node] ?? 0;
    const to = start[node + 1] ?? 0;
    star.begin(node, dimension * (end - cell) + to - from);
    for (; cell < end; cell++) for (let corner = 1; corner < corners; corner++) star.add(cell, corner);
    for (let at = from; at < to; at++) star.add(items[at] ?? 0, 0);
    star.appendUnmatched(boundary);
  }
  return Uint32Array.from(boundary);
}

function secondLowestNodes(mesh: Cells): Uint32Array {
  const { dimension, cells } = mesh;
  const lowest = new Uint32Array(cellCount(mesh));
  for (let cell = 0; cell < lowest.length; cell++) {
    const at = (dimension + 1) * cell;
    lowest[cell] = Math.min(cells[at + 1] ?? 0, cells[at + 2] ?? 0, cells[at + dimension] ?? 0);
  }
  return lowest;
}

/** A slot of the table: the facet's other nodes, ascending, its first cell and corner, and how that cell saw it. */
const [LOW, HIGH, CELL, CORNER, STATE, SLOT] = [0, 1, 2, 3, 4, 5];
const [EMPTY, FORWARD, BACKWARD, MATCHED] = [0, 1, 2, 3];

/** The facets whose lowest node is one and the same. */
class Star {
  private readonly outward: Uint32Array;
  private table = new Uint32Array(0);
  private shift = 0;
  private node = 0;
  private unmatched = 0;

  constructor(
    private readonly mesh: Cells,
    private readonly nameOf: (cell: number) => string,
  ) {
    this.outward = OUTWARD[mesh.dimension];
  }

  begin(node: number, facets: number): void {
    this.node = node;
    this.unmatched = 0;
    this.shift = Math.clz32(facets + (facets >>> 1) + 1);
    const length = SLOT << (32 - this.shift);
    if (length > this.table.length) this.table = new Uint32Array(length);
    else this.table.fill(EMPTY, 0, length);
  }

  /** The facet of `cell` that is opposite `corner`. Its two cells must run round it in opposite senses. */
  add(cell: number, corner: number): void {
    const { table, node, shift } = this;
    const a = this.nodeOf(cell, corner, 0);
    const b = this.nodeOf(cell, corner, 1);
    const c = this.mesh.dimension === 3 ? this.nodeOf(cell, corner, 2) : node;
    const next = a === node ? b : b === node ? c : a;
    const previous = a === node ? c : b === node ? a : b;
    const low = Math.min(next, previous);
    const high = Math.max(next, previous);
    const sense = next === low ? FORWARD : BACKWARD;

    let slot = Math.imul(Math.imul(low, 0x85ebca6b) ^ high, 0x9e3779b1) >>> shift;
    for (; table[SLOT * slot + STATE] !== EMPTY; slot = (slot + 1) & (-1 >>> shift)) {
      const at = SLOT * slot;
      if (table[at + LOW] !== low || table[at + HIGH] !== high) continue;
      if (table[at + STATE] !== FORWARD + BACKWARD - sense) this.refuse(at, cell);
      table[at + STATE] = MATCHED;
      this.unmatched--;
      return;
    }
    const at = SLOT * slot;
    table[at + LOW] = low;
    table[at + HIGH] = high;
    table[at + CELL] = cell;
    table[at + CORNER] = corner;
    table[at + STATE] = sense;
    this.unmatched++;
  }

  appendUnmatched(boundary: number[]): void {
    for (let at = 0, left = this.unmatched; left > 0; at += SLOT) {
      const state = this.table[at + STATE];
      if (state === EMPTY || state === MATCHED) continue;
      boundary.push(...this.facetAt(at));
      left--;
    }
  }

  private nodeOf(cell: number, corner: number, index: number): number {
    const { dimension, cells } = this.mesh;
    return cells[(dimension + 1) * cell + (this.outward[dimension * corner + index] ?? 0)] ?? 0;
  }

  private facetAt(at: number): number[] {
    const { dimension, cells } = this.mesh;
    const first = (dimension + 1) * (this.table[at + CELL] ?? 0);
    const corners = simplexAt(this.outward, dimension, this.table[at + CORNER] ?? 0);
    return corners.map((corner) => cells[first + corner] ?? 0);
  }

  private refuse(at: number, cell: number): never {
    const { mesh } = this;
    const nodes = this.facetAt(at);
    const sharing = [];
    for (let other = 0; other < cellCount(mesh) && sharing.length < 3; other++) {
      const corners = simplexAt(mesh.cells, mesh.dimension + 1, other);
      if (nodes.every((node) => corners.includes(node))) sharing.push(this.nameOf(other));
    }
    const facet = `the ${mesh.dimension === 3 ? 'face' : 'edge'} at ${describePlace(mesh, nodes)}`;
    if (sharing.length > 2) {
      const names = sharing.join(', ');
      throw new InputError(`the mesh is not a manifold: ${facet} belongs to more than two cells (${names})`);
    }
    const [first, second] = [this.nameOf(this.table[at + CELL] ?? 0), this.nameOf(cell)];
    throw new InputError(
      first === second
        ? `${first} is too twisted or warped to be split: its parts overlap on one side of ${facet}`
        : `the mesh is tangled: ${first} and ${second} overlap, as both lie on the same side of ${facet}`,
    );
  }
}
