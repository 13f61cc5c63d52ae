/**
 * Strength of connection, and the filtered Jacobi step that smooths the prolongator (Vaněk, Mandel and Brezina).
 * With every row signed so that aᵢᵢ > 0, i depends strongly on j where
 *
 *   −aᵢⱼ ≥ θ maxₖ (−aᵢₖ).
 *
 * The filtered matrix F keeps those entries and adds the others to its diagonal, so it has the row sums of A.
 * The step is J = I − ωL⁻¹F with Lᵢᵢ = Σⱼ |fᵢⱼ|, which bounds the spectrum of L⁻¹F by 1.
 *
 * A row that the smoother solves alone, such as a Dirichlet row, is left out: it depends on none, and none on it.
 * So is a row that is far longer than the rest, which would fill the coarse levels.
 */
import { integer, integers, kernel, reads, real, reals, writes } from '../../compute/kernel.js';
import {
  type ArrayView,
  type Int,
  Real,
  select,
  uint,
  variable,
  when,
} from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { diagonalOf } from '../sparse/diagonal.js';
import { fillsMatrix, type MatrixView, readsMatrix, SparseMatrix } from '../sparse/matrix.js';
import { Pattern } from '../sparse/pattern.js';

/** A row is left out if the rest of it is at most this fraction of its diagonal. */
const DOMINANCE = 0.2;
/** Or if it is this many times as long as the average. */
const HUB_LENGTH = 30;
/** Above the classical 4/3, as the bound on the spectrum is seldom reached. */
const OMEGA = 1.5;

const cost = ({ A }: { A: SparseMatrix }) => ({
  flops: 3 * A.pattern.meanLength,
  bytes: 20 + A.pattern.meanLength * (4 + A.values.elementBytes),
});

/** θ maxₖ (−aᵢₖ) with the sign of the diagonal, or zero for a row that is left out. */
const findCutoffs = kernel({
  name: 'findCutoffs',
  parameters: { cutoffs: writes(reals()), A: readsMatrix(), threshold: real(), longest: integer() },
  cost,
  body(row, { cutoffs, A, threshold, longest }) {
    const diagonal = diagonalOf(A, row);
    const zero = diagonal.like(0);
    const signed = (value: Real) => select(diagonal.lt(0), value.neg(), value);
    const [strongest, rest] = [variable(zero), variable(zero)];
    A.forEachEntry(row, (slot, column) => {
      const value = select(column.eq(row), zero, A.values.at(slot));
      strongest.update((most) => most.max(signed(value).neg()));
      rest.update((sum) => sum.add(value.abs()));
    });
    const cutoff = signed(strongest.get()).mul(threshold.to(zero.precision));
    const isDominant = rest.get().le(diagonal.abs().mul(DOMINANCE));
    cutoffs.set(row, select(isDominant.or(A.length(row).gt(longest)), zero, cutoff));
  },
});

/** Visits the entries of a row that J keeps, and those that go to its diagonal. Values are signed as above. */
function classify(
  { A, cutoffs }: { A: MatrixView; cutoffs: ArrayView<Real> },
  row: Int,
  visit: { kept: (column: Int, value: Real) => void; lumped?: (value: Real) => void },
): void {
  const cutoff = cutoffs.at(row);
  when(cutoff.ne(0), () =>
    A.forEachEntry(row, (slot, column) => {
      const value = select(cutoff.lt(0), A.values.at(slot).neg(), A.values.at(slot));
      when(cutoffs.at(column).ne(0), () =>
        when(
          column.eq(row).or(value.neg().ge(cutoff.abs())),
          () => visit.kept(column, value),
          () => visit.lumped?.(value),
        ),
      );
    }),
  );
}

const countStrong = kernel({
  name: 'countStrong',
  parameters: { lengths: writes(integers()), A: readsMatrix(), cutoffs: reads(reals()) },
  cost,
  body(row, views) {
    const count = variable(uint(0));
    classify(views, row, { kept: () => count.update((last) => last.add(1)) });
    views.lengths.set(row, select(count.get().gt(1), count.get(), uint(0)));
  },
});

const fillJacobiStep = kernel({
  name: 'fillJacobiStep',
  parameters: { J: fillsMatrix(), A: readsMatrix(), cutoffs: reads(reals()) },
  cost,
  body(row, views) {
    const { J, A } = views;
    const zero = Real.of(A.values.precision, 0);
    const [diagonal, strong] = [variable(zero), variable(zero)];
    const lumped = (value: Real) => diagonal.update((sum) => sum.add(value));
    const addStrong = (value: Real) => strong.update((sum) => sum.sub(value));
    classify(views, row, {
      lumped,
      kept: (column, value) =>
        when(
          column.eq(row),
          () => lumped(value),
          () => addStrong(value),
        ),
    });

    when(J.length(row).gt(0), () => {
      const weight = zero.like(OMEGA).div(diagonal.get().abs().add(strong.get()));
      const onDiagonal = zero.like(1).sub(weight.mul(diagonal.get()));
      const slot = variable(J.span(row).first);
      classify(views, row, {
        kept(column, value) {
          const entry = select(column.eq(row), onDiagonal, weight.mul(value).neg());
          J.setColumn(slot.get(), column);
          J.values.set(slot.get(), entry.to(J.values.precision));
          slot.update((last) => last.add(J.stride));
        },
      });
    });
  },
});

/** J. A row holds its diagonal and its strong connections, which are positive, or is empty if it has none. */
export async function filteredJacobiStep(
  A: SparseMatrix,
  threshold: number,
  precision: Precision,
): Promise<SparseMatrix> {
  const { device, rows } = A.pattern;
  const [cutoffs, lengths] = [device.array(A.values.type, rows), device.array('u32', rows)];
  const longest = Math.ceil(HUB_LENGTH * A.pattern.meanLength);
  device.launch(findCutoffs, rows, { cutoffs, A, threshold, longest });
  device.launch(countStrong, rows, { lengths, A, cutoffs });
  const J = SparseMatrix.zeros(await Pattern.withLengths(lengths, rows), precision);
  device.launch(fillJacobiStep, rows, { J, A, cutoffs });
  cutoffs.free();
  lengths.free();
  return J;
}
