/** C = AB for sparse matrices: cᵢⱼ = Σₖ aᵢₖ bₖⱼ, in the precision of C and with k ascending. Each entry has one owner. */
import { type Arguments, integer, kernel } from '../../compute/kernel.js';
import { forRange, privateArray, Real, variable, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { readsMatrix, SparseMatrix, writesValues } from './matrix.js';
import type { Layout } from './pattern.js';
import { productPattern } from './product-pattern.js';

/** Threads for each entry of an average row. With fewer, most subgroups would hold a row that needs a second turn. */
const THREADS_PER_ENTRY = 1.4;
/** The slots of a row of C are remembered by the low bits of their columns, which saves most searches. */
const GUESSES = 2048;

const parameters = {
  C: writesValues(),
  A: readsMatrix(),
  B: readsMatrix(),
  threads: integer(),
};

function cost({ C, A, B, threads }: Arguments<typeof parameters>) {
  const bytesOf = ({ pattern, values }: SparseMatrix) => pattern.size.entries * (4 + values.elementBytes);
  return {
    flops: (2 * A.pattern.meanLength * B.pattern.meanLength) / threads,
    bytes: (bytesOf(A) + bytesOf(B) + bytesOf(C)) / (C.pattern.rows * threads),
  };
}

/** For a GPU: a thread for each cᵢⱼ searches the rows of B for column j. The threads of a row share what they load. */
const multiplyByEntry = kernel({
  name: 'multiplyByEntry',
  parameters,
  cost,
  body(item, { C, A, B, threads }) {
    const { precision } = C.values;
    const row = item.div(threads);
    const { first, end } = C.span(row);
    const from = first.add(item.rem(threads).mul(C.stride));
    forRange({ from, below: end, step: C.stride.mul(threads) }, (slot) => {
      const column = C.column(slot);
      const sum = variable(Real.of(precision, 0));
      A.forEachEntry(row, (inA, k) => {
        B.withEntry(k, column, (inB) =>
          sum.update((total) => A.values.at(inA).to(precision).fma(B.values.at(inB).to(precision), total)),
        );
      });
      C.values.set(slot, sum.get());
    });
  },
});

/** For a CPU: Gustavson's order, which visits only the terms that exist but leaves a whole row to one thread. */
const multiplyByRow = kernel({
  name: 'multiplyByRow',
  parameters,
  cost,
  body(row, { C, A, B }) {
    const { precision } = C.values;
    const guesses = privateArray('u32', GUESSES);
    C.forEachEntry(row, (slot, column) => {
      C.values.set(slot, 0);
      guesses.set(column.rem(GUESSES), slot);
    });
    A.forEachEntry(row, (inA, k) => {
      const a = A.values.at(inA).to(precision);
      B.forEachEntry(k, (inB, column) => {
        const slot = variable(guesses.at(column.rem(GUESSES)));
        when(C.column(slot.get()).ne(column), () => slot.set(C.find(row, column)));
        C.values.set(slot.get(), a.fma(B.values.at(inB).to(precision), C.values.at(slot.get())));
      });
    });
  },
});

/** Sets the values of C, which `matrixProduct` made from these patterns. It only launches kernels. */
export function multiplyInto(C: SparseMatrix, A: SparseMatrix, B: SparseMatrix): void {
  const { device, rows, meanLength, size } = C.pattern;
  if (device.target.workgroupSize === 1) {
    device.launch(multiplyByRow, rows, { C, A, B, threads: 1 });
    return;
  }
  const threads = Math.min(size.longestRow, Math.ceil(THREADS_PER_ENTRY * meanLength));
  device.launch(multiplyByEntry, rows * threads, { C, A, B, threads });
}

export async function matrixProduct(
  A: SparseMatrix,
  B: SparseMatrix,
  { precision, layout }: { precision: Precision; layout?: Layout },
): Promise<SparseMatrix> {
  const C = SparseMatrix.zeros(await productPattern(A.pattern, B.pattern, layout), precision, A.components);
  multiplyInto(C, A, B);
  return C;
}
