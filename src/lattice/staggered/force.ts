/**
 * The force of δS = −Σ c · X†(δK)X, summed over the poles of a rational function. With Y = D_oe X this is
 * −2 Σ c Re Y†(δD_oe)X. Each link joins an even site e to an odd site o, and as it moves by iPU,
 *
 *   δS = 2 Re tr(iP wU W) if it leaves e,   −2 Re tr(iP wU W†) if it leaves o,   with W = Σ c Y(o) X†(e).
 *
 * So one thread an even site kicks the eight links there, and no two threads meet. A link between two domains is
 * left to the one that it leaves, which kicks it for one pole at a time.
 */
import {
  integer,
  kernel,
  list,
  reads,
  real,
  reals,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { type Bool, forRange, Real, select, uint, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import type { Vector } from '../../linalg/operator.js';
import { AlgebraElement } from '../algebra.js';
import { EVEN, geometryParameter, ODD, type Parity } from '../geometry.js';
import { MOMENTUM_BYTES, momentumField } from '../hmc/momenta.js';
import { opposite } from '../quarks/even-odd.js';
import { facesOf, placesOn, siteOnFace, withFaceOf } from '../quarks/faces.js';
import { bytesPerLink, readsLinks } from '../quarks/links.js';
import type { PositiveOperator } from '../rational/term.js';
import { ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { COLOUR_REALS, colourField } from './field.js';
import type { Hopping } from './hop.js';
import { type Bond, bondAt } from './phases.js';

/** A kernel may bind ten arrays, and four are not an X. */
const POLES_PER_PASS = 6;

const kicked = {
  geometry: geometryParameter,
  links: readsLinks(),
  phases: reads(reals(2)),
  P: writes(momentumField),
};

/** `outer` is the head's vector times the adjoint of the tail's: W, or W† if the link leaves an odd site. */
function kickLink(
  { links, P }: Views<typeof kicked>,
  { link, phase }: Bond,
  leavesEven: Bool,
  outer: ColourMatrix,
): void {
  const omega = links.at(link).times(phase).mul(outer);
  const factor = select(leavesEven, Real.of('double', 2), Real.of('double', -2));
  P.set(link, P.at(link).plus(factor, AlgebraElement.forceFrom(omega).to('double')));
}

const outerProductKick = kernel({
  name: 'staggeredForce',
  parameters: {
    ...kicked,
    poles: list(struct({ X: reads(colourField), weight: real() })),
    /** A column for each pole. */
    Y: reads(colourField),
  },
  cost: ({ links, poles, Y }) => ({
    flops: 8 * (78 * poles.length + MATRIX_PRODUCT_FLOPS + 54 + 32),
    bytes: 8 * (bytesPerLink(links) + 2 * MOMENTUM_BYTES) + 2 * poles.length * COLOUR_REALS * Y.elementBytes,
  }),
  body(item, { poles, Y, ...views }) {
    const { geometry, phases } = views;
    const { precision } = Y;
    const x = geometry.site(EVEN, item);
    forRange({ below: 8 }, (direction) => {
      const bond = bondAt(geometry, phases, x, direction);
      const { mu, forward, neighbour } = bond;
      when(x.isAtEdge(mu, forward).not(), () => {
        const W = poles.reduce(
          (sum, { X, weight }, column) => {
            const there = Y.at(neighbour.wrapped.index.add(column * geometry.halfVolume));
            return sum.plusOuter(there.scale(weight.to(precision)), X.at(item));
          },
          ColourMatrix.scalar(precision, 0),
        );
        kickLink(views, bond, forward, select(forward, W, W.adjoint()));
      });
    });
  },
});

/** For the links that leave the domain from the sites of one parity. It has an item for each place on the faces. */
const crossingKick = kernel({
  name: 'staggeredCrossingForce',
  parameters: {
    ...kicked,
    parity: integer(),
    tails: struct({ source: reads(colourField), first: integer() }),
    heads: reads(colourField),
    weight: real(),
  },
  // Half of the faces look ahead.
  cost: ({ links, heads }) => ({
    flops: (78 + MATRIX_PRODUCT_FLOPS + 54 + 32) / 2,
    bytes: bytesPerLink(links) / 2 + MOMENTUM_BYTES + COLOUR_REALS * heads.elementBytes,
  }),
  body(place, { parity, tails, heads, weight, ...views }) {
    const { geometry, phases } = views;
    const { precision } = heads;
    withFaceOf(geometry, place, (face) => {
      if (!face.ahead) return;
      const x = siteOnFace(geometry, face, place, parity, 'last');
      const [head, tail] = [heads.at(place), tails.source.at(tails.first.add(x.index))];
      const outer = ColourMatrix.scalar(precision, 0).plusOuter(head.scale(weight.to(precision)), tail);
      kickLink(views, bondAt(geometry, phases, x, uint(2 * face.mu)), parity.eq(EVEN), outer);
    });
  },
});

/** Allocates for a force in that precision, and gives the kick. */
export function staggeredKick(D: Hopping, precision: Precision): PositiveOperator['kick'] {
  const { device, geometry } = D.links.gauge;
  const Y = colourField.allocate(device, precision, POLES_PER_PASS * geometry.halfVolume);
  const common = { geometry, links: D.links.in(precision), phases: D.phases[precision] };
  const places = placesOn(facesOf(geometry, device.target));

  function kickCrossings(P: Vector, { X, weight }: { X: Vector; weight: number }, column: number): void {
    const onSitesOf = (parity: Parity) =>
      parity === EVEN ? { source: X, first: 0 } : { source: Y, first: column * geometry.halfVolume };
    for (const parity of [EVEN, ODD] as const) {
      const heads = D.halos[precision].fetch(opposite(parity), onSitesOf(opposite(parity)));
      if (heads)
        device.launch(crossingKick, places, {
          ...common,
          P,
          parity,
          tails: onSitesOf(parity),
          heads,
          weight,
        });
    }
  }

  return (momenta, terms) => {
    for (let first = 0; first < terms.length; first += POLES_PER_PASS) {
      const poles = terms.slice(first, first + POLES_PER_PASS);
      poles.forEach(({ X }, column) => D.hopInto(Y, column, ODD, [1, X]));
      device.launch(outerProductKick, geometry.halfVolume, { ...common, P: momenta.array, poles, Y });
      poles.forEach((pole, column) => kickCrossings(momenta.array, pole, column));
    }
  };
}
