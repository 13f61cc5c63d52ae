/**
 * The law by which two particles attract. With g₀ the potential of a unit mass without its sign, and
 * gₖ = (−r⁻¹ d/dr)ᵏ g₀, a source of mass m at d from the target gives the potential −m g₀ and the acceleration m g₁ d.
 * In a periodic box the cloud of `split.ts` is taken away, and lengths are in units of its radius.
 */
import { type Real, select, variable, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import type { Vector } from '../vector.js';
import { cloudPolynomial } from './split.js';

export type SofteningKernel = 'plummer' | 'spline';

/** A spline's support over its Plummer-equivalent length, which gives both the same potential at r = 0. */
export const SPLINE_SUPPORT = 2.8;

/** What kernels know of the law while they are recorded. */
export class Law {
  constructor(
    readonly kernel: SofteningKernel,
    readonly precision: Precision,
    readonly cloudOrder?: number,
  ) {}

  toString(): string {
    return [this.kernel, this.precision, this.cloudOrder].join();
  }
}

/** The lowest power first. */
function polynomial(coefficients: readonly number[], x: Real): Real {
  return coefficients.reduceRight((sum, coefficient) => sum.fma(x, coefficient), x.like(0));
}

/** m g₀, and m g₁ as the product of two factors. The second is for d, and is 1 unless that keeps the first in range. */
export type Pull = [potential: Real, force: Real, shortening: Real];

function pointMass(mass: Real, inverseDistance: Real): Pull {
  const potential = mass.mul(inverseDistance);
  return [potential, potential.mul(inverseDistance).mul(inverseDistance), mass.like(1)];
}

/** r⁻³ leaves the range of f32 at distances of 10^±13, and r⁻² only at 10^±19. */
function wideRangingPointMass(mass: Real, inverseDistance: Real): Pull {
  const potential = mass.mul(inverseDistance);
  return [potential, potential.mul(inverseDistance), inverseDistance];
}

/** The field of the cubic spline of Monaghan and Lattanzio within its support h, in u = r/h. */
function splineCore(mass: Real, distance: Real, inverseDistance: Real, support: Real): Pull {
  const inverseSupport = support.like(1).div(support);
  const u = distance.mul(inverseSupport);
  const [potentialScale, forceScale] = pointMass(mass, inverseSupport);
  const [pointPotential, pointForce] = pointMass(mass.mul(-1 / 15), inverseDistance);
  const inner: [Real, Real] = [
    polynomial([14 / 5, 0, -16 / 3, 0, 48 / 5, -32 / 5], u).mul(potentialScale),
    polynomial([32 / 3, 0, -192 / 5, 32], u).mul(forceScale),
  ];
  const outer: [Real, Real] = [
    polynomial([16 / 5, 0, -32 / 3, 16, -48 / 5, 32 / 15], u).fma(potentialScale, pointPotential),
    polynomial([64 / 3, -48, 192 / 5, -32 / 3], u).fma(forceScale, pointForce),
  ];
  return [...select(u.lt(0.5), inner, outer), mass.like(1)];
}

export interface Separation {
  /** r² */
  squared: Real;
  /** r² + ε² under Plummer's kernel, and r² under the spline. */
  softened: Real;
  /** ε */
  softening: Real;
}

export function separationOf(law: Law, d: Vector, softening: Real): Separation {
  // The compilers drop whichever of the two sums the law does not use.
  const squared = d.dot(d);
  if (law.kernel === 'spline') return { squared, softened: squared, softening };
  const addend = softening.mul(softening);
  const softened = law.cloudOrder === undefined ? d.dot(d, addend) : squared.add(addend);
  return { squared, softened, softening };
}

/** Unless `mayBeClose`, the softened distance is not zero and a spline's support does not reach. */
function softenedPull(law: Law, mass: Real, { softened, softening }: Separation, mayBeClose: boolean): Pull {
  if (!mayBeClose) return pointMass(mass, softened.rsqrt());

  // With no softening, two particles in one place pull neither way and their infinite energy is left out.
  const inverseDistance = select(softened.gt(0), softened.rsqrt(), softened.like(0));
  const pull = variable(
    (law.cloudOrder === undefined ? wideRangingPointMass : pointMass)(mass, inverseDistance),
  );
  if (law.kernel === 'spline') {
    const support = softening.mul(SPLINE_SUPPORT);
    when(softened.lt(support.mul(support)), () =>
      pull.set(splineCore(mass, softened.mul(inverseDistance), inverseDistance, support)),
    );
  }
  return pull.get();
}

export function pullOf(law: Law, mass: Real, separation: Separation, mayBeClose: boolean): Pull {
  const { cloudOrder } = law;
  if (cloudOrder === undefined) return softenedPull(law, mass, separation, mayBeClose);

  const t = separation.squared.like(1).sub(separation.squared);
  const felt = select(t.gt(0), mass, mass.like(0));
  const [potential, force] = softenedPull(law, felt, separation, mayBeClose);
  const withoutCloud = (k: number, whole: Real) =>
    polynomial(cloudPolynomial(cloudOrder, k), t).fma(felt.neg(), whole);
  return [withoutCloud(0, potential), withoutCloud(1, force), mass.like(1)];
}

/** (2k − 1)!! */
export const DOUBLE_FACTORIALS = [1, 1, 3, 15, 105];

/**
 * Outside a spline's support, gₖ = (2k − 1)!! w²ᵏ⁺¹ sₖ. Here w is the inverse of the softened distance, or 0 beyond the
 * cloud, and sₖ the share that the cloud leaves. That is of order one, whereas w⁷ leaves the range of f32 at 10^±5.
 */
export function sharesOf(
  { cloudOrder }: Law,
  { squared, softened }: Separation,
): { inverseDistance: Real; share: (k: number) => Real } {
  if (cloudOrder === undefined) return { inverseDistance: softened.rsqrt(), share: () => squared.like(1) };

  const t = squared.like(1).sub(squared);
  const inverseDistance = select(t.gt(0), softened.rsqrt(), t.like(0));
  let power = softened.mul(inverseDistance);
  const shares = DOUBLE_FACTORIALS.map((whole, k) => {
    if (k > 0) power = power.mul(softened);
    const coefficients = cloudPolynomial(cloudOrder, k).map((coefficient) => -coefficient / whole);
    return polynomial(coefficients, t).fma(power, 1);
  });
  return { inverseDistance, share: (k) => shares[k] as Real };
}
