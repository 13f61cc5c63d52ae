/**
 * Conjugate gradients, for a Hermitian positive definite A (Hestenes and Stiefel). With ρ = |r|², and β = 0 at first:
 *
 *   p ← r + βp,   α = ρ / p†Ap,   x ← x + αp,   r ← r − αAp,   β = ρ′/ρ.
 */
import { Complex } from '../compute/language/index.js';
import type { Precision } from '../compute/program.js';
import { krylov } from './krylov.js';
import type { Solver } from './solver.js';
import { quotient, sweepsOver } from './sweep.js';

const names = { vectors: ['x', 'r', 'p', 'Ap'], scalars: ['rho', 'alpha', 'beta'] } as const;
const sweep = sweepsOver(names);

const begin = sweep({
  name: 'cgBegin',
  reads: ['r'],
  flopsPerReal: 2,
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ residual2 }) => ({ scalars: { rho: new Complex(residual2) } }),
});

const turn = sweep({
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
    scalars: { alpha: quotient(rho, new Complex(curvature)) },
    brokeDown: curvature.le(0),
  }),
});

const descend = sweep({
  name: 'cgDescend',
  reads: ['x', 'r', 'p', 'Ap'],
  writes: ['x', 'r'],
  flopsPerReal: 6,
  update: ({ x, r, p, Ap }, { alpha }) => ({ x: x.plus(alpha.re, p), r: r.minus(alpha.re, Ap) }),
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ residual2 }, { rho }) => ({
    scalars: { rho: new Complex(residual2), beta: new Complex(residual2.div(rho.re)) },
    residual2,
  }),
});

export function cg({ precision }: { precision: Precision }): Solver {
  return krylov(
    {
      ...names,
      begin,
      iterate(A, workspace) {
        turn(workspace);
        A.apply(workspace.vectors.Ap, workspace.vectors.p);
        findStep(workspace);
        descend(workspace);
      },
    },
    precision,
  );
}
