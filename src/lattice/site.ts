/** A site inside a kernel, and the way to its neighbours. geometry.ts describes the order in memory. */
import { Bool, type Index, type Int, select, uint } from '../compute/language/index.js';
import { type Direction, eachDirection, type Extents, TIME } from './extents.js';
import type { Geometry } from './geometry.js';

export type Coordinates = readonly [Int, Int, Int, Int];

export function lexicographic([x, y, z, t]: Coordinates, [nx, ny, nz]: Extents): Int {
  return t.mul(nz).add(z).mul(ny).add(y).mul(nx).add(x);
}

/** The inverse of `lexicographic`. */
export function coordinatesAt(index: Int, [nx, ny, nz]: Extents): Coordinates {
  return [index.rem(nx), index.div(nx).rem(ny), index.div(nx * ny).rem(nz), index.div(nx * ny * nz)];
}

/** Directions may be known while recording, or only at run time. */
export class Site {
  /** `strays` are the directions along which it may lie in the rim. */
  constructor(
    private readonly geometry: Geometry,
    readonly local: Coordinates,
    readonly parity: Int = local.reduce((sum, value) => sum.add(value)).and(1),
    private readonly strays: readonly Direction[] = [],
  ) {}

  /** Its place in a field of its parity, which has no rim. */
  get index(): Int {
    return this.place.shr(1);
  }

  /** Its place in the domain's order of files: the inverse of `siteInOrder`. */
  get place(): Int {
    if (this.strays.length > 0)
      throw new TypeError('a kernel reads a field with no rim at a site that may be on another rank');
    return lexicographic(this.local, this.geometry.local);
  }

  /** The place of one of its items in a field with a rim, and with `blocks` items for each site. */
  slot(blocks: number, block: Index): Int {
    const { geometry, local } = this;
    const { volume, halfVolume, storedVolume } = geometry;
    const row = this.parity.mul(blocks).add(uint(block));
    const owned = row.mul(halfVolume).add(lexicographic(local, geometry.local).shr(1));
    if (this.strays.length === 0) return owned;

    const ghost = this.strays
      .map((direction) => ({ direction, place: this.placeInSlab(direction) }))
      .reduce((earlier, { direction, place }) => ({
        direction,
        place: select(this.isBeyond(direction), place, earlier.place),
      }));
    const rowStart = row.mul((storedVolume - volume) / 2).add(blocks * volume);
    return select(this.isOwned, owned, rowStart.add(ghost.place.shr(1)));
  }

  private placeInSlab(direction: Direction): Int {
    const { extents, first } = this.geometry.slab(direction);
    const within = eachDirection((d) => this.local[d].sub(d === direction ? this.geometry.local[d] : 0));
    return lexicographic(within, extents).add(first);
  }

  /** The place in a link field of the link that leaves it along `mu`. */
  link(mu: Index): Int {
    return this.slot(4, mu);
  }

  private isBeyond(direction: Direction): Bool {
    return this.local[direction].ge(this.geometry.local[direction]);
  }

  get isOwned(): Bool {
    return this.strays.reduce((all, direction) => all.and(this.isBeyond(direction).not()), Bool.of(true));
  }

  /** Whether a step from this owned site leaves the domain. */
  isAtEdge(mu: Index, ahead: Bool): Bool {
    return this.splitAlong(mu).reduce((any, d) => {
      const edge = select(ahead, uint(this.geometry.local[d] - 1), uint(0));
      return any.or(uint(mu).eq(d).and(this.local[d].eq(edge)));
    }, Bool.of(false));
  }

  /** The split directions that `mu` may be. */
  private splitAlong(mu: Index): Direction[] {
    return this.geometry.split.filter((d) => uint(mu).eq(d).constant !== 0);
  }

  /** From the origin plus one domain's length, so that it is positive for the ghosts behind too. */
  private liftedOffset(direction: Direction): Int {
    const { local, padded, rim } = this.geometry;
    const here = this.local[direction];
    const lifted = here.add(local[direction]);
    return select(here.ge(local[direction] + rim), lifted.sub(padded[direction]), lifted);
  }

