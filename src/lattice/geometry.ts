/**
 * Where sites and links are stored, and who their neighbours are. All lattice kernels go through here.
 *
 * Sites are split by the parity of x + y + z + t. Within a parity they are in lexicographic order, x fastest.
 * A quark field holds one parity; a link field holds eight such blocks, by parity and then direction.
 *
 * Open and Schrödinger boundaries are stored like periodic ones, with zero for the time links of the last slice.
 * Every path round the end of time then vanishes, so the number of slices may be odd.
 *
 * On several ranks each holds one domain. Along a split direction the local coordinate runs on past the n owned sites:
 * first over the r ghosts ahead, then over the r behind, so that it wraps at n + 2r. The ghosts are stored after all
 * owned sites, in one slab for each split direction, which takes in the ghosts of the directions before it.
 */
import { integer, type Parameter } from '../compute/kernel.js';
import { type Index, type Int, uint } from '../compute/language/index.js';
import { chooseDomains, WHOLE } from './domains.js';
import { type Direction, DIRECTIONS, eachDirection, type Extents, TIME, volumeOf } from './extents.js';
import { type Coordinates, coordinatesAt, Site } from './site.js';

export { type Direction, DIRECTIONS, TIME } from './extents.js';
export { type Coordinates, Site } from './site.js';

export const EVEN = 0;
export const ODD = 1;
export type Parity = typeof EVEN | typeof ODD;

export const BOUNDARIES = ['periodic', 'open', 'schrodinger'] as const;
export type Boundary = (typeof BOUNDARIES)[number];

/** How a lattice is split, and which part of it one rank holds. */
export interface Division {
  /** Their number along each direction. Ranks take them in lexicographic order. */
  domains: Extents;
  rank: number;
  /** The depth of the rim of ghost sites. */
  rim: number;
}

/** The ghosts beyond both ends of one direction. */
export interface Slab {
  extents: Extents;
  /** The ghosts that are stored before it. */
  first: number;
}

export class Geometry {
  /** The part of the lattice on this rank, and where that part begins. */
  readonly local: Extents;
  readonly origin: Extents;
  readonly domains: Extents;
  /** The directions with more than one domain. */
  readonly split: readonly Direction[];
  readonly rim: number;
  /** With the rim. */
  readonly padded: Extents;
  /** These count what this rank owns. */
  readonly volume: number;
  readonly halfVolume: number;
  readonly links: number;
  readonly sliceVolume: number;
  /** These count the rim too. */
  readonly storedVolume: number;
  readonly storedLinks: number;

  /** `global` counts the slices that are stored. */
  constructor(
    readonly global: Extents,
    readonly boundary: Boundary = 'periodic',
    readonly division: Division = { domains: WHOLE, rank: 0, rim: 0 },
  ) {
    const { domains, rank, rim } = division;
    this.domains = domains;
    this.split = DIRECTIONS.filter((d) => domains[d] > 1);
    this.rim = this.split.length > 0 ? rim : 0;
    this.local = eachDirection((d) => global[d] / domains[d]);
    const wraps = (d: Direction) => d !== TIME || boundary === 'periodic' || domains[d] > 1;
    if (DIRECTIONS.some((d) => wraps(d) && this.local[d] % 2 !== 0))
      throw new RangeError('even-odd ordering needs even extents');
    if (this.split.some((d) => this.local[d] < rim)) throw new RangeError('a rim is deeper than its domain');

    this.origin = this.originOf(rank);
    this.padded = eachDirection((d) => this.local[d] + (domains[d] > 1 ? 2 * rim : 0));
    this.volume = volumeOf(this.local);
    this.halfVolume = this.volume / 2;
    this.links = 4 * this.volume;
    this.sliceVolume = this.volume / this.local[TIME];
    this.storedVolume = volumeOf(this.padded);
    this.storedLinks = 4 * this.storedVolume;
  }

  /** The extents that are stored, from those that a job states: the Schrödinger functional has the slices 0 to T. */
  static slicesOf({ lattice: [x, y, z, t], boundary }: { lattice: Extents; boundary: Boundary }): Extents {
    return [x, y, z, boundary === 'schrodinger' ? t + 1 : t];
  }

  /** The inverse of `slicesOf`. */
  static latticeOf([x, y, z, t]: Extents, boundary: Boundary): Extents {
    return [x, y, z, boundary === 'schrodinger' ? t - 1 : t];
  }

