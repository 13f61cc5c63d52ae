/**
 * The quasi-minimal residual method, for any regular real A (Freund and Nachtigal), without look-ahead. Its iterates
 * are those of BiCG, smoothed: see `quasi-minimal.ts`.
 */
import { BICG_VECTORS, bicgStepFinder } from './bicg.js';
import type { KrylovMethod } from './krylov.js';
import type { AdjointableOperator } from './operator.js';
import { smoothedStep, SMOOTHING } from './quasi-minimal.js';
import { endIteration, realKrylov } from './recurrences.js';
import type { MethodOptions, Solver } from './solver.js';

const vectors = [...BICG_VECTORS, 'w', 'gap'] as const;

function method(A: AdjointableOperator, M: AdjointableOperator): KrylovMethod<(typeof vectors)[number]> {
  const findBicgStep = bicgStepFinder(A, M);
  return {
    ...SMOOTHING,
    vectors,
    copiesOfB: ['shadow', 'w'],
    zeros: ['p', 'shadowP', 'gap'],
    iterate(_, workspace) {
      const { w, p, Ap } = workspace.vectors;
      findBicgStep(workspace, w);
      smoothedStep(workspace, p, Ap);
      endIteration(workspace);
    },
  };
}

export function qmr(options: MethodOptions<AdjointableOperator>): Solver<AdjointableOperator> {
  return realKrylov('QMR', method, options);
}
