/** What a group or a formula picks of a mesh of elements: cells, facets, edges or nodes. See docs/structures.md. */
import { compileFormula } from '../../formula/compile.js';
import { InputError } from '../../io/input-error.js';
import { facetsIn, groupsCalled, overview, type Selector, shownKey } from '../mesh/boundaries.js';
import { entitiesOf } from '../mesh/describe.js';
import { type Group, type Mesh, nodeCount, pointAt, simplexAt } from '../mesh/mesh.js';
import { SimplexIndex } from '../mesh/simplex-index.js';
import { ABSENT, distinct, gather, indicesWhere, joinedLists } from '../mesh/sorting.js';
import { plusMultiple, minus, type Vector } from '../mesh/vectors.js';
import { edgeEnds, elementCount, type ElementMesh, nodesPerCell } from './element-mesh.js';
import { centrePlace, nodePlaces, type Order, shapesAt } from './lagrange.js';
import { type Part, positionIn, simplicesWhere, widthOf } from './parts.js';

/** How far from a facet's centre, towards each corner, a formula is tested to tell a line from an area. */
const ASIDE = 0.2;

const isFilled = ({ nodes }: Part) => nodes.length > 0;

/** Each simplex once, by its corners. */
function once(corners: Uint32Array, dimension: number): Uint32Array {
  const { firsts } = new SimplexIndex(corners, dimension + 1);
  return gather(
    corners,
    dimension + 1,
    indicesWhere(firsts.length, (index) => firsts[index] === index),
  );
}

export class Picker {
  private readonly linear: Mesh;
  private readonly holdsAt: (point: Vector) => boolean;

  /** `wanted` is what an error says that the selector matches none of. */
  constructor(
    private readonly mesh: ElementMesh,
    private readonly selector: Selector,
    private readonly wanted: string,
  ) {
    this.linear = mesh.linear;
    const formula = selector.where && compileFormula(selector.where);
    this.holdsAt = ([x = 0, y = 0, z = 0]) => !formula || Boolean(formula(x, y, z, 0));
  }

  cells(): Uint32Array {
    const { mesh } = this;
    const groups = this.groups(
      (all) => all.filter(({ dimension }) => dimension === mesh.dimension),
      mesh.dimension,
    );
    const count = elementCount(mesh);
    const candidates = groups
      ? distinct(joinedLists(groups.map(({ members }) => members)), count)
      : indicesWhere(count, () => true);
    if (!this.selector.where) return candidates;
    const centre = shapesAt(mesh.order, centrePlace(mesh.dimension));
    const cells = candidates.filter((cell) =>
      this.holdsAt(positionIn(mesh, simplexAt(mesh.elements, nodesPerCell(mesh), cell), centre)),
    );
    return cells.length > 0 ? cells : this.refuseWhere('the centre of every cell');
  }

  /** Those at whose centre the formula holds. */
  facets(): Part[] {
    const own = this.mesh.dimension - 1;
    const groups = this.groups((all) => all.filter(({ dimension }) => dimension === own), own);
    const centre = this.testAt(centrePlace(own));
    const facets = this.among(this.partsOf(groups), centre);
    return facets.length > 0
      ? facets
      : this.refuseWhere(`the centre of every ${groups ? '' : 'boundary '}facet`);
  }

  /** Those of the facets that the formula covers, and those at which it holds: on the boundary, or failing that inside. */
  nodes(): Uint32Array {
    const groups = this.groups((all) => this.preferred(all));
    const parts = this.partsOf(groups);
    const count = nodeCount(this.mesh);
    const nodesOf = (some: Part[]) => distinct(joinedLists(some.map(({ nodes }) => nodes)), count);
    const holding = nodesOf(parts).filter((node) => this.holdsAtNode(node));
    const picked = distinct(joinedLists([holding, nodesOf(this.coveredFacets(parts))]), count);
    if (picked.length > 0) return picked;
    const inner = indicesWhere(groups ? 0 : count, (node) => this.holdsAtNode(node));
    return inner.length > 0 ? inner : this.refuseWhere('every node');
  }

  /** The facets that the formula covers, or else the edges that it holds along, or else the nodes. */
  largest(): Part[] {
    const { mesh } = this;
    const groups = this.groups(
      (all) => this.preferred(all).filter(({ dimension }) => dimension < mesh.dimension),
      mesh.dimension - 1,
    );
    const parts = this.partsOf(groups);
    const facets = this.coveredFacets(parts);
    if (facets.length > 0) return facets;
    const middle = this.testAt(centrePlace(1));
    const holdsAlong = (edge: number[]) => edge.every((node) => this.holdsAtNode(node)) && middle(edge);
    const edges = this.among([this.edgesOn(parts)], holdsAlong);
    return edges.length > 0 ? edges : [{ dimension: 0, nodes: this.nodes() }];
  }

