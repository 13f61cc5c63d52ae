/**
 * Conjugate gradients on AA†y = b, for any regular A, keeping x = A†y in place of y (Craig). With ρ = |r|², and β = 0 at first:
 *
 *   p ← r + βp,   q = A†p,   α = ρ / |q|²,   x ← x + αq,   r ← r − αAq,   β = ρ′/ρ.
 *
 * As x and r move by the same q, rounding parts r from the true residual in proportion to the condition of A. Through y
 * that would be its square, which 16 bits cannot bear.
 */
import { Complex } from '../compute/language/index.js';
import { begin, concludeDescent, SCALARS, turn } from './cg.js';
import { krylov } from './krylov.js';
import type { AdjointableOperator } from './operator.js';
import type { Solver, StorageOptions } from './solver.js';
import { quotient, sweepsOver } from './sweep.js';

const names = { vectors: ['x', 'r', 'p', 'q', 'Ap'], scalars: SCALARS } as const;
const sweep = sweepsOver(names);

const findStep = sweep({
  name: 'craigFindStep',
  reads: ['q'],
  flopsPerReal: 2,
  norms: { curvature: ({ q }) => q.norm2() },
  then: ({ curvature }, { rho }) => ({
    scalars: { alpha: quotient(rho, new Complex(curvature)) },
    breakdowns: { singular: curvature.eq(0) },
  }),
});

/** Ap is AA†p. */
const descend = sweep({
  name: 'craigDescend',
  reads: ['x', 'r', 'q', 'Ap'],
  writes: ['x', 'r'],
  flopsPerReal: 6,
  update: ({ x, r, q, Ap }, { alpha }) => ({ x: x.plus(alpha.re, q), r: r.minus(alpha.re, Ap) }),
  norms: { residual2: ({ r }) => r.norm2() },
  then: concludeDescent,
});

export function craig({ precision }: Pick<StorageOptions, 'precision'>): Solver<AdjointableOperator> {
  return (A) =>
    krylov(
      {
        ...names,
        copiesOfB: ['p'],
        scaledOnResuming: ['p'],
        begin,
        iterate(_, workspace) {
          const { p, q, Ap } = workspace.vectors;
          turn(workspace);
          A.adjoint.apply(q, p);
          findStep(workspace);
          A.apply(Ap, q);
          descend(workspace);
        },
      },
      { precision },
    )(A);
}
