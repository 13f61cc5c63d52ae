/**
 * Takes a force back through one step of stout smearing, U′ = exp(iQ) U. As the links turn by δU = iωU,
 *
 *   ω′ = exp(iQ) ω exp(−iQ) + ∫₀¹ exp(isQ) δQ exp(−isQ) ds.
 *
 * A force is defined by δS = −2 Σ tr F′ω′. With F′(s) = exp(−isQ) F′ exp(isQ) and Λ = ∫₀¹ F′(s) ds, that is
 *
 *   δS = −2 Σ tr F′(1) ω − 2ρ Σ Re tr(iΛ δW).
 *
 * F′(s) and Λ are power series in the commutator with Q. They need no eigenvalues, so they are as accurate where Q
 * is small or degenerate as anywhere else.
 */
import type { FieldView } from '../../compute/field.js';
import { constant, kernel, reads, real, type RealArray, writes } from '../../compute/kernel.js';
import { Complex, forRange, type Int, select, uint, variable } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { AlgebraElement } from '../algebra.js';
import { type GaugeField, LINK_BYTES, linkField } from '../gauge/field.js';
import { Paths } from '../gauge/paths.js';
import { plaquetteStaples, stapleFlops } from '../gauge/staples.js';
import { geometryParameter, type Site } from '../geometry.js';
import { MOMENTUM_BYTES, momentumField } from '../hmc/momenta.js';
import { Rim } from '../rim.js';
import { ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { stoutExponent } from './stout-step.js';

/** Where the eigenvalues of Q differ by at most 1, so many commutators leave an error below the rounding. */
const COMMUTATORS: Record<Precision, number> = { single: 9, double: 17 };
const COMMUTATOR_FLOPS = 2 * 54 + 16;
/** Only a Q that is not finite gets this far. */
const MOST_PIECES = 64;

/** F(1) and ∫₀¹ F(s) ds, for dF/ds = −i [Q, F]. The interval is cut into pieces on which the series falls at once. */
function rotation(Q: AlgebraElement, F: AlgebraElement): { end: AlgebraElement; mean: AlgebraElement } {
  const spread = Q.norm2().mul(2).sqrt();
  const { precision } = spread;
  const one = spread.like(1);
  const pieces = select(spread.lt(MOST_PIECES), spread.floor().add(1), one);
  const length = one.div(pieces);
  const q = Q.scale(length);

  const path = variable({ end: F, mean: F.scale(0) });
  forRange({ below: pieces.truncate('u32') }, () => {
    const { end: start, mean } = path.get();
    // Σ (−i [q, ·])ⁿ/(n + 1)!, by Horner's rule.
    const series = variable(start);
    forRange({ below: COMMUTATORS[precision] }, (turn) => {
      const n = uint(COMMUTATORS[precision]).sub(turn).toReal(precision);
      series.update((sum) => start.plus(one.div(n.add(1)), q.bracket(sum)));
    });
    const meanOfPiece = series.get();
    path.set({ end: start.plus(one, q.bracket(meanOfPiece)), mean: mean.plus(length, meanOfPiece) });
  });
  return path.get();
}

function timesI(element: AlgebraElement): ColourMatrix {
  return element.matrix().times(Complex.of(element.components[0].precision, 0, 1));
}

const parameters = {
  geometry: geometryParameter,
  precision: constant<Precision>(),
  U: reads(linkField),
  F: writes(momentumField),
  rho: real(),
};

/** Finds Λ, and the force on each link through its own U′. */
const throughOwnLink = kernel({
  name: 'stoutForceOwnLink',
  parameters: { ...parameters, Lambda: writes(momentumField) },
  cost: ({ precision }) => ({
    flops: stapleFlops(false) + 2 * MATRIX_PRODUCT_FLOPS + (COMMUTATORS[precision] + 1) * COMMUTATOR_FLOPS,
    bytes: LINK_BYTES + 3 * MOMENTUM_BYTES,
  }),
  body(item, { geometry, precision, U, F, Lambda, rho }) {
    const { x, mu } = geometry.linkOfItem(item);
    const link = x.link(mu);
    const staples = plaquetteStaples(new Paths(U, precision), x, mu);
    const W = U.at(link).to(precision).mul(staples);
    const { end, mean } = rotation(stoutExponent(W, rho.to(precision)), F.at(link).to(precision));
    Lambda.set(link, mean);
    F.set(link, end.plus(rho.mul(-2).to(precision), AlgebraElement.forceFrom(W.mul(timesI(mean)))));
  },
});

/** dΣ/dτ, as the links of the staples move by dU/dτ = iΛU. */
function stapleDerivative(
  fields: { U: FieldView<ColourMatrix>; Lambda: FieldView<AlgebraElement> },
  x: Site,
  mu: Int,
  precision: Precision,
): ColourMatrix {
  const U = (link: Int) => fields.U.at(link).to(precision);
  const iLambda = (link: Int) => timesI(fields.Lambda.at(link).to(precision));

  /** Of A B† C† */
  function above(a: Int, b: Int, c: Int): ColourMatrix {
    const AB = U(a).mul(U(b).adjoint());
    const moved = iLambda(a)
      .mul(AB)
      .sub(AB.mul(iLambda(b)));
    const C = U(c).adjoint();
    return moved.mul(C).sub(AB.mul(C).mul(iLambda(c)));
  }

  /** Of A† B† C */
  function below(a: Int, b: Int, c: Int): ColourMatrix {
    const B = U(b).adjoint();
    const moved = B.mul(iLambda(c).sub(iLambda(b))).sub(iLambda(a).mul(B));
    return U(a).adjoint().mul(moved).mul(U(c));
  }

  const derivative = variable(ColourMatrix.scalar(precision, 0));
  forRange({ from: 1, below: 4 }, (turn) => {
    const nu = mu.add(turn).and(3);
    const y = x.minus(nu);
    derivative.update((sum) => sum.add(above(x.plus(mu).link(nu), x.plus(nu).link(mu), x.link(nu))));
    derivative.update((sum) => sum.add(below(y.plus(mu).link(nu), y.link(mu), y.link(nu))));
  });
  return derivative.get();
}

/** Adds the force on each link through the U′ in whose staples it lies. Those lie in its own staples in turn. */
const throughStaples = kernel({
  name: 'stoutForceStaples',
  parameters: { ...parameters, Lambda: reads(momentumField) },
  cost: () => ({ flops: 31 * MATRIX_PRODUCT_FLOPS + 18 * 18, bytes: LINK_BYTES + 3 * MOMENTUM_BYTES }),
  body(item, { geometry, precision, U, F, Lambda, rho }) {
    const { x, mu } = geometry.linkOfItem(item);
    const link = x.link(mu);
    const derivative = stapleDerivative({ U, Lambda }, x, mu, precision);
    const force = AlgebraElement.forceFrom(U.at(link).to(precision).mul(derivative));
    F.set(link, F.at(link).plus(rho.mul(-2), force.to(F.precision)));
  },
});

/** Allocates, and gives the function that turns F from the force on the smeared links into that on `before`. */
export function stepPullBack({
  device,
  geometry,
}: GaugeField): (before: GaugeField, step: { F: RealArray; rho: number; precision: Precision }) => void {
  const Lambda = momentumField.allocate(device, 'double', geometry.storedLinks);
  const rim = new Rim(device, geometry, momentumField, 4);
  return ({ links: U }, step) => {
    device.launch(throughOwnLink, geometry.links, { geometry, U, Lambda, ...step });
    rim.fill(Lambda);
    device.launch(throughStaples, geometry.links, { geometry, U, Lambda, ...step });
  };
}
