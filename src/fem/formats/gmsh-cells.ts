/** From a Gmsh file's elements to triangles or tetrahedra, and their groups. */
import { InputError } from '../../io/input-error.js';
import type { RawMesh } from '../mesh/build.js';
import { ranksByColumn } from '../mesh/columns.js';
import { List } from '../mesh/list.js';
import { boundsOf, type Dimension, type Group, simplexAt } from '../mesh/mesh.js';
import { SimplexIndex } from '../mesh/simplex-index.js';
import { distinct, gather, indicesWhere, joinedLists, placesIn } from '../mesh/sorting.js';
import { type Cutting, SHAPES, split } from '../mesh/split.js';
import { distance } from '../mesh/vectors.js';
import type { Block, GmshContent } from './gmsh-content.js';

/** How far a 2D mesh may stray from its plane, as a share of its size. */
const FLATNESS = 1e-6;
export const SAVE_HINT = 'Once there are physical groups, Gmsh saves only their elements';

export function blocksOf(content: GmshContent): Block[] {
  return [...content.blocks.values()].filter(({ tags }) => tags.length > 0);
}

/** The elements of the highest dimension are the cells. One that is listed twice counts once. */
export function rawMeshOf(content: GmshContent): RawMesh {
  const spatial = content.points.values;
  const dimension = dimensionOf(blocksOf(content));
  const cutting = cuttingOf(content, dimension);
  const blocks = blocksOf(content).map((block) => splitBlock(block, cutting));
  const ofCells = blocks.filter(({ shape }) => shape.dimension === dimension);

  const listed = joinedLists(ofCells.map(({ simplices }) => simplices));
  const { firsts } = new SimplexIndex(listed, dimension + 1);
  const kept = indicesWhere(firsts.length, (cell) => firsts[cell] === cell);
  const cells = kept.length === firsts.length ? listed : gather(listed, dimension + 1, kept);
  const cellOfListed = gather(placesIn(kept, firsts.length), 1, firsts);

  let start = 0;
  const members = blocks.map(({ shape, simplices, elementTags }) =>
    shape.dimension === dimension ? cellOfListed.subarray(start, (start += elementTags.length)) : simplices,
  );

  function nameOf(cell: number): string {
    let index = kept[cell] ?? 0;
    for (const { elementTags } of ofCells) {
      if (index < elementTags.length) return `element ${elementTags[index] ?? 0}`;
      index -= elementTags.length;
    }
    throw new RangeError(`there is no cell ${cell}`);
  }

  const points = dimension === 3 ? spatial : flattened(spatial, cells);
  const groups = groupsOf(content, blocks, members).filter((group) => group.dimension <= dimension);
  const { ends, bulges } = content.curves[dimension];
  const curvedEdges = {
    ends: ends.values,
    bulges: dimension === 3 ? bulges.values : withoutZ(bulges.values),
  };
  return { dimension, points, cells, groups, nameOf, curvedEdges: ends.length > 0 ? curvedEdges : undefined };
}

/** How many triangles or tetrahedra the file's cells give at most. */
export function listedCells(content: GmshContent): { dimension: Dimension; cells: number } {
  const blocks = blocksOf(content);
  const dimension = dimensionOf(blocks);
  let cells = 0;
  for (const { shape, tags } of blocks) {
    if (shape.dimension !== dimension) continue;
    const corners = Array.from({ length: shape.corners }, (_, corner) => corner);
    cells += tags.length * (shape.faces ? split(shape, corners).length : 1);
  }
  return { dimension, cells };
}

function dimensionOf(blocks: Block[]): Dimension {
  const highest = blocks.reduce((most, { shape }) => Math.max(most, shape.dimension), 0);
  if (highest === 2 || highest === 3) return highest;
  throw new InputError(
    `there are no surface or volume elements. Mesh with gmsh -2 or -3. ${SAVE_HINT}, ` +
      'so the domain needs a Physical Surface or a Physical Volume',
  );
}

function cuttingOf(content: GmshContent, dimension: Dimension): Cutting {
  const points = content.points.values;
  if (dimension === 2) return { planarPoint: (node) => [points[3 * node] ?? 0, points[3 * node + 1] ?? 0] };
  const hexahedra = blocksOf(content).flatMap(({ shape, corners }) =>
    shape === SHAPES.hexahedron ? corners.values : [],
  );
  return hexahedra.length > 0 ? { ranks: ranksByColumn(points, joinedLists(hexahedra)) } : {};
}

interface SplitBlock extends Block {
  simplices: Uint32Array;
  /** For each simplex, the element that it came from. */
  elementTags: Float64Array;
}

function splitBlock(block: Block, cutting: Cutting): SplitBlock {
  const { shape } = block;
  const corners = block.corners.values;
  if (!shape.faces) return { ...block, simplices: corners, elementTags: block.tags.values };

  const simplices = new List(Uint32Array);
  const elementTags = new List(Float64Array);
  block.tags.values.forEach((tag, element) => {
    const nodes = simplexAt(corners, shape.corners, element);
    for (const simplex of split(shape, nodes, cutting)) {
      for (const node of simplex) simplices.push(node);
      elementTags.push(tag);
    }
  });
  return { ...block, simplices: simplices.values, elementTags: elementTags.values };
}

/** A group that has a name and no elements is kept, so that a message can say that it is empty. */
function groupsOf({ names }: GmshContent, blocks: Block[], members: Uint32Array[]): Group[] {
  const groups = new Map<string, Omit<Group, 'members'> & { parts: Uint32Array[] }>();
  for (const group of names) groups.set(`${group.dimension} ${group.tag}`, { ...group, parts: [] });
  blocks.forEach(({ shape: { dimension }, physicals }, index) => {
    for (const tag of physicals) {
      const group = groups.get(`${dimension} ${tag}`) ?? { dimension, tag, parts: [] };
      group.parts.push(members[index] ?? new Uint32Array());
      groups.set(`${dimension} ${tag}`, group);
    }
  });
  return Array.from(groups.values(), ({ parts, ...group }) => ({
    ...group,
    members: joinedLists(parts),
  })).sort((a, b) => a.dimension - b.dimension || a.tag - b.tag);
}

/** Whether points in space all have the same z, or the same coordinate along another `axis`. */
export function isFlat(points: Float64Array, axis = 2): boolean {
  const { min, max } = boundsOf({ dimension: 3, points });
  return !((max[axis] ?? 0) - (min[axis] ?? 0) > FLATNESS * distance(min, max));
}

function flattened(spatial: Float64Array, cells: Uint32Array): Float64Array {
  const nodes = spatial.length / 3;
  const used = gather(spatial, 3, distinct(cells, nodes));
  if (!isFlat(used)) {
    const level = ['x', 'y'].find((_, axis) => isFlat(used, axis));
    const place = level ? `lie in a plane ${level} = constant` : 'do not lie in a plane z = constant';
    throw new InputError(
      `there are only surface elements, and they ${place}. For a 2D mesh, turn the geometry into the x-y plane. ` +
        `For a 3D mesh, run gmsh -3. ${SAVE_HINT}, so the domain needs a Physical Volume`,
    );
  }
  return withoutZ(spatial);
}

function withoutZ(spatial: Float64Array): Float64Array {
  return new Float64Array((2 * spatial.length) / 3).map((_, at) => spatial[at + Math.floor(at / 2)] ?? 0);
}
