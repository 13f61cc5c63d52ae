/**
 * Algebraic upwinding (Kuzmin and Turek): the least symmetric diffusion that leaves no positive coupling,
 *
 *   ãᵢⱼ = aᵢⱼ − dᵢⱼ,   ãᵢᵢ = aᵢᵢ + Σⱼ dᵢⱼ,   dᵢⱼ = max(0, aᵢⱼ, aⱼᵢ).
 *
 * A smoothed prolongator turns upwinded convection into central convection on the next level, where no smoother
 * converges. This turns it back, and keeps the sums of all rows and columns.
 */
import { kernel, reals, writes } from '../../compute/kernel.js';
import { Real, variable, when } from '../../compute/language/index.js';
import type { Vector } from '../operator.js';
import { readsMatrix, type SparseMatrix } from '../sparse/matrix.js';

export const upwindDiffusion = (value: Real, mirrored: Real): Real => value.max(mirrored).max(0);

const upwindRows = kernel({
  name: 'upwindRows',
  parameters: { result: writes(reals()), A: readsMatrix() },
  cost: ({ A: { pattern, values } }) => ({
    flops: 4 * pattern.meanLength,
    bytes: pattern.meanLength * (4 + 2 * values.elementBytes),
  }),
  body(row, { result, A }) {
    const zero = Real.of(A.values.precision, 0);
    const total = variable(zero);
    A.forEachEntry(row, (slot, column) =>
      when(column.ne(row), () => {
        const mirrored = variable(zero);
        A.withEntry(column, row, (other) => mirrored.set(A.values.at(other)));
        const added = upwindDiffusion(A.values.at(slot), mirrored.get());
        result.set(slot, A.values.at(slot).sub(added));
        total.update((sum) => sum.add(added));
      }),
    );
    A.withEntry(row, row, (slot) => result.set(slot, A.values.at(slot).add(total.get())));
  },
});

/** Sets the values of Ã, on the pattern of A. */
export function upwind(result: Vector, A: SparseMatrix): void {
  result.device.launch(upwindRows, A.pattern.rows, { result, A });
}
