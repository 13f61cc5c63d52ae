/**
 * Biconjugate gradients, for any regular real A (Fletcher). A shadow system with Aᵀ runs beside the true one, from
 * r̃ = b. With ρ = r̃ᵀM⁻¹r, and β = 0 at first:
 *
 *   p ← M⁻¹r + βp,   p̃ ← M⁻ᵀr̃ + βp̃,   α = ρ / p̃ᵀAp,   x ← x + αp,   r ← r − αAp,   r̃ ← r̃ − αAᵀp̃,   β = ρ′/ρ.
 */
import type { KrylovMethod } from './krylov.js';
import type { AdjointableOperator, Vector } from './operator.js';
import {
  advance,
  descend,
  endIteration,
  findStep,
  findTurn,
  realKrylov,
  SCALARS,
  turn,
} from './recurrences.js';
import type { MethodOptions, Solver } from './solver.js';
import type { Workspace } from './sweep.js';

export const BICG_VECTORS = ['x', 'r', 'shadow', 'p', 'shadowP', 'Ap', 'z'] as const;
type Name = (typeof BICG_VECTORS)[number];

/** Gives all of an iteration but the updates of x and of its residual r. That leaves α, p and Ap. */
export function bicgStepFinder(A: AdjointableOperator, M: AdjointableOperator) {
  const adjoint = { A: A.adjoint, M: M.adjoint };
  return (workspace: Workspace<Name>, r: Vector): void => {
    const { shadow, p, shadowP, Ap, z } = workspace.vectors;
    M.apply(z, r);
    findTurn(workspace, shadow, z);
    turn(workspace, p, z);
    adjoint.M.apply(z, shadow);
    turn(workspace, shadowP, z);

    A.apply(Ap, p);
    findStep(workspace, shadowP, Ap);
    adjoint.A.apply(z, shadowP);
    descend(workspace, shadow, z);
  };
}

function method(A: AdjointableOperator, M: AdjointableOperator): KrylovMethod<Name> {
  const findBicgStep = bicgStepFinder(A, M);
  return {
    vectors: BICG_VECTORS,
    scalars: SCALARS,
    copiesOfB: ['shadow'],
    zeros: ['p', 'shadowP'],
    iterate(_, workspace) {
      const { x, r, p, Ap } = workspace.vectors;
      findBicgStep(workspace, r);
      advance(workspace, x, p);
      descend(workspace, r, Ap);
      endIteration(workspace);
    },
  };
}

export function bicg(options: MethodOptions<AdjointableOperator>): Solver<AdjointableOperator> {
  return realKrylov('BiCG', method, options);
}
