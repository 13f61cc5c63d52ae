/** The diagonal of a square sparse matrix. */
import { atomics, kernel } from '../../compute/kernel.js';
import { type Int, Real, variable, when } from '../../compute/language/index.js';
import { type MatrixView, readsMatrix, type SparseMatrix } from './matrix.js';

/** Inside a kernel. It is zero where the pattern has no such entry. */
export function diagonalOf(A: MatrixView, row: Int): Real {
  const diagonal = variable(Real.of(A.values.precision, 0));
  A.withEntry(row, row, (slot) => diagonal.set(A.values.at(slot)));
  return diagonal.get();
}

const findZeroDiagonal = kernel({
  name: 'findZeroDiagonal',
  parameters: { first: atomics(), A: readsMatrix() },
  cost: ({ A }) => ({ flops: 0, bytes: 8 + 4 * A.pattern.meanLength + A.values.elementBytes }),
  body: (row, { first, A }) => when(diagonalOf(A, row).eq(0), () => first.atomic('min', 0, row)),
});

/** The first row, counted from 0, whose diagonal entry is zero or missing. */
export function firstZeroDiagonal(A: SparseMatrix): Promise<number | undefined> {
  const { device, rows } = A.pattern;
  return device.scope(async () => {
    const first = device.array('u32', 1).write([rows]);
    device.launch(findZeroDiagonal, rows, { first, A });
    const [row] = await first.read();
    return row === rows ? undefined : row;
  });
}
