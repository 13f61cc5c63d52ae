/**
 * BiCGStab, for any regular A (van der Vorst). With the shadow residual r̂ = b and ρ = r̂†r:
 *
 *   α = ρ / r̂†Ap,   s = r − αAp,   ω = (As)†s / |As|²,   x ← x + αp + ωs,   r ← s − ωAs,
 *   β = (ρ′/ρ)(α/ω),   p ← r + β(p − ωAp).
 *
 * s takes the place of r, so below they have one name. ρ′ = r̂†s − ω r̂†As is summed together with ω, which lets
 * one sweep update x, r and p.
 *
 * With a preconditioner, A acts on M⁻¹p and M⁻¹s, and it is these that are added to x.
 */
import { Complex, type Real, select } from '../compute/language/index.js';
import { krylov, type KrylovMethod } from './krylov.js';
import type { Operator } from './operator.js';
import type { Packet } from './packet.js';
import type { StorageOptions, Solver } from './solver.js';
import { isZero, type Outcome, quotient, sweepsOver } from './sweep.js';

const names = {
  vectors: ['x', 'r', 'shadow', 'p', 'Ap', 'Ar'],
  scalars: ['rho', 'alpha', 'omega', 'beta'],
} as const;
const sweep = sweepsOver(names);

const begin = sweep({
  name: 'bicgstabBegin',
  reads: ['shadow', 'r'],
  flopsPerReal: 4,
  dots: { rho: ({ shadow, r }) => shadow.dot(r) },
  then: ({ rho }) => ({ scalars: { rho } }),
});

const findStep = sweep({
  name: 'bicgstabFindStep',
  reads: ['shadow', 'Ap'],
  flopsPerReal: 4,
  dots: { overlap: ({ shadow, Ap }) => shadow.dot(Ap) },
  then: ({ overlap }, { rho }) => ({
    scalars: { alpha: quotient(rho, overlap) },
    breakdowns: { noStep: isZero(overlap) },
  }),
});

const halfStep = sweep({
  name: 'bicgstabHalfStep',
  reads: ['r', 'Ap'],
  writes: ['r'],
  flopsPerReal: 4,
  update: ({ r, Ap }, { alpha }) => ({ r: r.minus(alpha, Ap) }),
});

const LEAST_COSINE = 0.7;

/**
 * The ω that minimises |s − ωAs|, made longer where the cosine between s and As is small (Sleijpen and van der Vorst).
 * Short steps shrink ρ until rounding is all that is left of it, which stalls light quarks in less than double precision.
 */
export function lengthenedSmoothing(overlap: Complex, s2: Real, As2: Real): Complex {
  const size = overlap.norm2().sqrt();
  const phase = select(size.eq(0), Complex.of('double', 1), overlap.div(new Complex(size)));
  return quotient(phase.scale(size.max(s2.mul(As2).sqrt().mul(LEAST_COSINE))), new Complex(As2));
}

type Smoothed = Record<'shadow' | 'r' | 'Ar', Packet>;

const smoothingSums = {
  reads: ['shadow', 'r', 'Ar'],
  dots: {
    overlap: ({ r, Ar }: Smoothed) => Ar.dot(r),
    shadowR: ({ shadow, r }: Smoothed) => shadow.dot(r),
    shadowAr: ({ shadow, Ar }: Smoothed) => shadow.dot(Ar),
  },
} as const;

function smoothingBy(
  omega: Complex,
  { shadowR, shadowAr }: Record<'shadowR' | 'shadowAr', Complex>,
  { rho, alpha }: Record<'rho' | 'alpha', Complex>,
): Outcome<'omega' | 'rho' | 'beta'> {
  const nextRho = shadowR.sub(omega.mul(shadowAr));
  return { scalars: { omega, rho: nextRho, beta: quotient(nextRho, rho).mul(quotient(alpha, omega)) } };
}

const findSmoothing = sweep({
  ...smoothingSums,
  name: 'bicgstabFindSmoothing',
  flopsPerReal: 14,
  norms: { As2: ({ Ar }) => Ar.norm2() },
  then: (sums, scalars) => smoothingBy(quotient(sums.overlap, new Complex(sums.As2)), sums, scalars),
});

