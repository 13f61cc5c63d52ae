/** A mesh whose opposite sides are joined, each pair by a translation. */
import { InputError } from '../../io/input-error.js';
import { DisjointSets } from '../../linalg/host/disjoint-sets.js';
import { truncatedInverse } from '../../linalg/small-inverse.js';
import { describePlace, describePoint } from './describe.js';
import { type Mesh, nodeCount, pointAt, simplexAt } from './mesh.js';
import { SimplexIndex } from './simplex-index.js';
import { ABSENT, gather, indicesWhere } from './sorting.js';
import {
  centreOf,
  distance,
  dot,
  minus,
  norm,
  normalOf,
  plusMultiple,
  times,
  type Vector,
} from './vectors.js';

export interface Period {
  shift: Vector;
  /** Its product with this period's shift is 1, and with the others' 0. */
  reciprocal: Vector;
}

/** The nodes that are images of each other are one, so a cell or a facet may have corners on both sides. */
export interface FoldedMesh extends Mesh {
  periods?: readonly Period[];
}

/** Two sides of a mesh that a translation takes into each other. */
export interface Seam {
  shift: Vector;
  /** For each node of one side, that of the other. */
  images: Map<number, number>;
}

/** A node may miss its image by this share of the shortest edge on the sides. */
const MISMATCH = 0.01;

/** No row of a regular mesh is perpendicular to it, so nodes that are close along it are few. */
const SKEW: Vector = [1, Math.SQRT2, Math.PI / 2];

const cornersOf = (mesh: Mesh, facet: readonly number[]) => facet.map((node) => pointAt(mesh, node));

function centroidOf(mesh: Mesh, facets: readonly number[][]): Vector {
  let [moment, area]: [Vector, number] = [[], 0];
  for (const corners of facets.map((facet) => cornersOf(mesh, facet))) {
    const size = norm(normalOf(corners));
    moment = plusMultiple(times(size, centreOf(corners)), 1, moment);
    area += size;
  }
  return times(1 / area, moment);
}

function shortestEdge(mesh: Mesh, facets: readonly number[][]): number {
  const edges = facets.flatMap((facet) =>
    cornersOf(mesh, facet).map((corner, k, corners) => distance(corner, corners.at(k - 1) ?? [])),
  );
  return edges.reduce((a, b) => Math.min(a, b));
}

/** Both sides are sorted along one direction, and walked together. */
function imagesOf(mesh: Mesh, [from, to]: [number[][], number[][]], shift: Vector): Map<number, number> {
  const sorted = (facets: number[][], factor: number) =>
    [...new Set(facets.flat())]
      .map((node) => {
        const point = plusMultiple(pointAt(mesh, node), factor, shift);
        return { node, point, key: dot(point, SKEW) };
      })
      .sort((a, b) => a.key - b.key);
  const targets = sorted(to, 0);
  const tolerance = MISMATCH * shortestEdge(mesh, from);
  const reach = tolerance * norm(SKEW);

  const images = new Map<number, number>();
  let [first, end] = [0, 0];
  for (const { node, point, key } of sorted(from, 1)) {
    while ((targets[first]?.key ?? Infinity) < key - reach) first++;
    while ((targets[end]?.key ?? Infinity) <= key + reach) end++;
    const image = targets.slice(first, end).find((target) => distance(target.point, point) <= tolerance);
    if (image) images.set(node, image.node);
  }
  return images;
}

