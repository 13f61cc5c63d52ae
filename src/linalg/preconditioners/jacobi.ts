/** Jacobi's preconditioner, M = diag(A). */
import { atomics, constant, kernel, reads, reals, writes } from '../../compute/kernel.js';
import { when } from '../../compute/language/index.js';
import type { AdjointableOperator, Operator } from '../operator.js';
import type { SparseMatrix } from '../sparse/matrix.js';
import { readsPattern } from '../sparse/pattern.js';
import { forgetFaults, readFaults, ZeroPivotError } from './pivots.js';

const invertDiagonal = kernel({
  name: 'invertDiagonal',
  parameters: {
    inverse: writes(reals()),
    faults: atomics(),
    pattern: readsPattern(),
    values: reads(reals()),
  },
  cost: ({ values }) => ({ flops: 1, bytes: 12 + 2 * values.elementBytes }),
  body(row, { inverse, faults, pattern, values }) {
    const slot = pattern.find(row, row);
    inverse.set(row, 0);
    when(slot.lt(pattern.span(row).end), () => {
      const value = values.at(slot);
      when(pattern.column(slot).eq(row).and(value.ne(0)), () => inverse.set(row, value.like(1).div(value)));
    });
    when(inverse.at(row).eq(0), () => faults.atomic('min', 0, row));
  },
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

/** M⁻¹, or a ZeroPivotError. */
export async function jacobi({
  space,
  pattern,
  values,
  components,
}: SparseMatrix): Promise<AdjointableOperator> {
  const { device } = space;
  const inverse = device.array(values.type, pattern.rows);
  const faults = device.array('u32', 1);
  forgetFaults(faults);
  device.launch(invertDiagonal, pattern.rows, { inverse, faults, pattern, values });
  const [zero] = await readFaults(faults);
  if (zero !== undefined) throw new ZeroPivotError('Jacobi', zero, 'try the preconditioner ilu1, or none');

  const adjoint: Operator = {
    space,
    apply: (result, source) =>
      device.launch(scaleRows, space.length, { result, inverse, source, components }),
  };
  return { ...adjoint, adjoint };
}
