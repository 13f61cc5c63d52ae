/**
 * The force of a term whose variation is δS = c · Re X†(δH)Y, with X and Y on the whole lattice.
 * As U_μ(x) moves by iPU, δS = c · Re tr(iP V W), where the trace over spin and columns
 *
 *   W = tr[(1 − γ_μ) Y(x + μ̂) X†(x) + (1 + γ_μ) X(x + μ̂) Y†(x)]
 *
 * needs only the projected halves, since χ†(1 ± γ_μ)ψ is the product of those of χ and ψ.
 */
import { integer, kernel, optional, reads, real, struct, writes } from '../../compute/kernel.js';
import { Bool, forRange, type Index, Real, variable } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { AlgebraElement } from '../algebra.js';
import { EVEN, ODD, type Parity } from '../geometry.js';
import { type Momenta, MOMENTUM_BYTES, momentumField } from '../hmc/momenta.js';
import { opposite } from '../quarks/even-odd.js';
import { across } from '../quarks/halo.js';
import { bytesPerLink, type QuarkLinks } from '../quarks/links.js';
import type { EvenOddField } from '../quarks/sea.js';
import { ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import type { WilsonQuark } from '../theory.js';
import { inColumn, paddedSites, withSiteAndPart } from './columns.js';
import { halfSpinorField, type SpinorHalos } from './halo.js';
import { hoppingOf, hoppingParameters, linkFactor } from './hop.js';
import { eachSpin, type HalfSpinor, SPINOR_REALS, spinorField } from './spinor.js';

const pair = struct({ X: reads(spinorField), Y: reads(spinorField) });
const halo = optional(reads(halfSpinorField));

/** In the projector of each field at the head of the link. */
const GAMMA_SIGN = { X: 1, Y: -1 };

function halfIn(precision: Precision, half: HalfSpinor): HalfSpinor {
  return eachSpin((spin) => half[spin].map((entry) => entry.to(precision)));
}

/** For the links that leave the sites of one parity. */
const outerProductKick = kernel({
  name: 'hoppingForce',
  parameters: {
    ...hoppingParameters,
    P: writes(momentumField),
    columns: integer(),
    parity: integer(),
    here: pair,
    ahead: pair,
    halos: struct({ X: halo, Y: halo }),
    factor: real(),
  },
  cost: ({ links, columns, here }) => ({
    flops: columns * 2 * (24 + 144) + MATRIX_PRODUCT_FLOPS + 32,
    bytes: columns * SPINOR_REALS * here.X.elementBytes + bytesPerLink(links) + 2 * MOMENTUM_BYTES,
  }),
  body(item, { P, columns, parity, here, ahead, halos, factor, ...hopping }) {
    const { geometry, links } = hopping;
    const { precision } = links;
    withSiteAndPart(geometry, item, 4, (index, mu) => {
      const x = geometry.site(parity, index);
      const y = x.plus(mu);
      const W = variable(ColourMatrix.scalar(precision, 0));

      forRange({ below: columns }, (column) => {
        const step = { geometry, x, mu, ahead: Bool.of(true), y, column, columns };
        function addTerm(atHead: 'X' | 'Y', atTail: 'X' | 'Y'): void {
          const sign = Real.of(precision, GAMMA_SIGN[atHead]);
          const sent = halos[atHead];
          const halo = sent && { at: (item: Index) => halfIn(precision, sent.at(item)) };
          const left = across(step, halo, (next) =>
            ahead[atHead]
              .at(inColumn(geometry, column, next))
              .to(precision)
              .project(mu, sign),
          );
          const right = here[atTail]
            .at(inColumn(geometry, column, index))
            .to(precision)
            .project(mu, sign);
          W.update((sum) => sum.plusOuter(left[0], right[0]).plusOuter(left[1], right[1]));
        }
        addTerm('Y', 'X');
        addTerm('X', 'Y');
      });

      const link = x.link(mu);
      const V = links.at(link).times(linkFactor(hopping, x, mu));
      P.set(link, P.at(link).plus(factor, AlgebraElement.forceFrom(V.mul(W.get())).to('double')));
    });
  },
});

/** What the force needs of the operator. */
interface Hopped {
  links: QuarkLinks;
  quark: WilsonQuark;
  columns: number;
  halos: readonly [SpinorHalos, SpinorHalos];
}

/** `factor` is c times the duration of the kick. */
export function kickByHopping(
  momenta: Momenta,
  { links, quark, columns, halos }: Hopped,
  X: EvenOddField,
  Y: EvenOddField,
  factor: number,
): void {
  const { device, geometry } = links.gauge;
  const common = { ...hoppingOf(links, quark, momenta.precision), P: momenta.array, columns, factor };
  const items = 4 * paddedSites(geometry, device.target);
  const even = { X: X.even, Y: Y.even };
  const odd = { X: X.odd, Y: Y.odd };

  function kickFrom(parity: Parity, here: typeof even, ahead: typeof even): void {
    const fetch = (field: 'X' | 'Y', into: 0 | 1) => {
      const projected = { source: ahead[field], gammaSign: GAMMA_SIGN[field] };
      return halos[into][ahead[field].precision].fetch(opposite(parity), projected);
    };
    const sent = { X: fetch('X', 0), Y: fetch('Y', 1) };
    device.launch(outerProductKick, items, { ...common, parity, here, ahead, halos: sent });
  }
  kickFrom(EVEN, even, odd);
  kickFrom(ODD, odd, even);
}
