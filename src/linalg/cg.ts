/**
 * Conjugate gradients, for a Hermitian positive definite A (Hestenes and Stiefel). With ρ = |r|², and β = 0 at first:
 *
 *   p ← r + βp,   α = ρ / p†Ap,   x ← x + αp,   r ← r − αAp,   β = ρ′/ρ.
 *
 * With a preconditioner, z = M⁻¹r takes the place of r in p, and ρ = r†z. Then β = −z†Ap / p†Ap, which is
 * the same for an exact M⁻¹, and bears one that is rounded to single precision (Notay's flexible CG).
 */
import { Complex, type Real } from '../compute/language/index.js';
import { krylov, type KrylovMethod } from './krylov.js';
import type { Operator } from './operator.js';
import type { StorageOptions, Solver } from './solver.js';
import { type Outcome, quotient, sweepsOver } from './sweep.js';

const vectors = ['x', 'r', 'p', 'Ap'] as const;
export const SCALARS = ['rho', 'alpha', 'beta', 'curvature'] as const;
const sweep = sweepsOver({ vectors, scalars: SCALARS });

export const begin = sweep({
  name: 'cgBegin',
  reads: ['r'],
  flopsPerReal: 2,
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ residual2 }) => ({ scalars: { rho: new Complex(residual2) } }),
});

export const turn = sweep({
  name: 'cgTurn',
  reads: ['r', 'p'],
  writes: ['p'],
  flopsPerReal: 2,
  update: ({ r, p }, { beta }) => ({ p: r.plus(beta.re, p) }),
});

const findStep = sweep({
  name: 'cgFindStep',
  reads: ['p', 'Ap'],
  flopsPerReal: 2,
  norms: { curvature: ({ p, Ap }) => p.dot(Ap).re },
  then: ({ curvature }, { rho }) => ({
    scalars: { alpha: quotient(rho, new Complex(curvature)), curvature: new Complex(curvature) },
    breakdowns: { indefiniteMatrix: curvature.le(0) },
  }),
});

export function concludeDescent(
  { residual2 }: { residual2: Real },
  { rho }: { rho: Complex },
): Outcome<'rho' | 'beta'> {
  return { scalars: { rho: new Complex(residual2), beta: new Complex(residual2.div(rho.re)) }, residual2 };
}

const descend = sweep({
  name: 'cgDescend',
  reads: ['x', 'r', 'p', 'Ap'],
  writes: ['x', 'r'],
  flopsPerReal: 6,
  update: ({ x, r, p, Ap }, { alpha }) => ({ x: x.plus(alpha.re, p), r: r.minus(alpha.re, Ap) }),
  norms: { residual2: ({ r }) => r.norm2() },
  then: concludeDescent,
});

const plain: KrylovMethod<(typeof vectors)[number]> = {
  vectors,
  scalars: SCALARS,
  copiesOfB: ['p'],
  scaledOnResuming: ['p'],
  begin,
  iterate(A, workspace) {
    turn(workspace);
    A.apply(workspace.vectors.Ap, workspace.vectors.p);
    findStep(workspace);
    descend(workspace);
  },
};

const withZ = [...vectors, 'z'] as const;

const findTurn = sweepsOver({ vectors: withZ, scalars: SCALARS })({
  name: 'cgFindTurn',
  reads: ['r', 'z', 'Ap'],
  flopsPerReal: 4,
  norms: { rho: ({ r, z }) => r.dot(z).re, overlap: ({ z, Ap }) => z.dot(Ap).re },
  then: ({ rho, overlap }, { curvature }) => ({
    scalars: { rho: new Complex(rho), beta: quotient(new Complex(overlap.neg()), curvature) },
    breakdowns: { indefinitePreconditioner: rho.le(0) },
  }),
});

function preconditioned(M: Operator): KrylovMethod<(typeof withZ)[number]> {
  return {
    vectors: withZ,
    scalars: SCALARS,
    copiesOfB: ['p'],
    // β is linear in z, so it scales the old direction by itself.
    scaledOnResuming: [],
    iterate(A, workspace) {
      const { r, z, p, Ap } = workspace.vectors;
      M.apply(z, r);
      findTurn(workspace);
      turn({ ...workspace, vectors: { ...workspace.vectors, r: z } });
      A.apply(Ap, p);
      findStep(workspace);
      descend(workspace);
    },
  };
}

/** A preconditioner must be Hermitian and positive definite too. */
export function cg(options: StorageOptions): Solver {
  const { preconditioner } = options;
  return preconditioner ? krylov(preconditioned(preconditioner), options) : krylov(plain, options);
}