  /** Whether most of the boundary's edges between two of `nodes` lack their middle, as the chords of a curve do. */
  missesMiddles(nodes: Uint32Array): boolean {
    if (this.mesh.order === 1 || !this.selector.where) return false;
    const picked = new Set(nodes);
    const countWith = (test: (has: boolean[]) => boolean) =>
      simplicesWhere(this.mesh, edges, (edge) => test(edge.map((node) => picked.has(node)))).nodes.length;
    const edges = this.edgesOn(this.partsOf(undefined));
    return 2 * countWith((has) => has.every(Boolean)) < countWith((has) => has.slice(0, 2).every(Boolean));
  }

  private holdsAtNode(node: number): boolean {
    return this.holdsAt(pointAt(this.mesh, node));
  }

  /** A user may think of a curved simplex as it is, or of the flat one between its corners, so either will do. */
  private testAt(place: Vector): (nodes: number[]) => boolean {
    const orders: Order[] = this.mesh.isCurved ? [1, 2] : [1];
    const shapes = orders.map((order) => shapesAt(order, place));
    return (nodes) => shapes.some((at) => this.holdsAt(positionIn(this.mesh, nodes, at)));
  }

  private among(parts: Part[], test: (nodes: number[]) => boolean): Part[] {
    return parts.map((part) => simplicesWhere(this.mesh, part, test)).filter(isFilled);
  }

  /** A formula for a line or a point may hold at a facet's centre by chance, but not on two sides of it too. */
  private coveredFacets(parts: Part[]): Part[] {
    const own = this.mesh.dimension - 1;
    const facets = parts.filter(({ dimension }) => dimension === own);
    if (!this.selector.where) return facets;
    const place = centrePlace(own);
    const centre = this.testAt(place);
    const aside = nodePlaces(own, 1).map((corner) =>
      this.testAt(plusMultiple(place, ASIDE, minus(corner, place))),
    );
    return this.among(
      facets,
      (nodes) => centre(nodes) && aside.filter((holds) => holds(nodes)).length >= own,
    );
  }

  private edgesOn(parts: Part[]): Part {
    const ends = parts.map((part) => edgeEnds(part.nodes, part.dimension, widthOf(this.mesh, part)));
    return this.partOf(once(joinedLists(ends), 1), 1);
  }

  private partOf(corners: Uint32Array, dimension: number): Part {
    const part = { dimension, nodes: this.mesh.nodesOf(corners, dimension) };
    return part.nodes.includes(ABSENT)
      ? simplicesWhere(this.mesh, part, (nodes) => !nodes.includes(ABSENT))
      : part;
  }

  /** Without groups, the whole boundary. */
  private partsOf(groups: Group[] | undefined): Part[] {
    const { mesh, linear } = this;
    const own = mesh.dimension - 1;
    if (!groups) return [this.partOf(linear.facets, own)];
    const ofDimension = (wanted: number) => groups.filter(({ dimension }) => dimension === wanted);
    const membersOf = (dimension: number) =>
      joinedLists(ofDimension(dimension).map(({ members }) => members));
    const inside = joinedLists(groups.flatMap((group) => group.inside ?? []));
    return [
      {
        dimension: mesh.dimension,
        nodes: gather(mesh.elements, nodesPerCell(mesh), membersOf(mesh.dimension)),
      },
      this.partOf(gather(linear.facets, own + 1, facetsIn(linear, ofDimension(own))), own),
      { ...this.partOf(once(inside, own), own), isInside: true },
      ...[0, 1].slice(0, own).map((lower) => this.partOf(once(membersOf(lower), lower), lower)),
    ].filter(isFilled);
  }

  /** A name means all its groups that are not of cells, if it has any. Equal tags mean nothing, so the largest is taken. */
  private preferred(groups: Group[]): Group[] {
    const lower = groups.filter(({ dimension }) => dimension < this.mesh.dimension);
    const largest = lower.toSorted((a, b) => b.dimension - a.dimension)[0];
    if (!largest) return groups;
    return lower.filter(
      (group) => group === largest || (group.name !== undefined && group.name === largest.name),
    );
  }

  private groups(choose: (called: Group[]) => Group[], needed = 0): Group[] | undefined {
    const { group } = this.selector;
    if (group === undefined) return undefined;
    return [group].flat().flatMap((key) => {
      const called = groupsCalled(this.linear, key, (reason) => this.refuse(reason));
      const chosen = choose(called);
      const held = entitiesOf(called[0].dimension);
      if (chosen.length === 0)
        this.refuse(`the group ${shownKey(key)} holds ${held}, and this needs ${entitiesOf(needed)}`);
      if (chosen.every(({ members, inside }) => members.length === 0 && !inside)) {
        this.refuse(`the group ${shownKey(key)} is empty, or is not embedded in the mesh`);
      }
      return chosen;
    });
  }

  private refuseWhere(tested: string): never {
    return this.refuse(
      `"where" is false at ${tested}${this.selector.group === undefined ? '' : ' of its group'}`,
    );
  }

  private refuse(reason: string): never {
    throw new InputError(`matches no ${this.wanted}: ${reason}. ${overview(this.linear)}`);
  }
}