const findLengthenedSmoothing = sweep({
  ...smoothingSums,
  name: 'bicgstabFindLengthenedSmoothing',
  flopsPerReal: 16,
  norms: { s2: ({ r }) => r.norm2(), As2: ({ Ar }) => Ar.norm2() },
  then: (sums, scalars) => smoothingBy(lengthenedSmoothing(sums.overlap, sums.s2, sums.As2), sums, scalars),
});

function turned(
  { r, p, Ap, Ar }: Record<'r' | 'p' | 'Ap' | 'Ar', Packet>,
  { omega, beta }: Record<'omega' | 'beta', Complex>,
) {
  const residual = r.minus(omega, Ar);
  return { r: residual, p: residual.plus(beta, p.minus(omega, Ap)) };
}

function conclude(
  { residual2 }: { residual2: Real },
  { rho, omega }: Record<'rho' | 'omega', Complex>,
): Outcome<never> {
  return { scalars: {}, residual2, breakdowns: { lostShadow: isZero(rho), noDescent: isZero(omega) } };
}

const descend = sweep({
  name: 'bicgstabDescend',
  reads: ['x', 'r', 'p', 'Ap', 'Ar'],
  writes: ['x', 'r', 'p'],
  flopsPerReal: 22,
  update: (vectors, scalars) => ({
    ...turned(vectors, scalars),
    x: vectors.x.plus(scalars.alpha, vectors.p).plus(scalars.omega, vectors.r),
  }),
  norms: { residual2: ({ r }) => r.norm2() },
  then: conclude,
});

function plain(smooth = findSmoothing): KrylovMethod<(typeof names.vectors)[number]> {
  return {
    ...names,
    copiesOfB: ['p', 'shadow'],
    scaledOnResuming: ['p'],
    begin,
    iterate(A, workspace) {
      const { r, p, Ap, Ar } = workspace.vectors;
      A.apply(Ap, p);
      findStep(workspace);
      halfStep(workspace);
      A.apply(Ar, r);
      smooth(workspace);
      descend(workspace);
    },
  };
}

/** Mp is M⁻¹p, and Mr is M⁻¹s. */
const moreNames = { ...names, vectors: [...names.vectors, 'Mp', 'Mr'] } as const;

const advance = sweepsOver(moreNames)({
  name: 'bicgstabAdvance',
  reads: ['x', 'Mp', 'Mr'],
  writes: ['x'],
  flopsPerReal: 8,
  update: ({ x, Mp, Mr }, { alpha, omega }) => ({ x: x.plus(alpha, Mp).plus(omega, Mr) }),
});

const turn = sweep({
  name: 'bicgstabTurn',
  reads: ['r', 'p', 'Ap', 'Ar'],
  writes: ['r', 'p'],
  flopsPerReal: 14,
  update: turned,
  norms: { residual2: ({ r }) => r.norm2() },
  then: conclude,
});

function preconditioned(M: Operator): KrylovMethod<(typeof moreNames.vectors)[number]> {
  return {
    ...plain(),
    ...moreNames,
    iterate(A, workspace) {
      const { r, p, Ap, Ar, Mp, Mr } = workspace.vectors;
      M.apply(Mp, p);
      A.apply(Ap, Mp);
      findStep(workspace);
      halfStep(workspace);
      M.apply(Mr, r);
      A.apply(Ar, Mr);
      findSmoothing(workspace);
      advance(workspace);
      turn(workspace);
    },
  };
}

export function bicgstab(options: StorageOptions): Solver {
  const { preconditioner } = options;
  return preconditioner ? krylov(preconditioned(preconditioner), options) : krylov(plain(), options);
}

/** With `lengthenedSmoothing`. It takes about as many iterations, and goes on where rounding stalls the usual form. */
export function steadyBicgstab({ precision }: Pick<StorageOptions, 'precision'>): Solver {
  return krylov(plain(findLengthenedSmoothing), { precision });
}
