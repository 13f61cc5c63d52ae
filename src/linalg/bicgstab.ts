/**
 * BiCGStab, for any regular A (van der Vorst). With the shadow residual r̂ = b and ρ = r̂†r:
 *
 *   α = ρ / r̂†Ap,   s = r − αAp,   ω = (As)†s / |As|²,   x ← x + αp + ωs,   r ← s − ωAs,
 *   β = (ρ′/ρ)(α/ω),   p ← r + β(p − ωAp).
 *
 * s takes the place of r, so below they have one name. ρ′ = r̂†s − ω r̂†As is summed together with ω, which lets
 * one sweep update x, r and p.
 */
import { Complex } from '../compute/language/index.js';
import type { Precision } from '../compute/program.js';
import { krylov } from './krylov.js';
import type { Solver } from './solver.js';
import { isZero, quotient, sweepsOver } from './sweep.js';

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
    brokeDown: isZero(overlap),
  }),
});

const halfStep = sweep({
  name: 'bicgstabHalfStep',
  reads: ['r', 'Ap'],
  writes: ['r'],
  flopsPerReal: 4,
  update: ({ r, Ap }, { alpha }) => ({ r: r.minus(alpha, Ap) }),
});

const findSmoothing = sweep({
  name: 'bicgstabFindSmoothing',
  reads: ['shadow', 'r', 'Ar'],
  flopsPerReal: 14,
  dots: {
    overlap: ({ r, Ar }) => Ar.dot(r),
    shadowR: ({ shadow, r }) => shadow.dot(r),
    shadowAr: ({ shadow, Ar }) => shadow.dot(Ar),
  },
  norms: { length2: ({ Ar }) => Ar.norm2() },
  then({ overlap, length2, shadowR, shadowAr }, { rho, alpha }) {
    const omega = quotient(overlap, new Complex(length2));
    const nextRho = shadowR.sub(omega.mul(shadowAr));
    return { scalars: { omega, rho: nextRho, beta: quotient(nextRho, rho).mul(quotient(alpha, omega)) } };
  },
});

const descend = sweep({
  name: 'bicgstabDescend',
  reads: ['x', 'r', 'p', 'Ap', 'Ar'],
  writes: ['x', 'r', 'p'],
  flopsPerReal: 22,
  update({ x, r, p, Ap, Ar }, { alpha, omega, beta }) {
    const residual = r.minus(omega, Ar);
    return { x: x.plus(alpha, p).plus(omega, r), r: residual, p: residual.plus(beta, p.minus(omega, Ap)) };
  },
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ residual2 }, { rho, omega }) => ({
    scalars: {},
    residual2,
    brokeDown: isZero(rho).or(isZero(omega)),
  }),
});

export function bicgstab({ precision }: { precision: Precision }): Solver {
  return krylov(
    {
      ...names,
      copiesOfB: ['shadow'],
      begin,
      iterate(A, workspace) {
        const { r, p, Ap, Ar } = workspace.vectors;
        A.apply(Ap, p);
        findStep(workspace);
        halfStep(workspace);
        A.apply(Ar, r);
        findSmoothing(workspace);
        descend(workspace);
      },
    },
    precision,
  );
}
