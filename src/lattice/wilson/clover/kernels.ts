/** From the links to the blocks A = T + iγ5 · twist, with T = diagonal − κ c_sw σ·(B + γ5 E), and to their inverses. */
import {
  atomics,
  integer,
  kernel,
  optional,
  reads,
  real,
  struct,
  type Views,
  writes,
} from '../../../compute/kernel.js';
import {
  Bool,
  Complex,
  forRange,
  type Int,
  Real,
  select,
  variable,
  when,
} from '../../../compute/language/index.js';
import { reduction } from '../../../compute/reduce.js';
import { FIELD_STRENGTH_FLOPS, fieldStrength } from '../../gauge/field-strength.js';
import { EVEN, geometryParameter, ODD, type Site } from '../../geometry.js';
import { bytesPerLink, readsLinks } from '../../quarks/links.js';
import type { Colour } from '../../su3.js';
import { withSiteAndPart } from '../columns.js';
import { isOnEdge } from '../site-matrix.js';
import {
  BLOCK_SIZE,
  blockField,
  blockIndex,
  chiralField,
  CLOVER_REALS,
  directionsOf,
  eachAxis,
  pauliSum,
  PLANE_COUNT,
  PLANE_REALS,
  planeField,
  planeIndex,
} from './blocks.js';
import { Hermitian } from './hermitian.js';
import { INVERSION_FLOPS, invertBlock } from './inversion.js';

/** f = −iF, on the sites of one parity. It is zero on a boundary, where there are no quarks. */
export const storeFieldStrength = kernel({
  name: 'cloverLeaves',
  parameters: {
    geometry: geometryParameter,
    links: readsLinks(),
    parity: integer(),
    f: writes(planeField),
  },
  cost: ({ links }) => ({
    flops: FIELD_STRENGTH_FLOPS,
    bytes: (8 * bytesPerLink(links) + 8 * PLANE_REALS) / PLANE_COUNT,
  }),
  body(item, { geometry, links, parity, f }) {
    withSiteAndPart(geometry, item, PLANE_COUNT, (index, plane) => {
      const x = geometry.site(parity, index);
      const F = fieldStrength(links, x, ...directionsOf(plane));
      const value = Hermitian.of(3, (a, b) =>
        F.at(a as Colour, b as Colour)
          .timesI()
          .neg(),
      );
      f.set(planeIndex(x, plane), select(x.onBoundary, Hermitian.zero(3, 'double'), value));
    });
  },
});

const ingredients = {
  geometry: geometryParameter,
  f: reads(planeField),
  /** −κ c_sw */
  coefficient: real(),
  edgeDiagonal: real(),
};

function gamma5Of(chirality: Int): Real {
  return select(chirality.eq(0), Real.of('double', 1), Real.of('double', -1));
}

function hermitianBlock(
  { geometry, f, coefficient, edgeDiagonal }: Views<typeof ingredients>,
  x: Site,
  chirality: Int,
): Hermitian {
  const K = chiralField(f, x, gamma5Of(chirality));
  const diagonal = select(isOnEdge(geometry, x), edgeDiagonal, edgeDiagonal.like(1));
  return pauliSum(
    diagonal,
    eachAxis((axis) => K[axis].scale(coefficient)),
  );
}

const inBothPrecisions = { single: writes(blockField), double: writes(blockField) };
const STORED_BYTES = (4 + 8) * CLOVER_REALS;

function store({ single, double }: Views<typeof inBothPrecisions>, index: Int, block: Hermitian): void {
  single.set(index, block);
  double.set(index, block);
}

export const storeEvenBlocks = kernel({
  name: 'cloverBlocks',
  parameters: { ...ingredients, T: struct(inBothPrecisions) },
  cost: () => ({ flops: 4 * PLANE_REALS, bytes: 8 * PLANE_REALS + STORED_BYTES }),
  body(item, { T, ...views }) {
    const x = views.geometry.site(EVEN, item);
    forRange({ below: 2 }, (chirality) => {
      store(T, blockIndex(views.geometry, chirality, item), hermitianBlock(views, x, chirality));
    });
  },
});

/** A block is of order one. With a larger inverse, single precision keeps no more than two digits of M̂. */
export const LARGEST_INVERSE = 1e5;

/** What can be wrong with the blocks of a site. */
export const FLAWS = ['singular', 'negative'] as const;
export type Flaw = (typeof FLAWS)[number];

/** Stores A⁻¹ = G + iN. It sums ln|det A| and counts the sites with each flaw. */
export const storeOddInverses = reduction({
  name: 'cloverInverses',
  terms: 1 + FLAWS.length,
  parameters: {
    ...ingredients,
    G: struct(inBothPrecisions),
    twisted: optional(struct({ twist: real(), N: struct(inBothPrecisions) })),
    /** For each flaw, the least global index of a site that has it. */
    firstSites: atomics(),
  },
  cost: ({ twisted }) => ({
    flops: 4 * PLANE_REALS + 2 * INVERSION_FLOPS,
    bytes: 8 * PLANE_REALS + (twisted ? 2 : 1) * STORED_BYTES,
  }),
  body(item, { G, twisted, firstSites, ...views }) {
    const x = views.geometry.site(ODD, item);
    const [zero, one] = [Real.of('double', 0), Real.of('double', 1)];
    const found = variable({ logarithm: zero, singular: Bool.of(false), negative: Bool.of(false) });

    forRange({ below: 2 }, (chirality) => {
      const T = hermitianBlock(views, x, chirality);
      const twist = new Complex(zero, twisted?.twist.mul(gamma5Of(chirality)));
      // Links that are not finite are no fault of the clover term, and are left to the solvers to report.
      const isFinite = T.at(0, 0).re.eq(T.at(0, 0).re);
      const { inverse, determinant } = invertBlock((a, b) => (a === b ? T.at(a, a).add(twist) : T.at(a, b)));

      const index = blockIndex(views.geometry, chirality, item);
      store(G, index, Hermitian.realPart(BLOCK_SIZE, inverse));
      if (twisted) store(twisted.N, index, Hermitian.imaginaryPart(BLOCK_SIZE, inverse));

      const norm2 = Array.from({ length: BLOCK_SIZE ** 2 }, (_, k) =>
        inverse(Math.floor(k / BLOCK_SIZE), k % BLOCK_SIZE).norm2(),
      ).reduce((sum, square) => sum.add(square));
      found.update(({ logarithm, singular, negative }) => ({
        logarithm: determinant.norm2().log().fma(0.5, logarithm),
        singular: singular.or(isFinite.and(norm2.le(LARGEST_INVERSE ** 2).not())),
        negative: select(determinant.re.lt(0), negative.not(), negative),
      }));
    });

    const site = found.get();
    FLAWS.forEach((flaw, k) => when(site[flaw], () => firstSites.atomic('min', k, x.globalIndex)));
    return [
      select(x.onBoundary, zero, site.logarithm),
      ...FLAWS.map((flaw) => select(site[flaw], one, zero)),
    ];
  },
});
