/**
 * BiCGStab(2), for any regular real A (Sleijpen and Fokkema, 1993). Unlike BiCGStab, it copes with eigenvalues far from
 * the real axis. With B = AM⁻¹ it keeps rᵢ = Bⁱr and uᵢ = Bⁱu. A cycle takes two steps of BiCG, for j = 0, 1 and i ≤ j:
 *
 *   ρ′ = r̃ᵀrⱼ,   β = −αρ′/ρ,   uᵢ ← rᵢ + βuᵢ,   α = ρ′ / r̃ᵀuⱼ₊₁,   x ← x + αM⁻¹u,   rᵢ ← rᵢ − αuᵢ₊₁,
 *
 * and then finds the γ that leave the least residual:
 *
 *   x ← x + γ₁M⁻¹r + γ₂M⁻¹r₁,   r ← r − γ₁r₁ − γ₂r₂,   u ← u − γ₁u₁ − γ₂u₂,   ρ ← −γ₂ρ.
 *
 * A cycle counts as two iterations, as it costs as much as two of BiCGStab.
 */
import { Complex, type Real } from '../compute/language/index.js';
import type { KrylovMethod } from './krylov.js';
import type { Operator } from './operator.js';
import {
  advance,
  descend,
  endIteration,
  findStep,
  ofPair,
  realKrylov,
  SCALARS,
  turn,
} from './recurrences.js';
import type { MethodOptions, Solver } from './solver.js';
import { isZero, quotient, sweepsOver, type Workspace } from './sweep.js';

/** Mu is M⁻¹u and Mr is M⁻¹r. z is M⁻¹u₁, and later M⁻¹r₁. */
const vectors = ['x', 'r', 'r1', 'r2', 'u', 'u1', 'u2', 'shadow', 'Mu', 'Mr', 'z'] as const;
const scalars = [...SCALARS, 'gamma1', 'gamma2'] as const;
type Name = (typeof vectors)[number];
const sweep = sweepsOver({ vectors, scalars });

const findTurn = ofPair(
  sweepsOver({ vectors: ['u', 'v'], scalars })({
    name: 'bicgstab2FindTurn',
    reads: ['u', 'v'],
    flopsPerReal: 2,
    dots: { next: ({ u, v }) => u.dot(v) },
    then: ({ next }, { rho, alpha }) => ({
      scalars: { rho: next, beta: quotient(next, rho).mul(alpha).neg() },
      breakdowns: { lostShadow: isZero(next) },
    }),
  }),
);

/** The normal equations are solved by taking r₁ out of r₂, as their determinant may leave the range of f32. */
const findSmoothing = sweep({
  name: 'bicgstab2FindSmoothing',
  reads: ['r', 'r1', 'r2'],
  flopsPerReal: 10,
  norms: {
    s01: ({ r, r1 }) => r.dot(r1).re,
    s02: ({ r, r2 }) => r.dot(r2).re,
    s11: ({ r1 }) => r1.norm2(),
    s12: ({ r1, r2 }) => r1.dot(r2).re,
    s22: ({ r2 }) => r2.norm2(),
  },
  then({ s01, s02, s11, s12, s22 }, { rho }) {
    const ratio = (a: Real, b: Real) => quotient(new Complex(a), new Complex(b));
    const share = ratio(s12, s11).re;
    const gamma2 = ratio(s02.sub(share.mul(s01)), s22.sub(share.mul(s12)));
    const gamma1 = ratio(s01, s11).sub(gamma2.scale(share));
    return { scalars: { gamma1, gamma2, rho: rho.mul(gamma2).neg() } };
  },
});

const smoothSolution = sweep({
  name: 'bicgstab2SmoothSolution',
  reads: ['x', 'Mr', 'z', 'u', 'u1', 'u2'],
  writes: ['x', 'u'],
  flopsPerReal: 8,
  update: ({ x, Mr, z, u, u1, u2 }, { gamma1, gamma2 }) => ({
    x: x.plus(gamma1, Mr).plus(gamma2, z),
    u: u.minus(gamma1, u1).minus(gamma2, u2),
  }),
});

const smoothResidual = sweep({
  name: 'bicgstab2SmoothResidual',
  reads: ['r', 'r1', 'r2'],
  writes: ['r'],
  flopsPerReal: 6,
  update: ({ r, r1, r2 }, { gamma1, gamma2 }) => ({ r: r.minus(gamma1, r1).minus(gamma2, r2) }),
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ residual2 }, { gamma2 }) => ({
    scalars: {},
    residual2,
    breakdowns: { noDescent: isZero(gamma2) },
  }),
});

function firstIteration(A: Operator, M: Operator, workspace: Workspace<Name>): void {
  const { x, r, u, u1, shadow, Mu } = workspace.vectors;
  findTurn(workspace, shadow, r);
  turn(workspace, u, r);
  M.apply(Mu, u);
  A.apply(u1, Mu);
  findStep(workspace, shadow, u1);
  advance(workspace, x, Mu);
  descend(workspace, r, u1);
  endIteration(workspace);
}

function secondIteration(A: Operator, M: Operator, workspace: Workspace<Name>): void {
  const { x, r, r1, r2, u, u1, u2, shadow, Mu, Mr, z } = workspace.vectors;
  M.apply(Mr, r);
  A.apply(r1, Mr);
  findTurn(workspace, shadow, r1);
  turn(workspace, u, r);
  turn(workspace, Mu, Mr);
  turn(workspace, u1, r1);

  M.apply(z, u1);
  A.apply(u2, z);
  findStep(workspace, shadow, u2);
  advance(workspace, x, Mu);
  descend(workspace, r, u1);
  descend(workspace, Mr, z);
  descend(workspace, r1, u2);

  M.apply(z, r1);
  A.apply(r2, z);
  findSmoothing(workspace);
  smoothSolution(workspace);
  smoothResidual(workspace);
}

function method(A: Operator, M: Operator): KrylovMethod<Name> {
  return {
    vectors,
    scalars,
    copiesOfB: ['shadow'],
    zeros: ['u'],
    period: 2,
    iterate: (_, workspace, phase) => (phase === 0 ? firstIteration : secondIteration)(A, M, workspace),
  };
}

export function bicgstab2(options: MethodOptions): Solver {
  return realKrylov('BiCGStab(2)', method, options);
}
