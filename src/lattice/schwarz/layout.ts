/**
 * The Schwarz blocks of one rank's domain, with their overlaps, laid side by side as a lattice of their own: the mosaic.
 * With zero for the links that leave a block, one hop on the mosaic is a hop within every block.
 *
 * Along one direction a site has three coordinates: x in the domain, c = x + overlap in the widened domain, and
 * X = k · width + j in the mosaic, for the site j of the widened block k, which is c = k · size + j.
 * Sizes and overlaps are even, so all three give it the same parity.
 */
import { Bool, type Int, select, uint } from '../../compute/language/index.js';
import { type Direction, DIRECTIONS, eachDirection, type Extents, TIME } from '../extents.js';
import { type Coordinates, Geometry, type Site } from '../geometry.js';

export interface BlockSettings {
  /** By default a block is the whole domain. */
  block?: Extents | undefined;
  overlap: number;
}

/** How the domain is cut along one direction. */
export interface Cut {
  /** Of the domain. */
  extent: number;
  /** The last block may reach past the domain's end. Beyond the overlap, its sites there are idle. */
  count: number;
  size: number;
  overlap: number;
  width: number;
  /** One block goes right round the lattice, and keeps all its links. */
  isClosed: boolean;
}

function cutOf(domain: Geometry, d: Direction, settings: BlockSettings): Cut {
  const extent = domain.local[d];
  const evenExtent = extent + (extent % 2);
  const size = Math.min(settings.block?.[d] ?? Infinity, evenExtent);
  if (size % 2 !== 0 || settings.overlap % 2 !== 0)
    throw new RangeError('Schwarz blocks and their overlap must be even');
  const count = Math.ceil(extent / size);
  const isWhole = count === 1 && domain.domains[d] === 1;
  const overlap = isWhole ? 0 : Math.min(settings.overlap, extent - (extent % 2));
  const isClosed = isWhole && (d !== TIME || domain.boundary === 'periodic');
  return { extent, count, size, overlap, width: size + 2 * overlap, isClosed };
}

export class BlockLayout {
  readonly cuts: readonly [Cut, Cut, Cut, Cut];
  readonly mosaic: Geometry;
  private readonly shape: string;

  constructor(domain: Geometry, settings: BlockSettings) {
    this.cuts = eachDirection((d) => cutOf(domain, d, settings));
    this.mosaic = new Geometry(eachDirection((d) => this.cuts[d].count * this.cuts[d].width));
    this.shape = JSON.stringify(this.cuts);
  }

  toString(): string {
    return this.shape;
  }

  /** Where a site of the mosaic is in the widened domain. */
  widened({ local }: Site): Coordinates {
    return eachDirection((d) => {
      const { size, width } = this.cuts[d];
      return local[d].div(width).mul(size).add(local[d].rem(width));
    });
  }

  isUsed(c: Coordinates): Bool {
    const within = DIRECTIONS.map((d) => c[d].lt(this.cuts[d].extent + 2 * this.cuts[d].overlap));
    return within.reduce((all, one) => all.and(one));
  }

  /** Whether the link from a used site of the mosaic along `mu` ends in the same block. */
  keepsLink(X: Site, mu: Int): Bool {
    const c = this.widened(X);
    return DIRECTIONS.reduce((keeps, d) => {
      const { extent, overlap, width, isClosed } = this.cuts[d];
      if (isClosed) return keeps;
      const isLast = X.local[d]
        .rem(width)
        .eq(width - 1)
        .or(c[d].eq(extent + 2 * overlap - 1));
      return keeps.and(mu.eq(d).and(isLast).not());
    }, Bool.of(true));
  }

  /** 0 within the domain, 1 before it and 2 after it. */
  sideOf(c: Int, d: Direction): Int {
    const { extent, overlap } = this.cuts[d];
    if (overlap === 0) return uint(0);
    return select(c.lt(overlap), uint(1), select(c.ge(extent + overlap), uint(2), uint(0)));
  }

  /** The coordinate of a site of the widened domain on the rank that owns it. */
  wrapped(c: Int, d: Direction): Int {
    const { extent, overlap } = this.cuts[d];
    return overlap === 0 ? c : c.add(extent - overlap).rem(extent);
  }

  /** The site of the mosaic that stands for a site of the domain, in the one block that has it outside its overlap. */
  home({ local, parity }: Site): Site {
    const X = eachDirection((d) => {
      const { size, overlap, width } = this.cuts[d];
      return local[d].div(size).mul(width).add(local[d].rem(size)).add(overlap);
    });
    return this.mosaic.siteAt(X, parity);
  }
}
