/**
 * Transpose-free QMR, for any regular real A (Freund, 1993). It smooths the two half steps of CGS, whose residual
 * is w: see `quasi-minimal.ts`. With B = AM⁻¹, the shadow residual r̃ = b, ρ = r̃ᵀw, and β = 0 at first:
 *
 *   y ← w + βy′,   v ← By + β(By′ + βv),   α = ρ / r̃ᵀv,   y′ = y − αv,   w ← w − αBy − αBy′,   β = ρ′/ρ.
 *
 * y′ takes the place of y, so below they have one name.
 */
import type { KrylovMethod } from './krylov.js';
import type { Operator } from './operator.js';
import { smoothedStep, SMOOTHING } from './quasi-minimal.js';
import { descend, endIteration, findStep, findTurn, realKrylov, turn } from './recurrences.js';
import type { MethodOptions, Solver } from './solver.js';

/** My is M⁻¹y. */
const vectors = ['x', 'r', 'w', 'gap', 'shadow', 'y', 'My', 'By', 'v'] as const;

function method(A: Operator, M: Operator): KrylovMethod<(typeof vectors)[number]> {
  return {
    ...SMOOTHING,
    vectors,
    copiesOfB: ['shadow', 'w'],
    zeros: ['y', 'By', 'v', 'gap'],
    iterate(_, workspace) {
      const { w, shadow, y, My, By, v } = workspace.vectors;
      findTurn(workspace, shadow, w);
      turn(workspace, y, w);
      turn(workspace, v, By);
      M.apply(My, y);
      A.apply(By, My);
      turn(workspace, v, By);
      findStep(workspace, shadow, v);
      smoothedStep(workspace, My, By);

      descend(workspace, y, v);
      M.apply(My, y);
      A.apply(By, My);
      smoothedStep(workspace, My, By);
      endIteration(workspace);
    },
  };
}

export function tfqmr(options: MethodOptions): Solver {
  return realKrylov('TFQMR', method, options);
}
