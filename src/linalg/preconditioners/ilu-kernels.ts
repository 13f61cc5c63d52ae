/** The factorisation and the two triangular solves of ilu.ts. L, D and U share one array, in compressed rows. */
import {
  atomics,
  constant,
  integers,
  kernel,
  real,
  reads,
  reals,
  struct,
  writes,
} from '../../compute/kernel.js';
import {
  type ArrayView,
  barrier,
  breakIf,
  forRange,
  type Int,
  loop,
  Real,
  select,
  shuffle,
  variable,
  when,
} from '../../compute/language/index.js';
import { thisThread } from '../../compute/language/cooperation.js';
import { levelKernel, type Triangle } from './levels.js';

/** A pivot is zero if elimination has left so little of the diagonal entry that the rest is rounding. */
const CANCELLED = 1e-13;

export const NO_ROW = 2 ** 32 - 1;

/** `diagonal` has the place of each row's diagonal entry. */
const patternParameter = struct({
  rowStart: reads(integers()),
  diagonal: reads(integers()),
  column: reads(integers()),
});

type Sizes = Record<'diagonal' | 'column', { length: number }>;
const meanLength = ({ diagonal, column }: Sizes) => column.length / diagonal.length;

/** The last place in [first, end) whose column is at most `wanted`, or else `first`. */
function search(column: ArrayView<Int>, first: Int, end: Int, wanted: Int): Int {
  const range = variable({ first, end });
  loop(() => {
    const left = range.get();
    const middle = left.first.add(left.end.sub(left.first).shr(1));
    breakIf(middle.eq(left.first));
    range.set(select(column.at(middle).le(wanted), { ...left, first: middle }, { ...left, end: middle }));
  });
  return range.get().first;
}

/** factors = A + shift · diag(A), with no faults noted yet. */
export const startFactors = kernel({
  name: 'iluStart',
  parameters: {
    factors: writes(reals()),
    faults: writes(integers(2)),
    values: reads(reals()),
    pattern: patternParameter,
    shift: real(),
  },
  cost: ({ pattern }) => ({ flops: 2, bytes: 16 * meanLength(pattern) }),
  body(row, { factors, faults, values, pattern: { rowStart, diagonal }, shift }) {
    when(row.eq(0), () => faults.store(0, [NO_ROW, NO_ROW]));
    forRange({ from: rowStart.at(row), below: rowStart.at(row.add(1)) }, (at) =>
      factors.set(at, values.at(at)),
    );
    factors.set(diagonal.at(row), values.at(diagonal.at(row)).mul(shift.add(1)));
  },
});

/** For each k < i in row i, in turn: aᵢⱼ ← aᵢⱼ − aᵢₖ aₖⱼ / aₖₖ, for the j > k that both rows have. */
export const eliminate = levelKernel({
  name: 'iluEliminate',
  parameters: { factors: writes(reals()), pattern: patternParameter },
  cost: ({ pattern }) => ({ flops: meanLength(pattern) ** 2 / 2, bytes: 20 * meanLength(pattern) }),
  turns: (longest, threads) => longest * (2 + Math.ceil(longest / threads) * Math.log2(8 * longest + 1)),
  body({ row, active, place, threads, longest }, { factors, pattern: { rowStart, diagonal, column } }) {
    const [first, end] = [rowStart.at(row), rowStart.at(row.add(1))];
    const length = diagonal.at(row).sub(first);
    forRange({ below: threads > 1 ? longest : length }, (turn) => {
      when(active.and(turn.lt(length)), () => {
        const ik = first.add(turn);
        const k = column.at(ik);
        const kk = diagonal.at(k);
        const multiplier = factors.at(ik).div(factors.at(kk)).neg();
        forRange({ from: kk.add(1).add(place), below: rowStart.at(k.add(1)), step: threads }, (kj) => {
          const j = column.at(kj);
          const ij = search(column, ik, end, j);
          when(column.at(ij).eq(j), () => factors.set(ij, multiplier.fma(factors.at(kj), factors.at(ij))));
        });
      });
      if (threads > 1) barrier();
    });
  },
});

/** Notes the first row whose pivot is zero or NaN, and the first whose pivot is negative. */
export const checkPivots = kernel({
  name: 'iluCheckPivots',
  parameters: {
    faults: atomics(),
    factors: reads(reals()),
    values: reads(reals()),
    diagonal: reads(integers()),
  },
  cost: () => ({ flops: 1, bytes: 20 }),
  body(row, { faults, factors, values, diagonal }) {
    const [pivot, original] = [factors.at(diagonal.at(row)), values.at(diagonal.at(row))];
    const usable = pivot.abs().gt(original.abs().mul(CANCELLED));
    when(usable.not(), () => faults.atomic('min', 0, row));
    when(pivot.lt(0), () => faults.atomic('min', 1, row));
  },
});

/** Lower: xᵢ = (bᵢ − Σⱼ lᵢⱼ xⱼ) / dᵢ. Upper: xᵢ ← xᵢ − (Σⱼ uᵢⱼ xⱼ) / dᵢ. */
export const substitute = levelKernel({
  name: 'iluSubstitute',
  parameters: {
    x: writes(reals()),
    b: reads(reals()),
    factors: reads(reals()),
    pattern: patternParameter,
    triangle: constant<Triangle>(),
  },
  cost: ({ x, pattern }) => ({
    flops: meanLength(pattern) + 1,
    bytes: 6 * meanLength(pattern) + 18 + 2 * x.elementBytes,
  }),
  turns: (longest, threads) => Math.ceil(longest / threads),
  body(
    { row, active, place, threads },
    { x, b, factors, pattern: { rowStart, diagonal, column }, triangle },
  ) {
    const factor = (at: Int) => factors.at(at).to(x.precision);
    const ii = diagonal.at(row);
    const [first, end] = triangle === 'lower' ? [rowStart.at(row), ii] : [ii.add(1), rowStart.at(row.add(1))];
    // Taken before the sum, it does not hold up the next row.
    const reciprocal = Real.of(x.precision, 1).div(factor(ii));
    const part = variable(Real.of(x.precision, 0));
    forRange({ from: first.add(place), below: end, step: threads }, (ij) =>
      part.update((sum) => factor(ij).fma(x.at(column.at(ij)), sum)),
    );
    let sum = part.get();
    for (let distance = threads / 2; distance >= 1; distance /= 2) {
      sum = sum.add(shuffle(sum, thisThread().lane.xor(distance)));
    }
    when(active.and(place.eq(0)), () =>
      x.set(
        row,
        triangle === 'lower' ? b.at(row).sub(sum).mul(reciprocal) : x.at(row).sub(sum.mul(reciprocal)),
      ),
    );
  },
});