  /** The domain of one of `size` ranks. Unless `domains` are stated, they are those of least surface. */
  static of(
    stated: { lattice: Extents; boundary: Boundary; domains?: Extents | undefined },
    { rank, size }: { rank: number; size: number } = { rank: 0, size: 1 },
    rim = 1,
  ): Geometry {
    const slices = Geometry.slicesOf(stated);
    const domains = chooseDomains(slices, size, stated.domains);
    if (!domains) throw new RangeError(`the lattice does not divide among ${size} ranks`);
    return new Geometry(slices, stated.boundary, { domains, rank, rim });
  }

  /** What all ranks have in common. */
  get shape(): string {
    return [this.global, this.local, this.rim, this.boundary].join(' ');
  }

  toString(): string {
    return [this.shape, this.origin].join(' ');
  }

  private rankStride(direction: Direction): number {
    return this.domains.slice(0, direction).reduce((product, count) => product * count, 1);
  }

  originOf(rank: number): Extents {
    return eachDirection((d) => (Math.floor(rank / this.rankStride(d)) % this.domains[d]) * this.local[d]);
  }

  /** The rank that holds the next domain, with periodic wrapping. */
  neighbour(direction: Direction, ahead: boolean): number {
    const count = this.domains[direction];
    const here = this.origin[direction] / this.local[direction];
    const there = (here + (ahead ? 1 : count - 1)) % count;
    return this.division.rank + (there - here) * this.rankStride(direction);
  }

  slab(direction: Direction): Slab {
    const before = eachDirection((d) => (d < direction ? this.padded[d] : this.local[d]));
    const depth = this.padded[direction] - this.local[direction];
    return {
      extents: eachDirection((d) => (d === direction ? depth : before[d])),
      first: volumeOf(before) - this.volume,
    };
  }

  /** For code whose paths stray `depth` sites from an owned one. */
  requireRim(depth: number): void {
    if (this.split.length > 0 && this.rim < depth)
      throw new RangeError(`this needs a rim of ${depth} sites, and the lattice has one of ${this.rim}`);
  }

  /** The origin inside a kernel. */
  start(direction: Direction): Int {
    return uint(this.origin[direction]);
  }

  /** The owned site with these local coordinates. */
  siteAt(local: Coordinates, parity?: Index): Site {
    return new Site(this, local, parity === undefined ? undefined : uint(parity));
  }

  /** The site at a place in the domain's order of files, which ignores parity. */
  siteInOrder(place: Index): Site {
    return this.siteAt(coordinatesAt(uint(place), this.local));
  }

  site(parity: Index, index: Index): Site {
    const [x, y, z, t] = coordinatesAt(uint(index).mul(2), this.local);
    return this.siteAt([x.add(y.add(z).add(t).add(uint(parity)).and(1)), y, z, t], parity);
  }

  /** Deals items to `blocks` blocks of half the sites, an xy plane at a time, so that neighbours meet in cache. */
  private deal(item: Int, blocks: number): { block: Int; index: Int } {
    const halfPlane = (this.local[0] * this.local[1]) / 2;
    const turn = item.div(halfPlane);
    return { block: turn.rem(blocks), index: turn.div(blocks).mul(halfPlane).add(item.rem(halfPlane)) };
  }

  /** For kernels with an item for every site. */
  siteOfItem(item: Int): Site {
    const { block, index } = this.deal(item, 2);
    return this.site(block, index);
  }

  /** For kernels with an item for every link. */
  linkOfItem(item: Int): { x: Site; mu: Int } {
    const { block, index } = this.deal(item, 8);
    return { x: this.site(block.shr(2), index), mu: block.and(3) };
  }
}

/** Passes the origin at run time, so that all ranks share their compiled kernels. */
export const geometryParameter: Parameter<Geometry, Geometry> = {
  variant: (geometry) => geometry.shape,
  declare(geometry) {
    const starts = eachDirection((d) => (geometry.split.includes(d) ? integer().declare(0) : uint(0)));
    return Object.create(geometry, {
      start: { value: (direction: Direction) => starts[direction] },
      origin: {
        get() {
          throw new TypeError('a kernel must not read `origin`, which differs among the ranks that share it');
        },
      },
    }) as Geometry;
  },
  bind(geometry, bindings) {
    for (const direction of geometry.split) integer().bind(geometry.origin[direction], bindings);
  },
};
