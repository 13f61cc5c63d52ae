/**
 * The fringe: the sites of the overlaps that other ranks own. Each split direction divides the widened domain into
 * the domain, what is before it and what is after it. That makes up to 80 boxes round the domain, each of which
 * comes from one rank, so that a single exchange brings the corners too. They are stored one after the other.
 */
import { type Int, choose, uint } from '../../compute/language/index.js';
import type { Message } from '../../compute/ranks/exchange.js';
import { type Direction, DIRECTIONS, eachDirection, type Extents, volumeOf } from '../extents.js';
import { type Coordinates, Geometry, type Site } from '../geometry.js';
import type { BlockLayout } from './layout.js';

/** The steps from a rank to those that own each side, in the order of `BlockLayout.sideOf`. */
const STEPS = [0, -1, 1] as const;

export class Fringe {
  /** The domain with its fringe. */
  readonly framed: Geometry;
  readonly volume: number;
  private readonly depths: Extents;

  constructor(
    private readonly domain: Geometry,
    readonly layout: BlockLayout,
  ) {
    this.depths = eachDirection((d) => (domain.split.includes(d) ? layout.cuts[d].overlap : 0));
    const extents = eachDirection((d) => domain.local[d] + 2 * this.depths[d]);
    this.framed = new Geometry(extents, domain.boundary);
    this.volume = this.framed.volume - domain.volume;
  }

  toString(): string {
    return `${this.layout.toString()} ${this.depths.join()}`;
  }

  /** For `length` elements at each site of one parity. */
  messages(length: number): Message[] {
    const { domain, depths } = this;
    const [xs = [], ys = [], zs = [], ts = []] = depths.map((depth) => (depth > 0 ? STEPS : [0]));
    const boxes = ts.flatMap((t) =>
      zs.flatMap((z) => ys.flatMap((y) => xs.map((x) => [x, y, z, t] as const))),
    );
    let end = 0;
    return boxes.slice(1).map((steps) => {
      const first = end;
      end += (length * volumeOf(eachDirection((d) => (steps[d] === 0 ? domain.local[d] : depths[d])))) / 2;
      return { to: this.rankAt(steps, -1), from: this.rankAt(steps, 1), first, length: end - first };
    });
  }

  private rankAt(steps: Extents, sign: number): number {
    const { domain } = this;
    const { rank } = domain.division;
    const offset = (d: Direction) => (steps[d] === 0 ? 0 : domain.neighbour(d, sign * steps[d] > 0) - rank);
    return DIRECTIONS.reduce<number>((sum, d) => sum + offset(d), rank);
  }

  /** Where a site of `framed` is in the widened domain. */
  widened({ local }: Site): Coordinates {
    return eachDirection((d) => local[d].add(this.layout.cuts[d].overlap - this.depths[d]));
  }

  /** Whether a site of the widened domain is in the fringe, and then its index among those of its parity. */
  locate(c: Coordinates) {
    const { domain, layout, depths } = this;
    let [boxStart, inBox, boxStride, stride] = [uint(0), uint(0), uint(1), 1];
    let sides = uint(0);
    for (const d of DIRECTIONS) {
      const [extent, depth] = [domain.local[d], depths[d]];
      const side = depth > 0 ? layout.sideOf(c[d], d) : uint(0);
      const onSide = (...values: number[]): Int => choose(side, values.map(uint));
      const size = onSide(extent, depth, depth);
      const within = layout.wrapped(c[d], d).sub(onSide(0, extent - depth, 0));
      boxStart = boxStart.mul(size).add(onSide(0, extent, extent + depth).mul(stride));
      inBox = inBox.add(within.mul(boxStride));
      boxStride = boxStride.mul(size);
      stride *= extent + 2 * depth;
      sides = sides.or(side);
    }
    return { isInFringe: sides.ne(0), index: boxStart.add(inBox).sub(domain.volume).shr(1) };
  }
}
