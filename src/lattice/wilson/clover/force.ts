/**
 * The force of a term whose variation is δS = Σ_x tr(δT W), with T the Hermitian part of the clover blocks.
 *
 * First W is traced over spin, which leaves δS = −κ c_sw Σ tr(δf_μν Λ_μν) with a colour matrix Λ for each plane.
 * As f = (C − C†)/8i, that is −(κ c_sw/4) Σ Re tr(δC_μν Z_μν) with Z = −iΛ. So a link feels its six staples, each with
 * Z put in at its four corners in turn.
 */
import { integer, kernel, reads, real, type Views, writes } from '../../../compute/kernel.js';
import { Bool, Complex, forRange, Real, select, variable, when } from '../../../compute/language/index.js';
import { AlgebraElement } from '../../algebra.js';
import { linkFrom } from '../../gauge/paths.js';
import { EVEN, geometryParameter, ODD, type Site } from '../../geometry.js';
import { MOMENTUM_BYTES, momentumField } from '../../hmc/momenta.js';
import { bytesPerLink, readsLinks } from '../../quarks/links.js';
import { ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../../su3.js';
import { inColumn } from '../columns.js';
import { type HalfSpinor, SPINOR_REALS, spinorField } from '../spinor.js';
import {
  BLOCK_SIZE,
  blockField,
  blockIndex,
  CLOVER_REALS,
  componentsOf,
  eachAxis,
  pauliTraces,
  PLANE_COUNT,
  PLANE_REALS,
  planeField,
  planeIndex,
  planeOf,
  type Triplet,
} from './blocks.js';
import { Hermitian } from './hermitian.js';

const insertionParameters = { geometry: geometryParameter, Lambda: writes(planeField), weight: real() };

/** The matrices Λ of a site: those of B are w⁺ + w⁻, and those of E are w⁺ − w⁻. */
function insertionsOf(upper: Triplet, lower: Triplet): Hermitian[] {
  return [1, -1].flatMap((sign) => eachAxis((axis) => upper[axis].plus(sign, lower[axis])));
}

/** Λ ← weight · insertions, added to what is there if `adds`. Boundaries have no clover term. */
function deposit(
  { Lambda, weight }: Views<typeof insertionParameters>,
  x: Site,
  insertions: readonly Hermitian[],
  adds: Bool,
): void {
  const factor = select(x.onBoundary, weight.like(0), weight);
  insertions.forEach((insertion, plane) => {
    const index = planeIndex(x, plane);
    const term = insertion.to('double').scale(factor);
    when(
      adds,
      () => Lambda.set(index, Lambda.at(index).plus(1, term)),
      () => Lambda.set(index, term),
    );
  });
}

/** YX† + XY† */
function outerProducts(X: HalfSpinor, Y: HalfSpinor): Hermitian {
  const [x, y] = [componentsOf(X), componentsOf(Y)];
  const at = (components: Complex[], k: number) => components[k] as Complex;
  return Hermitian.of(BLOCK_SIZE, (a, b) => at(y, a).fma(at(x, b).conj(), at(x, a).mul(at(y, b).conj())));
}

/** Λ for W = weight · Σ (YX† + XY†) over the columns, on the sites of one parity. */
export const insertOuterProducts = kernel({
  name: 'cloverOuterProducts',
  parameters: {
    ...insertionParameters,
    /** 1 to add to Λ, 0 to replace it. */
    adds: integer(),
    columns: integer(),
    parity: integer(),
    X: reads(spinorField),
    Y: reads(spinorField),
  },
  cost: ({ adds, columns, X, Y }) => ({
    flops: columns * (8 * CLOVER_REALS + 2 * PLANE_REALS),
    bytes: columns * SPINOR_REALS * (X.elementBytes + Y.elementBytes) + (1 + adds) * 8 * PLANE_REALS,
  }),
  body(item, { adds, columns, parity, X, Y, ...views }) {
    const { geometry } = views;
    const { precision } = X;
    function tracesOf(chirality: 'upper' | 'lower'): Triplet {
      const traces = variable(eachAxis(() => Hermitian.zero(3, precision)));
      forRange({ below: columns }, (column) => {
        const here = inColumn(geometry, column, item);
        const term = pauliTraces(outerProducts(X.at(here)[chirality], Y.at(here).to(precision)[chirality]));
        traces.update((sum) => eachAxis((axis) => sum[axis].plus(1, term[axis])));
      });
      return traces.get();
    }
    deposit(
      views,
      geometry.site(parity, item),
      insertionsOf(tracesOf('upper'), tracesOf('lower')),
      adds.eq(1),
    );
  },
});

/** Λ for W = weight · G on the odd sites, and 0 on the even ones. */
export const insertOddBlocks = kernel({
  name: 'cloverTraces',
  parameters: { ...insertionParameters, G: reads(blockField) },
  cost: ({ G }) => ({ flops: 3 * PLANE_REALS, bytes: CLOVER_REALS * G.elementBytes + 2 * 8 * PLANE_REALS }),
  body(item, { G, ...views }) {
    const { geometry } = views;
    const tracesOf = (chirality: number) => pauliTraces(G.at(blockIndex(geometry, chirality, item)));
    const zeros = new Array<Hermitian>(PLANE_COUNT).fill(Hermitian.zero(3, 'double'));
    deposit(views, geometry.site(ODD, item), insertionsOf(tracesOf(0), tracesOf(1)), Bool.of(false));
    deposit(views, geometry.site(EVEN, item), zeros, Bool.of(false));
  },
});

/** `factor` is −κ c_sw/4. */
export const insertionKick = kernel({
  name: 'cloverForce',
  parameters: {
    geometry: geometryParameter,
    links: readsLinks(),
    Lambda: reads(planeField),
    P: writes(momentumField),
    factor: real(),
  },
  cost: ({ links }) => ({
    flops: (6 * 8 + 1) * MATRIX_PRODUCT_FLOPS + 6 * 4 * 18 + 32,
    bytes: bytesPerLink(links) + (8 * PLANE_REALS) / 4 + 2 * MOMENTUM_BYTES,
  }),
  body(item, { geometry, links, Lambda, P, factor }) {
    const { precision } = links;
    const { x, mu } = geometry.linkOfItem(item);
    const staples = variable(ColourMatrix.scalar(precision, 0));

    forRange({ below: 6 }, (turn) => {
      const nu = mu.add(turn.shr(1)).add(1).and(3);
      const isAbove = turn.and(1).eq(0);
      const { plane, isReversed } = planeOf(mu, nu);
      const Z = (corner: Site) => {
        const insertion = Lambda.at(planeIndex(corner, plane)).to(precision);
        return ColourMatrix.of((a, b) => insertion.at(a, b).timesI().neg());
      };

      // The staple a·b·c leads from the link's head by way of `far` and `side` to its tail.
      const head = x.plus(mu);
      const [far, side] = [head.step(nu, isAbove), x.step(nu, isAbove)];
      const a = linkFrom(links, head, nu, isAbove);
      const b = links.at(side.link(mu)).adjoint();
      const upToSide = Z(head)
        .mul(a)
        .add(a.mul(Z(far)))
        .mul(b);
      const ab = a.mul(b);
      const c = linkFrom(links, x, nu, isAbove).adjoint();
      const staple = upToSide
        .add(ab.mul(Z(side)))
        .mul(c)
        .add(ab.mul(c).mul(Z(x)));

      // Z changes its sign with the sense in which the plaquette turns.
      const one = Real.of(precision, 1);
      const sense = select(select(isAbove, isReversed, isReversed.not()), one.neg(), one);
      staples.update((sum) => sum.plus(new Complex(sense), staple));
    });

    const link = x.link(mu);
    const force = AlgebraElement.forceFrom(links.at(link).mul(staples.get()));
    P.set(link, P.at(link).plus(factor, force.to('double')));
  },
});
