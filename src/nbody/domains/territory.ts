/**
 * The boxes that hold a rank's particles, by which other ranks judge what it needs of their trees. A cell that has
 * neither the rank's first particle on the curve nor its last lies wholly in its domain. The boxes are the largest such
 * cells, and the particles of the two leaves at the ends. So no box reaches over another rank's particles.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { atomics, integer, integers, kernel, optional, reads, reals, writes } from '../../compute/kernel.js';
import { forRange, type Int, Real, when } from '../../compute/language/index.js';
import { joined } from '../../io/typed-arrays.js';
import { childrenOf, reachAt, type Span, spanAt } from '../tree/cells.js';
import { type Cube, cubeParameter, withinCube } from '../tree/cube.js';
import { MOST_WORDS } from '../tree/curve.js';
import { LEVELS_PER_WORD } from '../tree/hilbert.js';
import type { Tree } from '../tree/tree.js';
import { loadFour, storeFour, Vector } from '../vector.js';
import { startsOf, toAllOthers } from './parcels.js';

/** A box is its lowest corner and its largest softening, and then its highest corner and its place on the curve. */
const BOX = 8;
const [SOFTENING, HIGH, PLACE] = [3, 4, 7];

/** A leaf with more is one whose particles the keys cannot tell apart, or all but so. */
const MOST_IN_END_LEAF = 32;
const MOST_BOXES = 2 * (7 * MOST_WORDS * LEVELS_PER_WORD + MOST_IN_END_LEAF);

/** Boxes come in bunches of so many, each after one that holds them all. */
export const BUNCH = 8;

const listBoxes = kernel({
  name: 'listBoxes',
  parameters: {
    boxes: writes(reals(4)),
    listed: atomics(),
    spans: reads(integers(4)),
    centres: reads(reals(4)),
    shapes: reads(reals(4)),
    bodies: reads(reals(4)),
    softenings: optional(reads(reals())),
    count: integer(),
    cube: cubeParameter(),
  },
  cost: () => ({ flops: 0, bytes: 16 }),
  body(item, { boxes, listed, spans, centres, shapes, bodies, softenings, count, cube }) {
    function list(low: Vector, high: Vector, softening: Real, place: Int): void {
      const box = listed.atomic('add', 0, 1).mul(2);
      storeFour(boxes, box, low, softening.to('double'));
      storeFour(boxes, box.add(1), high, place.toReal('double'));
    }

    function listParticle(place: Int): void {
      const [position] = loadFour(bodies, place);
      list(position, position, softenings?.at(place) ?? Real.of('double', 0), place);
    }

    /** What its cube has in common with the one about its centre of mass. */
    function listCell(cell: Int, { first, level }: Span): void {
      // 2^level, from the bits of a float.
      const cubesAcross = level.add(127).shl(23).realFromBits().to('double');
      const side = cube.side.div(cubesAcross);
      const corner = withinCube(cube, loadFour(bodies, first)[0])
        .map((x) => x.mul(cubesAcross).floor().max(0).min(cubesAcross.sub(1)))
        .fma(side, new Vector(cube.x, cube.y, cube.z));
      const [centre] = loadFour(centres, cell);
      const reach = reachAt(shapes, cell);
      const radius = reach.radius.to('double');
      const low = corner.zip(centre, (edge, x) => edge.max(x.sub(radius)));
      const high = corner.zip(centre, (edge, x) => edge.add(side).min(x.add(radius)));
      list(low, high, reach.mostSoftening, first);
    }

    const isAtEnd = (span: Span) => span.first.eq(0).or(span.first.add(span.count).eq(count));
    const span = spanAt(spans, item);
    const listInnerChildren = () =>
      forRange(childrenOf(span.children), (cell) => {
        const child = spanAt(spans, cell);
        when(isAtEnd(child).not(), () => listCell(cell, child));
      });
    const listLeaf = () =>
      when(
        span.count.le(MOST_IN_END_LEAF),
        () => forRange({ from: span.first, below: span.first.add(span.count) }, listParticle),
        () => listCell(item, span),
      );
    when(isAtEnd(span), () => when(span.children.eq(0), listLeaf, listInnerChildren));
  },
});

/** Neighbours on the curve go together. The last bunch is filled up with copies of its last box. */
function inBunches(listed: Float64Array): Float64Array {
  const boxes = Array.from({ length: listed.length / BOX }, (_, box) => [
    ...listed.subarray(BOX * box, BOX * (box + 1)),
  ]).sort((a, b) => (a[PLACE] as number) - (b[PLACE] as number));

  const bunches = Array.from({ length: Math.ceil(boxes.length / BUNCH) }, (_, bunch) => {
    const boxAt = (member: number) => boxes[Math.min(bunch * BUNCH + member, boxes.length - 1)] as number[];
    const members = Array.from({ length: BUNCH }, (_, member) => boxAt(member));
    const all = Array.from({ length: BOX }, (_, at) => {
      const extreme = at === SOFTENING || at >= HIGH ? Math.max : Math.min;
      return extreme(...members.map((box) => box[at] as number));
    });
    return [all, ...members];
  });
  return Float64Array.from(bunches.flat(2));
}

const BUNCH_LENGTH = BOX * (BUNCH + 1);
const MOST_BUNCHES = Math.ceil(MOST_BOXES / BUNCH);

export class Territories {
  /** Those of all other ranks, in bunches. */
  readonly boxes: DeviceArray<'f64'>;
  /** Each rank's first bunch, and last their number. */
  readonly bunches: DeviceArray<'u32'>;
  private readonly listed: DeviceArray<'u32'>;

  constructor(private readonly device: Device) {
    const { size } = device.ranks;
    this.boxes = device.array('f64', size * MOST_BUNCHES * BUNCH_LENGTH);
    this.bunches = device.array('u32', size + 1);
    this.listed = device.array('u32', 1);
  }

  static bytes(ranks: number): number {
    return ranks * (8 * MOST_BUNCHES * BUNCH_LENGTH + 4) + 8;
  }

  /** A rank with no `tree` has no targets. Gives the other ranks that have any. */
  async exchange(tree: Tree | undefined, count: number, cube: Cube): Promise<number[]> {
    const { device, boxes, listed } = this;
    const { ranks } = device;
    listed.clear();
    if (tree)
      device.launch(listBoxes, tree.cellCount, { ...tree, ...tree.cells, boxes, listed, count, cube });
    const [boxCount = 0] = await listed.read();
    const mine = inBunches(await boxes.read(0, BOX * boxCount));

    const theirs = ranks.allToAll(toAllOthers(ranks, mine));
    boxes.write(joined(theirs));
    this.bunches.write(startsOf(theirs.map(({ length }) => length / BUNCH_LENGTH)));
    return [...theirs.keys()].filter((rank) => theirs[rank]?.length);
  }
}
