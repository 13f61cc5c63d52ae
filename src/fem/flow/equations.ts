/**
 * The incompressible Navier-Stokes equations, with linear velocity u and kinematic pressure p, linearised about a wind a.
 * For all test functions v and q:
 *
 *   ∫ v·(∂ₜu + a·∇u) + ∇v:(ν∇u − pI − u′⊗a) = 0,    ∫ q ∇·u − ∇q·u′ = 0.
 *
 * The subscale u′ is the velocity that the mesh cannot resolve, constant on each cell. It obeys
 *
 *   ∂ₜu′ + u′/τ = −(∂ₜu + a·∇u + ∇p),    1/τ² = 2 Σₖ (a·∇φₖ)² + (3ν Σₖ |∇φₖ|²)².
 *
 * In a steady flow that is SUPG and PSPG. As u′ has a history of its own (Codina's dynamic subscales), τ does not
 * depend on the time step, so the stabilisation does not vanish with it. A time derivative is σ · value − past.
 */
import { real, type Views } from '../../compute/kernel.js';
import { Real } from '../../compute/language/index.js';
import { atTestPoint, type Integrand, type Linear, meansOf, type Simplex } from '../elements/simplex.js';
import { sum, Vec } from '../elements/vec.js';

export const coefficients = {
  viscosity: real(),
  /** σ, which is zero in a steady flow. */
  inertia: real(),
};

export interface Flow {
  velocity: readonly Linear[];
  pressure: Linear;
}

/** What earlier time levels contribute to the time derivatives. */
export interface Past {
  velocity: readonly Linear[];
  subscale: Vec;
}

/** The velocity's components and then the pressure, as a state has them at each node. */
export function flowOf(fields: readonly Linear[]): Flow {
  return { velocity: fields.slice(0, -1), pressure: fields.at(-1) as Linear };
}

export function noPast(cell: Simplex): Past {
  const { dimension, zero } = cell;
  return { velocity: Array.from({ length: dimension }, () => zero), subscale: Vec.zero(dimension) };
}

/** The equations on one cell. */
export function oseen(
  cell: Simplex,
  wind: readonly Linear[],
  { viscosity, inertia }: Views<typeof coefficients>,
) {
  const meanWind = meansOf(wind);
  const crossings = new Vec(cell.gradients.map((gradient) => meanWind.dot(gradient)));
  const diffusion = viscosity.mul(3).mul(sum(cell.gradients.map((gradient) => gradient.dot(gradient))));
  const relaxation = diffusion.fma(diffusion, crossings.dot(crossings).mul(2)).sqrt();
  const response = Real.of('double', 1).div(inertia.add(relaxation));

  /** ∂ₜu + a·∇u, at the centre or at the test point. */
  function acceleration(at: typeof meansOf, velocity: readonly Linear[], past: Past): Vec {
    const a = at(wind);
    const convection = new Vec(velocity.map(({ gradient }) => a.dot(gradient)));
    return convection.plus(inertia, at(velocity)).sub(at(past.velocity));
  }

  function subscale({ velocity, pressure }: Flow, past: Past): Vec {
    const residual = acceleration(meansOf, velocity, past).add(pressure.gradient);
    return past.subscale.sub(residual).times(response);
  }

  function integrands(
    flow: Flow,
    past: Past,
  ): { momentum: Required<Integrand>[]; continuity: Required<Integrand> } {
    const { velocity, pressure } = flow;
    const unresolved = subscale(flow, past);
    const sources = acceleration(atTestPoint, velocity, past);
    const momentum = velocity.map(({ gradient }, axis) => ({
      source: sources.at(axis),
      flux: gradient
        .times(viscosity)
        .plus(pressure.mean.neg(), Vec.unit(cell.dimension, axis))
        .plus(unresolved.at(axis).neg(), meanWind),
    }));
    return { momentum, continuity: { source: divergence(velocity), flux: unresolved.times(-1) } };
  }

  return { subscale, integrands };
}

function divergence(velocity: readonly Linear[]): Real {
  return sum(velocity.map(({ gradient }, axis) => gradient.at(axis)));
}

/**
 * A row of ∇uᵀ − (∇·u) I. As a flux it cancels at every inner node, and on the boundary it turns ν ∂u/∂n into the true
 * viscous stress. A curved slip boundary needs that, to be free of shear.
 */
export function transposedStrain(velocity: readonly Linear[], axis: number): Vec {
  const column = new Vec(velocity.map(({ gradient }) => gradient.at(axis)));
  return column.plus(divergence(velocity).neg(), Vec.unit(velocity.length, axis));
}
