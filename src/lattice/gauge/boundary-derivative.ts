/**
 * The derivative of any term of the action in the Schrödinger functional's boundary phases.
 *
 * A kick of unit duration leaves momenta P with δS = −2 Σ tr(P δω), as the links move by δU = i δω U.
 * A change of the phases moves the boundary links along k by δω = diag(δφ)/L_k.
 */
import { reads } from '../../compute/kernel.js';
import { choose, Real, select } from '../../compute/language/index.js';
import { reduction } from '../../compute/reduce.js';
import { geometryParameter, TIME } from '../geometry.js';
import { Momenta, MOMENTUM_BYTES, momentumField } from '../hmc/momenta.js';
import type { Term } from '../hmc/term.js';
import type { BoundaryPhases } from '../theory.js';
import { boundaryLinkOfItem, boundaryLinks } from './boundaries.js';
import type { GaugeField } from './field.js';

const COLOURS = [0, 1, 2] as const;

const phaseGradients = reduction({
  name: 'phaseGradients',
  terms: 2 * COLOURS.length,
  parameters: { geometry: geometryParameter, P: reads(momentumField) },
  cost: () => ({ flops: 16, bytes: MOMENTUM_BYTES }),
  body(item, { geometry, P }) {
    const { x, mu } = boundaryLinkOfItem(geometry, item);
    const factor = choose(
      mu,
      geometry.global.map((L) => Real.of('double', -2 / L)),
    );
    const momentum = P.at(x.link(mu)).matrix();
    const none = COLOURS.map(() => factor.like(0));
    const diagonal = COLOURS.map((a) => momentum.at(a, a).re.mul(factor));
    const gradient = select(x.onBoundary, diagonal, none);
    return select(x.coordinate(TIME).eq(0), [...gradient, ...none], [...none, ...gradient]);
  },
});

/** The rate at which the action changes as the phases do at these rates. */
export type BoundaryDerivative = (rates: BoundaryPhases) => number;

/** Gives the function that differentiates a term, which must have been refreshed. */
export function boundaryDifferentiator(gauge: GaugeField): (term: Term) => Promise<BoundaryDerivative> {
  const { device, geometry } = gauge;
  const momenta = new Momenta(gauge);
  return async (term) => {
    momenta.array.clear();
    await term.kick(momenta, 1);
    const gradient = await phaseGradients.total(device, boundaryLinks(geometry), {
      geometry,
      P: momenta.array,
    });
    return ({ first, last }) =>
      [...first, ...last].reduce((sum, rate, index) => sum + rate * (gradient[index] ?? NaN), 0);
  };
}
