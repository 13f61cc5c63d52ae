/**
 * BiCGStab, for any regular A (van der Vorst). With the shadow residual r̂ = b and ρ = r̂†r:
 *
 *   α = ρ / r̂†Ap,   s = r − αAp,   ω = (As)†s / |As|²,   x ← x + αp + ωs,   r ← s − ωAs,
 *   β = (ρ′/ρ)(α/ω),   p ← r + β(p − ωAp).
 *
 * s takes the place of r, so below they have one name.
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
  reads: ['r', 'Ar'],
  flopsPerReal: 6,
  dots: { overlap: ({ r, Ar }) => Ar.dot(r) },
  norms: { length2: ({ Ar }) => Ar.norm2() },
  then: ({ overlap, length2 }) => ({ scalars: { omega: quotient(overlap, new Complex(length2)) } }),
});

const descend = sweep({
  name: 'bicgstabDescend',
  reads: ['x', 'r', 'shadow', 'p', 'Ar'],
  writes: ['x', 'r'],
  flopsPerReal: 18,
  update: ({ x, r, p, Ar }, { alpha, omega }) => ({
    x: x.plus(alpha, p).plus(omega, r),
    r: r.minus(omega, Ar),
  }),
  dots: { nextRho: ({ shadow, r }) => shadow.dot(r) },
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ nextRho, residual2 }, { rho, alpha, omega }) => ({
    scalars: { rho: nextRho, beta: quotient(nextRho, rho).mul(quotient(alpha, omega)) },
    residual2,
    brokeDown: isZero(nextRho).or(isZero(omega)),
  }),
});

const turn = sweep({
  name: 'bicgstabTurn',
  reads: ['r', 'p', 'Ap'],
  writes: ['p'],
  flopsPerReal: 8,
  update: ({ r, p, Ap }, { beta, omega }) => ({ p: r.plus(beta, p.minus(omega, Ap)) }),
});

export function bicgstab({ precision }: { precision: Precision }): Solver {
  return krylov(
    {
      ...names,
      start: { vectors: ['r', 'shadow', 'p'], scalar: 'rho' },
      iterate(A, workspace) {
        const { r, p, Ap, Ar } = workspace.vectors;
        A.apply(Ap, p);
        findStep(workspace);
        halfStep(workspace);
        A.apply(Ar, r);
        findSmoothing(workspace);
        descend(workspace);
        turn(workspace);
      },
    },
    precision,
  );
}
