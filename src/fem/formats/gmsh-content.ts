/** What a Gmsh file holds, whatever its version: nodes, elements and the names of physical groups. */
import { List } from '../mesh/list.js';
import type { GroupIdentity } from '../mesh/mesh.js';
import { Curves } from './gmsh-curves.js';
import type { GmshReader } from './gmsh-reader.js';
import { ELEMENT_TYPES, type ElementType, MOST_NODES } from './gmsh-types.js';

/** Each is far above what Gmsh writes for a real geometry, and keeps a file's lists from filling the heap. */
const LIMITS = {
  'named groups': 100_000,
  'combinations of groups': 100_000,
  entities: 1_000_000,
  'groups or partitions on one entity': 200,
  // A Map holds no more.
  'nodes with tags so far apart (renumber them)': 2 ** 24 - 1,
};

/** The elements of one type that belong to the same groups. */
export interface Block extends ElementType {
  physicals: readonly number[];
  tags: List<Float64Array>;
  /** As indices of `points`. */
  corners: List<Uint32Array>;
}

export class GmshContent {
  /** As the file announces it. */
  declaredNodes = 0;
  /** x, y and z of each node. */
  readonly points = new List(Float64Array);
  readonly names: GroupIdentity[] = [];
  readonly blocks = new Map<string, Block>();
  /** Of surface and of volume elements. */
  readonly curves = { 2: new Curves(), 3: new Curves() };
  /** Only version 4.1 tells whether the geometry has volumes, and into how many partitions its mesh was cut. */
  hasVolumes = false;
  readonly partitions = { declared: 0, found: new Set<number>() };

  /** One more than the index of each node, by its tag. Tags too large for a table go in the map. */
  private readonly table: Uint32Array;
  private readonly sparse = new Map<number, number>();
  private readonly element = new Uint32Array(MOST_NODES);

  constructor(
    private readonly reader: GmshReader,
    bytesToRead: number,
  ) {
    // A node takes over 8 bytes of the file. The pages of the table that no tag touches take no memory.
    this.table = new Uint32Array(Math.min(Math.ceil(bytesToRead / 8), 2 ** 31));
  }

  checkCount(count: number, what: keyof typeof LIMITS): number {
    if (count <= LIMITS[what]) return count;
    throw this.reader.fault(`there are more than ${LIMITS[what]} ${what}`);
  }

  readPoint(tag: number): void {
    const { reader, points } = this;
    for (let axis = 0; axis < 3; axis++) {
      const value = reader.real();
      if (!Number.isFinite(value)) throw reader.fault(`node ${tag} has the coordinate ${value}`);
      points.push(value);
    }
    const earlier = this.indexOf(tag);
    if (earlier < 0) {
      this.remember(tag, points.length / 3);
      return;
    }
    const isSame = points.values.subarray(-3).every((x, axis) => x === points.values[3 * earlier + axis]);
    if (!isSame) throw reader.fault(`node ${tag} is defined twice, in different places`);
  }

  readType(): ElementType {
    const code = this.reader.int();
    const type = ELEMENT_TYPES.get(code);
    if (type) return type;
    throw this.reader.fault(`the element type ${code} is unknown, or of an order above 5`);
  }

  /** A group's sign gives only an orientation, and 0 is no group. */
  blockOf(type: ElementType, groups: readonly number[]): Block {
    const physicals = [...new Set(groups.map(Math.abs))].filter((tag) => tag !== 0);
    const key = `${type.shape.name} ${type.order} ${type.nodes} ${physicals.join()}`;
    const known = this.blocks.get(key);
    if (known) return known;
    this.checkCount(this.blocks.size + 1, 'combinations of groups');
    const block = { ...type, physicals, tags: new List(Float64Array), corners: new List(Uint32Array) };
    this.blocks.set(key, block);
    return block;
  }

  /** Reads the nodes of the element `tag`. */
  readElement(block: Block, tag: number): void {
    const { reader } = this;
    block.tags.push(tag);
    for (let at = 0; at < block.nodes; at++) {
      const node = reader.size();
      const index = this.indexOf(node);
      if (index < 0) throw reader.fault(`element ${tag} uses node ${node}, which is not defined before it`);
      if (at < block.shape.corners) block.corners.push(index);
      this.element[at] = index;
    }
    const { shape, order } = block;
    if (order > 1 && (shape.dimension === 2 || shape.dimension === 3))
      this.curves[shape.dimension].add(shape, order, this.element, this.points.values);
  }

  private indexOf(tag: number): number {
    return ((tag < this.table.length ? this.table[tag] : this.sparse.get(tag)) ?? 0) - 1;
  }

  private remember(tag: number, entry: number): void {
    if (tag < this.table.length) {
      this.table[tag] = entry;
      return;
    }
    this.checkCount(this.sparse.size + 1, 'nodes with tags so far apart (renumber them)');
    this.sparse.set(tag, entry);
  }
}