/** `picked` are the facets of both sides. */
export function seamOf(mesh: Mesh, picked: Iterable<number>): Seam {
  const facets = Array.from(picked, (index) => simplexAt(mesh.facets, mesh.dimension, index));
  const normalAt = (facet: readonly number[] = []) => normalOf(cornersOf(mesh, facet));
  const normal = normalAt(facets[0]);
  const from = facets.filter((facet) => dot(normalAt(facet), normal) > 0);
  const to = facets.filter((facet) => dot(normalAt(facet), normal) <= 0);
  if (from.length !== to.length) {
    throw new InputError(
      `must pick two opposite sides with equal meshes, but ${from.length} of its facets face one way and ${to.length} ` +
        'do not. Each pair of sides needs a boundary of its own',
    );
  }

  const shift = minus(centroidOf(mesh, to), centroidOf(mesh, from));
  const images = imagesOf(mesh, [from, to], shift);
  const shifted = Uint32Array.from(from.flat(), (node) => images.get(node) ?? ABSENT);
  const lone = new SimplexIndex(Uint32Array.from(to.flat()), mesh.dimension).find(shifted).indexOf(ABSENT);
  if (lone < 0) return { shift, images };
  throw new InputError(
    `must pick two sides with equal meshes, but the facet at ${describePlace(mesh, from[lone] ?? [])} has no image ` +
      `${describePoint(shift)} further on. Gmsh makes equal meshes with Periodic Curve and Periodic Surface`,
  );
}

function periodsOf(shifts: readonly Vector[]): Period[] {
  const directions = shifts.map((shift) => times(1 / norm(shift), shift));
  const inverse = truncatedInverse(
    directions.map((a) => directions.map((b) => dot(a, b))),
    1e-10,
  );
  return shifts.map((shift, index) => {
    const weights = inverse[index] ?? [];
    const along = shift.map((_, axis) =>
      dot(
        weights,
        directions.map((direction) => direction[axis] ?? 0),
      ),
    );
    if (norm(along) === 0)
      throw new InputError('has two periodic boundaries along the same direction: join them in one');
    return { shift, reciprocal: times(1 / norm(shift), along) };
  });
}

/** Kernels take each edge to its nearest image. */
function checkSpans({ dimension, cells, points }: Mesh, { shift, reciprocal }: Period): void {
  const turns = new Float64Array(points.length / dimension);
  points.forEach((x, at) => {
    const node = Math.floor(at / dimension);
    turns[node] = (turns[node] ?? 0) + x * (reciprocal[at % dimension] ?? 0);
  });
  for (let first = 0; first < cells.length; first += dimension + 1) {
    let [least, most] = [Infinity, -Infinity];
    for (let at = first; at <= first + dimension; at++) {
      const turn = turns[cells[at] ?? 0] ?? 0;
      [least, most] = [Math.min(least, turn), Math.max(most, turn)];
    }
    if (most - least < 0.499) continue;
    throw new InputError(
      `has a cell that spans half the period ${describePoint(shift)}: use three or more along it`,
    );
  }
}

/** Cells and facets keep their order. `nodes` has the folded mesh's node for each of the given one's. */
export function fold(mesh: Mesh, seams: readonly Seam[]): { folded: FoldedMesh; nodes: Uint32Array } {
  const { dimension } = mesh;
  const periods = periodsOf(seams.map(({ shift }) => shift));
  for (const period of periods) checkSpans(mesh, period);

  const sets = new DisjointSets(nodeCount(mesh));
  for (const { images } of seams) images.forEach((image, node) => sets.merge(node, image));
  const kept = indicesWhere(nodeCount(mesh), (node) => sets.lowestWith(node) === node);
  const places = new Uint32Array(nodeCount(mesh));
  kept.forEach((node, place) => (places[node] = place));
  const nodes = places.map((_, node) => places[sets.lowestWith(node)] ?? 0);

  const renumbered = (indices: Uint32Array) => gather(nodes, 1, indices);
  const groups = mesh.groups.map((group) =>
    group.dimension < dimension - 1 ? { ...group, members: renumbered(group.members) } : group,
  );
  const points = gather(mesh.points, dimension, kept);
  return {
    folded: {
      dimension,
      points,
      cells: renumbered(mesh.cells),
      facets: renumbered(mesh.facets),
      groups,
      periods,
    },
    nodes,
  };
}
