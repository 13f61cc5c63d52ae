/**
 * A few heavy rows, such as boundary values held by a penalty of 1e30, can make up all of ‖b‖. Then ‖r‖/‖b‖ meets any
 * tolerance while the other equations are not solved at all. So a solution is also judged by ‖D⁻¹r‖/‖D⁻¹b‖, where D
 * holds the sizes of the rows, and is refined while that is far above the tolerance.
 */
import { norm, plus, rowSums } from '../host/matrices.js';
import type { HostMatrix } from '../sparse/host-matrix.js';
import { extended, type HostSolve } from './refinement.js';
import { residualOf, roundingOfProduct } from './system.js';
import type { Task } from './task.js';

/** How far the weighted residual may exceed the tolerance. Rows that differ by less than this never cause a round. */
const LENIENCY = 1e3;
const ROUNDS = 4;

/** Without its entries that are only rounding: in a heavy row those would still drown all the rest. */
function significantResidual(A: HostMatrix, x: Float64Array, b: Float64Array): Float64Array {
  const rounding = roundingOfProduct(A, x);
  return residualOf(A, x, b).map((value, row) => (Math.abs(value) > (rounding[row] as number) ? value : 0));
}

function warning(weighted: number): string {
  return (
    'the tolerance is met only as some rows are far larger than others: with rows of equal size the residual is ' +
    `${weighted.toExponential(2)}, so the solution may be poor. Scale the rows, or raise maxIterations`
  );
}

export function withLightRows(A: HostMatrix, solve: HostSolve, log: Task['log']): HostSolve {
  const sizes = rowSums(A, Math.abs);
  const range = sizes.reduce((a, b) => Math.max(a, b)) / sizes.reduce((a, b) => Math.min(a, b));
  if (range <= LENIENCY) return solve;
  const weightedNorm = (v: Float64Array) => norm(v.map((value, row) => value / (sizes[row] as number)));

  return async (b, goal) => {
    let state = await solve(b, goal);
    if (state.stop !== 'converged' || state.iterations === 0) return state;
    let r = significantResidual(A, state.x, b);
    const weighted = () => weightedNorm(r) / weightedNorm(b);
    const isPoor = () => weighted() > LENIENCY * goal.tolerance;

    for (let round = 0; round < ROUNDS && isPoor() && state.iterations < goal.maxIterations; round++) {
      const correction = await solve(r, {
        tolerance: goal.tolerance / weighted(),
        maxIterations: goal.maxIterations - state.iterations,
      });
      const x = plus(state.x, 1, correction.x);
      const residual = norm(residualOf(A, x, b)) / norm(b);
      if (!(residual <= goal.tolerance)) break;
      state = { ...state, ...extended(state, correction, norm(r) / norm(b), residual), x };
      r = significantResidual(A, x, b);
    }
    if (isPoor()) log('warning', warning(weighted()));
    return state;
  };
}
