/** The matrices of the Wilson operator that stay on one site, A and A⁻¹, as kernels apply them. */
import {
  type Arguments,
  constant,
  type Cost,
  integer,
  kernel,
  optional,
  reads,
  real,
  streams,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { complex } from '../../compute/complex-parameter.js';
import { type Bool, select } from '../../compute/language/index.js';
import type { Storage } from '../../compute/program.js';
import { type Geometry, type Site, TIME } from '../geometry.js';
import type { WilsonQuark } from '../theory.js';
import { applyBlock, blockField, blockIndex, CLOVER_FLOPS, CLOVER_REALS } from './clover/blocks.js';
import { inColumn, withSiteAndPart } from './columns.js';
import { type HalfSpinor, Spinor, SPINOR_REALS, spinorField } from './spinor.js';

/** The matrix is the sum of the parts that it has. */
const parts = {
  /** re + iγ5 · im, with another value on the edges. */
  scalar: optional(struct({ bulk: complex(), edge: complex() })),
  blocks: optional(
    struct({
      hermitian: streams(blockField),
      /** i · sign · field */
      skew: optional(struct({ field: streams(blockField), sign: real('single') })),
    }),
  ),
};

export const siteMatrix = struct(parts);
export type SiteMatrix = Arguments<typeof parts>;

const ONE = { re: 1, im: 0 };
export const IDENTITY: SiteMatrix = { scalar: { bulk: ONE, edge: ONE }, blocks: undefined };

/** A of one quark, on the gauge field as it was at the last `update`. `sign` is 1 for A, and −1 for A†. */
export interface SiteTerm {
  update(): Promise<void>;
  /** Allocates what `even` and `oddInverse` need for `half`. */
  prepareHalf?(): void;
  /** A + shift, on the even sites. */
  even(storage: Storage, sign: number, shift: number): SiteMatrix;
  /** A⁻¹, on the odd sites. */
  oddInverse(storage: Storage, sign: number): SiteMatrix;
}

/** The edges are the slices next to a boundary. */
export function isOnEdge(geometry: Geometry, x: Site): Bool {
  return x.plus(TIME).onBoundary.or(x.minus(TIME).onBoundary).and(x.onBoundary.not());
}

/** What takes the place of A's 1 on the edges. A lone slice between the boundaries is next to both. */
export function edgeDiagonal(geometry: Geometry, { kappa, boundaryWeight }: WilsonQuark): number {
  const boundaries = geometry.global[TIME] === 3 ? 2 : 1;
  return 1 + boundaries * 2 * kappa * (boundaryWeight - 1);
}

/** A with no clover term, which needs no field. */
export function scalarTerm(geometry: Geometry, quark: WilsonQuark): SiteTerm {
  const twist = 2 * quark.kappa * quark.twistedMass;
  const byDiagonal = (value: (diagonal: number) => { re: number; im: number }): SiteMatrix => ({
    scalar: { bulk: value(1), edge: value(edgeDiagonal(geometry, quark)) },
    blocks: undefined,
  });
  return {
    update: () => Promise.resolve(),
    even: (_, sign, shift) => byDiagonal((diagonal) => ({ re: diagonal + shift, im: sign * twist })),
    oddInverse: (_, sign) =>
      byDiagonal((diagonal) => {
        const norm2 = diagonal ** 2 + twist ** 2;
        return { re: diagonal / norm2, im: (-sign * twist) / norm2 };
      }),
  };
}

/** A(x) ψ */
export function multiply(
  geometry: Geometry,
  { scalar, blocks }: Views<typeof parts>,
  x: Site,
  psi: Spinor,
): Spinor {
  const { precision } = psi;

  function timesBlock({ hermitian, skew }: NonNullable<typeof blocks>, chirality: number, half: HalfSpinor) {
    const index = blockIndex(geometry, chirality, x.index);
    const G = hermitian.at(index);
    const N = skew?.field.at(index).scale(skew.sign.to(precision));
    return applyBlock((a, b) => (N ? G.at(a, b).add(N.at(a, b).timesI()) : G.at(a, b)), half);
  }

  const product = blocks
    ? new Spinor(timesBlock(blocks, 0, psi.upper), timesBlock(blocks, 1, psi.lower))
    : Spinor.zero(precision);
  if (!scalar) return product;
  return product.plusTwisted(select(isOnEdge(geometry, x), scalar.edge, scalar.bulk).to(precision), psi);
}

/** For one site of one column, besides moving the spinors. */
export function siteMatrixCost(matrix: SiteMatrix | undefined, columns: number): Cost {
  const blocks = matrix?.blocks;
  if (!blocks) return { flops: 0, bytes: 0 };
  const reals = (blocks.skew ? 2 : 1) * CLOVER_REALS;
  return { flops: CLOVER_FLOPS, bytes: (reals * blocks.hermitian.elementBytes) / columns };
}

/** result = matrix · source */
export const applySiteMatrix = kernel({
  name: 'applySiteMatrix',
  parameters: {
    geometry: constant<Geometry>(),
    columns: integer(),
    parity: integer(),
    result: writes(spinorField),
    matrix: siteMatrix,
    source: reads(spinorField),
  },
  cost({ columns, result, matrix }) {
    const { flops, bytes } = siteMatrixCost(matrix, columns);
    return { flops: flops + 3 * SPINOR_REALS, bytes: bytes + 2 * SPINOR_REALS * result.elementBytes };
  },
  body(item, { geometry, columns, parity, result, matrix, source }) {
    withSiteAndPart(geometry, item, columns, (index, column) => {
      const here = inColumn(geometry, column, index);
      result.set(here, multiply(geometry, matrix, geometry.site(parity, index), source.at(here)));
    });
  },
});
