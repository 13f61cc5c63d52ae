/**
 * The steps that BiCG and its descendants share, each over whichever vectors it is given. These methods take real
 * vectors, and their scalars begin with ρ, α and β.
 */
import { krylov, type KrylovMethod } from './krylov.js';
import { type AdjointableOperator, type Operator, requireReal, type Vector } from './operator.js';
import type { MethodOptions, Solver } from './solver.js';
import { isZero, quotient, type Sweep, sweepsOver, type Workspace } from './sweep.js';
import { multipleOfIdentity } from './vectors.js';

export const SCALARS = ['rho', 'alpha', 'beta'] as const;
const sweep = sweepsOver({ vectors: ['u', 'v'], scalars: SCALARS });

/** The sweep as a function of its two vectors. */
export function ofPair(step: Sweep<'u' | 'v'>) {
  return (workspace: Workspace<never>, u: Vector, v: Vector) => step({ ...workspace, vectors: { u, v } });
}

/** ρ′ = uᵀv, β = ρ′/ρ */
export const findTurn = ofPair(
  sweep({
    name: 'findTurn',
    reads: ['u', 'v'],
    flopsPerReal: 2,
    dots: { next: ({ u, v }) => u.dot(v) },
    then: ({ next }, { rho }) => ({
      scalars: { rho: next, beta: quotient(next, rho) },
      breakdowns: { lostShadow: isZero(next) },
    }),
  }),
);

/** u ← v + βu */
export const turn = ofPair(
  sweep({
    name: 'turn',
    reads: ['u', 'v'],
    writes: ['u'],
    flopsPerReal: 2,
    update: ({ u, v }, { beta }) => ({ u: v.plus(beta, u) }),
  }),
);

/** α = ρ / uᵀv */
export const findStep = ofPair(
  sweep({
    name: 'findStep',
    reads: ['u', 'v'],
    flopsPerReal: 2,
    dots: { overlap: ({ u, v }) => u.dot(v) },
    then: ({ overlap }, { rho }) => ({
      scalars: { alpha: quotient(rho, overlap) },
      breakdowns: { noStep: isZero(overlap) },
    }),
  }),
);

/** u ← u + αv */
export const advance = ofPair(
  sweep({
    name: 'advance',
    reads: ['u', 'v'],
    writes: ['u'],
    flopsPerReal: 2,
    update: ({ u, v }, { alpha }) => ({ u: u.plus(alpha, v) }),
  }),
);

/** u ← u − αv */
export const descend = ofPair(
  sweep({
    name: 'descend',
    reads: ['u', 'v'],
    writes: ['u'],
    flopsPerReal: 2,
    update: ({ u, v }, { alpha }) => ({ u: u.minus(alpha, v) }),
  }),
);

export const endIteration = sweepsOver({ vectors: ['r'], scalars: [] })({
  name: 'endIteration',
  reads: ['r'],
  flopsPerReal: 2,
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ residual2 }) => ({ scalars: {}, residual2 }),
});

/** Runs such a method. They are written with a preconditioner, so the identity stands in where there is none. */
export function realKrylov<V extends string, A extends Operator, M extends Operator>(
  name: string,
  methodFor: (operator: A, preconditioner: M | AdjointableOperator) => KrylovMethod<V>,
  options: MethodOptions<M>,
): Solver<A> {
  return (A) => {
    requireReal(A.space, name);
    return krylov(methodFor(A, options.preconditioner ?? multipleOfIdentity(A.space, 1)), options)(A);
  };
}
