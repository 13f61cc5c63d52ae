/**
 * The motions that strain nothing and that no support stops. They follow from the geometry alone, with no solve and
 * whatever the materials. Cells that share a facet form a block, which can only move rigidly. Blocks that share nodes
 * form a piece, and may turn about those nodes. So a motion has 3 or 6 unknowns a block, and each held or shared
 * freedom is one equation for them.
 */
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { DisjointSets } from '../../linalg/host/disjoint-sets.js';
import { elementCount, type ElementMesh, nodesPerCell } from '../elements/element-mesh.js';
import { describePoint } from '../mesh/describe.js';
import { cellCount, type Cells, nodeCount, pointAt } from '../mesh/mesh.js';
import { SimplexIndex } from '../mesh/simplex-index.js';
import { ABSENT, gather, indicesWhere } from '../mesh/sorting.js';
import { dot, norm, normalOf, plusMultiple, times, unit, type Vector } from '../mesh/vectors.js';
import { type Frame, frameOf, rigidCount, rigidRow } from './rigid.js';
import { RowSpace } from './row-space.js';

/** As a share of a piece's size: supports that are this close to one line do not stop it turning. */
const SHORTEST_LEVER = 1e-7;
/** The hinges of a piece with more blocks are left for the factorisation to find. */
const MOST_BLOCKS = 100;
const AXES = ['x', 'y', 'z'];

export interface Looseness {
  /** The number of independent free motions. */
  count: number;
  /** Of the first piece that has any. */
  description: string | undefined;
}

/** For each cell, the lowest cell of its block. */
function blocksOf(mesh: Cells): Uint32Array {
  const { dimension, cells } = mesh;
  const corners = dimension + 1;
  const facets = new Uint32Array(cells.length * dimension);
  for (let place = 0, at = 0; place < cells.length; place++) {
    const first = place - (place % corners);
    for (let ahead = 1; ahead < corners; ahead++)
      facets[at++] = cells[first + ((place + ahead) % corners)] ?? 0;
  }
  const sets = new DisjointSets(cellCount(mesh));
  new SimplexIndex(facets, dimension).firsts.forEach((first, facet) => {
    if (first !== facet) sets.merge(Math.floor(first / corners), Math.floor(facet / corners));
  });
  return new Uint32Array(cellCount(mesh)).map((_, cell) => sets.lowestWith(cell));
}

interface Piece {
  nodes: Uint32Array;
  blocks: number[];
}

class Linkage {
  /** The first block that has each node, and the others where there are any. */
  private readonly owners: Uint32Array;
  private readonly joints = new Map<number, Set<number>>();
  private readonly blockOf: Uint32Array;

  constructor(
    private readonly mesh: ElementMesh,
    private readonly isHeld: (freedom: number) => boolean,
  ) {
    this.blockOf = blocksOf(mesh.linear);
    this.owners = new Uint32Array(nodeCount(mesh)).fill(ABSENT);
    const width = nodesPerCell(mesh);
    mesh.elements.forEach((node, place) => {
      const block = this.blockOf[Math.floor(place / width)] ?? 0;
      if (this.owners[node] === ABSENT) this.owners[node] = block;
      else if (this.owners[node] !== block)
        this.joints.set(node, (this.joints.get(node) ?? new Set<number>()).add(block));
    });
  }

  pieces(): Piece[] {
    const cells = elementCount(this.mesh);
    const sets = new DisjointSets(cells);
    for (const [node, blocks] of this.joints)
      for (const block of blocks) sets.merge(this.owners[node] ?? 0, block);
    const { start, items } = sortedByKey(
      this.owners.map((block) => sets.lowestWith(block)),
      cells,
    );
    const pieces = new Map<number, Piece>();
    for (const block of indicesWhere(cells, (cell) => this.blockOf[cell] === cell)) {
      const root = sets.lowestWith(block);
      if (root === block)
        pieces.set(root, { nodes: items.subarray(start[root], start[root + 1]), blocks: [] });
      pieces.get(root)?.blocks.push(block);
    }
    return [...pieces.values()];
  }

  /** With `isRigid`, the whole piece counts as one block. */
  motionsOf({ nodes, blocks }: Piece, frame: Frame, isRigid: boolean): number[][] {
    const { dimension } = this.mesh;
    const each = rigidCount(dimension);
    const columns = each * (isRigid ? 1 : blocks.length);
    const firstOf = (block: number) => (isRigid ? 0 : each * blocks.indexOf(block));
    const equations = new RowSpace(columns, SHORTEST_LEVER);

    const stop = (node: number, axis: number, relativeTo?: number) => {
      const moves = rigidRow(frame, pointAt(this.mesh, node), axis);
      const row = new Float64Array(columns);
      row.set(moves, firstOf(this.owners[node] ?? 0));
      if (relativeTo !== undefined) row.set(times(-1, moves), firstOf(relativeTo));
      equations.add(row);
    };
    for (const node of nodes) {
      if (equations.isFull) break;
      for (let axis = 0; axis < dimension; axis++) {
        if (this.isHeld(dimension * node + axis)) stop(node, axis);
        if (!isRigid) this.joints.get(node)?.forEach((block) => stop(node, axis, block));
      }
    }
    return equations.nullVectors();
  }

