/** The factor that brings a matrix's diagonal near 1, so that single precision has room on both sides. */
import { reduction } from '../../compute/reduce.js';
import { diagonalOf } from '../sparse/diagonal.js';
import { readsMatrix, type SparseMatrix } from '../sparse/matrix.js';

const SINGLE = { fractionBits: 23, bias: 127 };
/** The factor must itself be a number in single precision. */
const LARGEST_EXPONENT = 120;

const diagonalExponents = reduction({
  name: 'diagonalExponents',
  terms: 1,
  parameters: { A: readsMatrix() },
  cost: ({ A }) => ({ flops: 1, bytes: 8 + 4 * A.pattern.meanLength + A.values.elementBytes }),
  body: (row, { A }) => [diagonalOf(A, row).abs().bits().shr(SINGLE.fractionBits).toReal('single')],
});

/** A power of four near the reciprocal of the geometric mean of |aᵢᵢ|. Neither it nor its root rounds anything. */
export async function scaleFor(A: SparseMatrix): Promise<number> {
  const { device, rows } = A.pattern;
  const [sum = 0] = await diagonalExponents.total(device, rows, { A });
  const exponent = Math.max(
    -LARGEST_EXPONENT,
    Math.min(sum / Math.max(1, rows) - SINGLE.bias, LARGEST_EXPONENT),
  );
  return 4 ** -Math.round(exponent / 2);
}