  /** The owned site that it is, modulo the domain's extents. */
  get wrapped(): Site {
    const { geometry } = this;
    const local = eachDirection((d) =>
      this.strays.includes(d) ? this.liftedOffset(d).rem(geometry.local[d]) : this.local[d],
    );
    return new Site(geometry, local, this.parity);
  }

  /** Its position in space, as a site of a geometry with one time slice. */
  projectedOn(slice: Geometry): Site {
    const [x, y, z] = this.local;
    const strays = this.strays.filter((direction) => direction !== TIME);
    return new Site(slice, [x, y, z, uint(0)], undefined, strays);
  }

  /** Its number on the whole lattice, which keys its random numbers. */
  get globalIndex(): Int {
    return lexicographic(
      eachDirection((d) => this.coordinate(d)),
      this.geometry.global,
    );
  }

  /** On the whole lattice. */
  coordinate(direction: Direction): Int {
    const { geometry } = this;
    const start = geometry.start(direction);
    if (!this.strays.includes(direction)) return this.local[direction].add(start);
    const [extent, length] = [geometry.global[direction], geometry.local[direction]];
    return this.liftedOffset(direction)
      .add(start)
      .add(extent - length)
      .rem(extent);
  }

  /** Whether it is on the first or last slice of a lattice that ends in time. Quark fields vanish there. */
  get onBoundary(): Bool {
    const { boundary, global } = this.geometry;
    if (boundary === 'periodic') return Bool.of(false);
    const t = this.coordinate(TIME);
    return t.eq(0).or(t.eq(global[TIME] - 1));
  }

  /** A link that does not exist is stored as zero. */
  linkExists(mu: Index): Bool {
    return this.geometry.boundary === 'periodic' ? Bool.of(true) : this.wrapsInTime(mu).not();
  }

  /** Whether the link is integrated over. The Schrödinger functional fixes those within its boundaries. */
  linkMoves(mu: Index): Bool {
    if (this.geometry.boundary !== 'schrodinger') return this.linkExists(mu);
    return this.linkExists(mu).and(this.onBoundary.not().or(uint(mu).eq(TIME)));
  }

  /** Whether the link that leaves it along `mu` goes round the end of time. */
  wrapsInTime(mu: Index): Bool {
    return uint(mu)
      .eq(TIME)
      .and(this.coordinate(TIME).eq(this.geometry.global[TIME] - 1));
  }

  /** The neighbour along `mu`, ahead or behind, with periodic wrapping. It may be a ghost. */
  step(mu: Index, ahead: Bool): Site {
    const moved = eachDirection((d) => {
      const here = this.local[d];
      const along = uint(mu).eq(d);
      if (along.constant === 0) return here;
      const last = this.geometry.padded[d] - 1;
      const next = select(here.eq(last), uint(0), here.add(1));
      const previous = select(here.eq(0), uint(last), here.sub(1));
      return select(along, select(ahead, next, previous), here);
    });
    const strays = this.geometry.split.filter((d) => [...this.strays, ...this.splitAlong(mu)].includes(d));
    return new Site(this.geometry, moved, this.parity.xor(1), strays);
  }

  /** x + n μ̂ for an owned site, modulo the domain's extents. */
  moved(mu: Index, n: Int): Site {
    const moved = eachDirection((d) => {
      const here = this.local[d];
      return select(uint(mu).eq(d), here.add(n).rem(this.geometry.local[d]), here);
    });
    return new Site(this.geometry, moved, this.parity.add(n).and(1));
  }

  /** Whether at least `margin` slices lie before it, and as many after it. */
  isInside(margin: Int): Bool {
    const t = this.coordinate(TIME);
    return t.ge(margin).and(t.add(margin).lt(this.geometry.global[TIME]));
  }

  /** x + μ̂ */
  plus(mu: Index): Site {
    return this.step(mu, Bool.of(true));
  }

  /** x − μ̂ */
  minus(mu: Index): Site {
    return this.step(mu, Bool.of(false));
  }
}