  /** The block that turns most in this motion, and a node that it shares. */
  describeHinge({ blocks }: Piece, frame: Frame, motion: number[]): string {
    const { mesh } = this;
    const each = rigidCount(mesh.dimension);
    const motions = blocks.map((_, index) => motion.slice(each * index, each * (index + 1)));
    const turns = motions.map((own) => norm(own.slice(mesh.dimension)) + SHORTEST_LEVER * norm(own));
    const index = turns.indexOf(Math.max(...turns));
    const block = blocks[index] ?? 0;
    const [joint = 0] =
      [...this.joints].find(([node, others]) => others.has(block) || this.owners[node] === block) ?? [];
    const width = nodesPerCell(mesh);
    const cells = indicesWhere(this.blockOf.length, (cell) => this.blockOf[cell] === block);
    const { centre } = frameAround(mesh, gather(mesh.elements, width, cells));
    return (
      `the structure is a mechanism: its part around ${describePoint(centre)} is free in ${describeMotion(motions[index] ?? [], frame)}. ` +
      `It meets the rest only ${mesh.dimension === 2 ? 'at nodes' : 'at nodes or along edges'}, as at ` +
      `${describePoint(pointAt(mesh, joint))}, and such a joint is a hinge. Support that part, or join it over a facet`
    );
  }
}

const frameAround = ({ dimension, points }: ElementMesh, nodes: Uint32Array) =>
  frameOf({ dimension, points: gather(points, dimension, nodes) });

const tidy = (vector: Vector, size: number) =>
  vector.map((part) => (Math.abs(part) < SHORTEST_LEVER * size ? 0 : part));

function describeDirection(vector: Vector): string {
  const direction = tidy(unit(vector), 1);
  const axes = AXES.filter((_, axis) => direction[axis]);
  return axes.length === 1 ? axes.join() : describePoint(direction);
}

/** The motion t + ω × r leaves the line through ω × t / |ω|² where it is. */
function describeMotion(motion: Vector, { centre, size }: Frame): string {
  const dimension = centre.length;
  const [shift, turn] = [motion.slice(0, dimension), motion.slice(dimension)];
  if (norm(turn) <= SHORTEST_LEVER * norm(shift)) return `translation along ${describeDirection(shift)}`;
  const ω = dimension === 2 ? [0, 0, ...turn] : turn;
  const through = describePoint(tidy(plusMultiple(centre, size / dot(ω, ω), normalOf([[], ω, shift])), size));
  return `rotation about ${dimension === 2 ? through : `the axis along ${describeDirection(ω)} through ${through}`}`;
}

function describeLoose(subject: string, motions: number[][], frame: Frame): string {
  const { length: dimension } = frame.centre;
  if (motions.length === rigidCount(dimension)) {
    const [along, about] = dimension === 2 ? ['x and y', 'z'] : ['x, y and z', 'x, y and z'];
    return `${subject} has no support, so it is free in translation along ${along}, and in rotation about ${about}`;
  }
  const listed = new Intl.ListFormat('en-GB').format(motions.map((motion) => describeMotion(motion, frame)));
  return `${subject} is not fully supported: it is free in ${listed}`;
}

export function freeMotions(mesh: ElementMesh, isHeld: (freedom: number) => boolean): Looseness {
  const linkage = new Linkage(mesh, isHeld);
  const pieces = linkage.pieces();
  const found: Looseness = { count: 0, description: undefined };
  for (const piece of pieces) {
    const frame = frameAround(mesh, piece.nodes);
    const rigid = linkage.motionsOf(piece, frame, true);
    const hasHinges = piece.blocks.length > 1 && piece.blocks.length <= MOST_BLOCKS;
    const all = hasHinges ? linkage.motionsOf(piece, frame, false) : rigid;
    found.count += all.length;
    if (found.description !== undefined || !all[0]) continue;
    const loose = `the part around ${describePoint(frame.centre)}, which shares no node with the rest,`;
    found.description =
      rigid.length > 0
        ? describeLoose(pieces.length > 1 ? loose : 'the structure', rigid, frame)
        : linkage.describeHinge(piece, frame, all[0]);
  }
  return found;
}
