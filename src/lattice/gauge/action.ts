/**
 * The gauge actions, S = β Σ w (1 − Re tr U_loop / 3), over plaquettes and rectangles with the weights of weights.ts.
 * One link enters as −(β/3) Re tr(U Σ), where Σ is the weighted sum of its staples.
 */
import { constant, kernel, reads, real, writes } from '../../compute/kernel.js';
import { type Bool, forRange, Real, select, variable, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { reduction } from '../../compute/reduce.js';
import { AlgebraElement } from '../algebra.js';
import { geometryParameter } from '../geometry.js';
import { MOMENTUM_BYTES, momentumField } from '../hmc/momenta.js';
import type { Term } from '../hmc/term.js';
import { type ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import type { GaugeAction } from '../theory.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';
import { Paths, Step } from './paths.js';
import { stapleFlops, weightedStaples } from './staples.js';
import { coefficients, coefficientsOf, LoopWeights, type Plaquette, reachOf } from './weights.js';

const parameters = { geometry: geometryParameter, U: reads(linkField), coefficients };

const TRACE_FLOPS = 36;

/** Σ w (3 − Re tr U_loop), over the loops that have their first corner at a site. */
const loopDeficits = reduction({
  name: 'gaugeAction',
  terms: 1,
  parameters,
  cost: ({ coefficients: { c1 } }) => ({
    flops:
      6 * (2 * MATRIX_PRODUCT_FLOPS + TRACE_FLOPS) + (c1 ? 12 * (4 * MATRIX_PRODUCT_FLOPS + TRACE_FLOPS) : 0),
    bytes: 4 * LINK_BYTES,
  }),
  body(item, { geometry, U, coefficients }) {
    const x = geometry.siteOfItem(item);
    const paths = new Paths(U);
    const weights = new LoopWeights(coefficients, geometry.boundary, 'double');
    const sum = variable(Real.of('double', 0));

    function addLoop(weight: Real, exists: Bool, oneWay: ColourMatrix, otherWay: ColourMatrix): void {
      const deficit = oneWay.traceWith(otherWay.adjoint()).re.neg().add(3);
      sum.update((total) => total.add(select(exists, weight.mul(deficit), total.like(0))));
    }

    forRange({ below: 4 }, (mu) => {
      forRange({ from: 1, below: 4 }, (turn) => {
        const nu = mu.add(turn).and(3);
        const [m, n] = [new Step(mu), new Step(nu)];
        const plaquette: Plaquette = { corners: [x, x.plus(mu).plus(nu)], plane: [mu, nu] };
        const exists = x.linkExists(mu).and(x.linkExists(nu));
        when(nu.lt(mu), () =>
          addLoop(weights.plaquette(plaquette), exists, paths.along(x, m, n), paths.along(x, n, m)),
        );
        if (!weights.hasRectangles) return;
        const fits = exists.and(x.plus(mu).linkExists(mu));
        addLoop(weights.rectangle(plaquette, mu), fits, paths.along(x, m, m, n), paths.along(x, n, m, m));
      });
    });
    return [sum.get()];
  },
});

const stapleKick = kernel({
  name: 'gaugeForce',
  parameters: { ...parameters, precision: constant<Precision>(), P: writes(momentumField), factor: real() },
  cost: ({ coefficients: { c1 } }) => ({
    flops: stapleFlops(c1 !== undefined) + MATRIX_PRODUCT_FLOPS + 32,
    bytes: LINK_BYTES + 2 * MOMENTUM_BYTES,
  }),
  body(item, { geometry, U, coefficients, precision, P, factor }) {
    const { x, mu } = geometry.linkOfItem(item);
    const weights = new LoopWeights(coefficients, geometry.boundary, precision);
    const staples = weightedStaples(new Paths(U, precision), weights, x, mu);
    const link = x.link(mu);
    const force = AlgebraElement.forceFrom(U.at(link).to(precision).mul(staples));
    P.set(link, P.at(link).plus(factor, force.to('double')));
  },
});

export function gaugeTerm({ device, geometry, links: U }: GaugeField, gaugeAction: GaugeAction): Term {
  const { beta } = gaugeAction;
  geometry.requireRim(reachOf(gaugeAction));
  const shared = { geometry, U, coefficients: coefficientsOf(gaugeAction) };
  const action = () =>
    device.phase('energy', async () => {
      const [deficit = NaN] = await loopDeficits.total(device, geometry.volume, shared);
      return (beta * deficit) / 3;
    });
  return {
    refresh: action,
    action,
    kick: ({ array: P, precision }, duration) =>
      device.phase('gauge force', () => {
        device.launch(stapleKick, geometry.links, {
          ...shared,
          precision,
          P,
          factor: (-duration * beta) / 3,
        });
      }),
  };
}
