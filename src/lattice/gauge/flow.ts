/**
 * The gradient flow, dV/dt = iZ(V) V, where Z is the force of a gauge action at β = 6, with tree-level boundary weights.
 * A step of length ε is Lüscher's third-order Runge-Kutta scheme: three stages of
 *
 *   X ← aX + bεZ(V),   V ← exp(iX) V.
 */
import { kernel, reads, real, type RealArray, writes } from '../../compute/kernel.js';
import { Bool, type Int, Real, select, when } from '../../compute/language/index.js';
import { AlgebraElement, EXPONENTIAL_FLOPS } from '../algebra.js';
import { type Geometry, geometryParameter, type Site, TIME } from '../geometry.js';
import { MOMENTUM_BYTES, momentumField } from '../hmc/momenta.js';
import { MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';
import { Paths } from './paths.js';
import { stapleFlops, weightedStaples } from './staples.js';
import {
  type Coefficients,
  coefficients,
  coefficientsOf,
  LoopWeights,
  reachOf,
  RECTANGLE_WEIGHT,
} from './weights.js';

export type FlowAction = 'wilson' | 'symanzik';

/** The scheme damps a wave that decays at the rate λ only while ελ is below this. */
const STABILITY_BOUND = 2.51;

/** The longest step that damps all waves of a smooth field. The shortest have λ = 16 (1 − 8c₁). */
export function stableFlowStep(action: FlowAction): number {
  return STABILITY_BOUND / (16 * (1 - 8 * RECTANGLE_WEIGHT[action]));
}

const BETA = 6;

const STAGES = [
  { a: 0, b: 1 / 4 },
  { a: -17 / 9, b: 8 / 9 },
  { a: -1, b: 3 / 4 },
];

/** A link within an open boundary stands for half a cell, so it must move twice as fast (Lüscher and Schaefer). */
function mobility({ boundary }: Geometry, x: Site, mu: Int): Real {
  const isHalved = Bool.of(boundary === 'open')
    .and(x.onBoundary)
    .and(mu.ne(TIME));
  return select(isHalved, Real.of('double', 2), Real.of('double', 1));
}

const flowStage = kernel({
  name: 'gradientFlow',
  parameters: {
    geometry: geometryParameter,
    coefficients,
    V: reads(linkField),
    next: writes(linkField),
    X: writes(momentumField),
    a: real(),
    bEpsilon: real(),
  },
  cost: ({ coefficients: { c1 } }) => ({
    flops: stapleFlops(c1 !== undefined) + 2 * MATRIX_PRODUCT_FLOPS + EXPONENTIAL_FLOPS,
    bytes: 2 * LINK_BYTES + 2 * MOMENTUM_BYTES,
  }),
  body(item, { geometry, coefficients, V, next, X, a, bEpsilon }) {
    const { x, mu } = geometry.linkOfItem(item);
    const link = x.link(mu);
    function move(): void {
      const weights = new LoopWeights(coefficients, geometry.boundary, 'double');
      const staples = weightedStaples(new Paths(V), weights, x, mu);
      const here = V.at(link);
      const Z = AlgebraElement.forceFrom(here.mul(staples)).scale(mobility(geometry, x, mu).mul(-BETA / 3));
      const exponent = X.at(link).scale(a).plus(bEpsilon, Z);
      X.set(link, exponent);
      next.set(link, exponent.exponential().mul(here));
    }
    when(x.linkMoves(mu), move, () => next.set(link, V.at(link)));
  },
});

/** Flows a copy of a gauge field. */
export class GradientFlow {
  /** Each stage reads the first and writes the second, and then they change places. */
  private fields: [GaugeField, GaugeField];
  private readonly X: RealArray;
  private readonly coefficients: Coefficients;

  constructor(
    private readonly start: GaugeField,
    action: FlowAction,
  ) {
    const { device, geometry } = start;
    geometry.requireRim(reachOf({ action }));
    this.fields = [start.another(), start.another()];
    this.X = momentumField.allocate(device, 'double', geometry.links);
    this.coefficients = coefficientsOf({ action, beta: BETA, boundaryWeight: 1 });
  }

  /** It holds until the next step. */
  get flowed(): GaugeField {
    return this.fields[0];
  }

  /** Goes to t = 0, with the links that the gauge field now has. */
  restart(): void {
    this.flowed.copyFrom(this.start);
  }

  advance(epsilon: number): void {
    const { device, geometry } = this.start;
    const { coefficients, X } = this;
    for (const { a, b } of STAGES) {
      const [from, to] = this.fields;
      const stage = { geometry, coefficients, V: from.links, X, a, bEpsilon: b * epsilon };
      to.change((next) => device.launch(flowStage, geometry.links, { ...stage, next }));
      this.fields = [to, from];
    }
  }
}
