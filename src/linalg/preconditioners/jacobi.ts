/** Jacobi's preconditioner, M = diag(A). */
import { constant, kernel, reads, reals, writes } from '../../compute/kernel.js';
import { Real } from '../../compute/language/index.js';
import type { AdjointableOperator, Operator } from '../operator.js';
import { diagonalOf, firstZeroDiagonal } from '../sparse/diagonal.js';
import { readsMatrix, type SparseMatrix } from '../sparse/matrix.js';
import { ZeroPivotError } from './errors.js';

const invertDiagonal = kernel({
  name: 'invertDiagonal',
  parameters: { inverse: writes(reals()), A: readsMatrix() },
  cost: ({ inverse }) => ({ flops: 1, bytes: 12 + 2 * inverse.elementBytes }),
  body: (row, { inverse, A }) => inverse.set(row, Real.of(inverse.precision, 1).div(diagonalOf(A, row))),
});

const scaleRows = kernel({
  name: 'jacobi',
  parameters: {
    result: writes(reals()),
    inverse: reads(reals()),
    source: reads(reals()),
    components: constant<number>(),
  },
  cost: ({ result, inverse }) => ({ flops: 1, bytes: 2 * result.elementBytes + inverse.elementBytes }),
  body(item, { result, inverse, source, components }) {
    result.set(item, source.at(item).mul(inverse.at(item.div(components)).to(result.precision)));
  },
});

/** For a method that divides by the diagonal. */
export async function checkDiagonal(A: SparseMatrix, method: string): Promise<void> {
  const row = await firstZeroDiagonal(A);
  if (row !== undefined) throw new ZeroPivotError(method, row, 'try the preconditioner ilu1, or none');
}

/** M⁻¹, or a ZeroPivotError. */
export async function jacobi(A: SparseMatrix): Promise<AdjointableOperator> {
  const { space, components } = A;
  const { device } = space;
  await checkDiagonal(A, 'Jacobi');
  const inverse = device.array(A.values.type, A.pattern.rows);
  device.launch(invertDiagonal, inverse.length, { inverse, A });

  const adjoint: Operator = {
    space,
    apply: (result, source) =>
      device.launch(scaleRows, space.length, { result, inverse, source, components }),
  };
  return { ...adjoint, adjoint };
}
