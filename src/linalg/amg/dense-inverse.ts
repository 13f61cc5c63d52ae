/**
 * The inverse of the coarsest operator, by Gauss-Jordan elimination in double with a launch for each pivot p = aₖₖ:
 *
 *   aₖₖ ← 1/p,   aₖⱼ ← aₖⱼ/p,   aᵢₖ ← −aᵢₖ/p,   aᵢⱼ ← aᵢⱼ − aᵢₖaₖⱼ/p.
 *
 * The noise of the rows is eliminated with them, like a right-hand side, so the last pivot of a floating part bears all
 * of that part's. A pivot that is no more than its noise marks a null vector. The smoother's weight then stands in for
 * 1/p, as if a spring tied that unknown to the ground: the result is definite, and still solves every consistent system.
 */
import { integer, kernel, reads, real, reals, writes } from '../../compute/kernel.js';
import { select, when } from '../../compute/language/index.js';
import type { Vector } from '../operator.js';
import { readsMatrix, SparseMatrix } from '../sparse/matrix.js';
import { fillsPattern, Pattern } from '../sparse/pattern.js';
import type { RowMeasures } from './smoother.js';

const spread = kernel({
  name: 'spreadRows',
  parameters: { dense: writes(reals()), full: fillsPattern(), A: readsMatrix(), scale: real(), n: integer() },
  cost: () => ({ flops: 1, bytes: 12 }),
  body(item, { dense, full, A, scale, n }) {
    full.setColumn(item, item.rem(n));
    dense.set(item, 0);
    A.withEntry(item.div(n), item.rem(n), (slot) =>
      dense.set(item, A.values.at(slot).to('double').mul(scale)),
    );
  },
});

const eliminate = kernel({
  name: 'eliminate',
  parameters: {
    after: writes(reals()),
    before: reads(reals()),
    weights: reads(reals()),
    noise: writes(reals()),
    n: integer(),
    k: integer(),
  },
  cost: () => ({ flops: 4, bytes: 16 }),
  body(item, { after, before, weights, noise, n, k }) {
    const [i, j] = [item.div(n), item.rem(n)];
    const pivot = before.at(k.mul(n).add(k));
    const one = pivot.like(1);
    const isNoise = pivot.abs().le(noise.at(k).abs().to('double'));
    const reciprocal = select(isNoise, weights.at(k).to('double'), one.div(pivot));
    const left = select(i.eq(k), one, before.at(i.mul(n).add(k)).neg());
    const right = select(j.eq(k), one, before.at(k.mul(n).add(j)));
    const kept = select(i.eq(k).or(j.eq(k)), pivot.like(0), before.at(item));
    const multiplier = left.mul(reciprocal);
    after.set(item, multiplier.fma(right, kept));
    when(j.eq(k).and(i.gt(k)), () =>
      noise.set(i, multiplier.to(noise.precision).fma(noise.at(k), noise.at(i))),
    );
  },
});

export class DenseInverse {
  private constructor(
    private readonly A: SparseMatrix,
    /** With every entry present, row by row. */
    readonly matrix: SparseMatrix,
    private readonly spare: Vector,
  ) {}

  /** It has no values until it is refreshed. */
  static async of(A: SparseMatrix): Promise<DenseInverse> {
    const { device, rows: n } = A.pattern;
    const lengths = device.array('u32', n).write(new Uint32Array(n).fill(n));
    const full = await Pattern.withLengths(lengths, n, {
      stride: 1,
      threadsPerRow: device.target.subgroupSize,
    });
    lengths.free();
    return new DenseInverse(A, SparseMatrix.zeros(full, 'double'), device.array('f64', n * n));
  }

  /** Inverts `scale` · A, whose rows those measures describe. It overwrites their noise. */
  refresh(scale: number, measures: RowMeasures): void {
    const { A, matrix, spare } = this;
    const { device, rows: n } = A.pattern;
    const withPivotsLeft = (count: number) => (count % 2 === 0 ? matrix.values : spare);
    device.launch(spread, n * n, { dense: withPivotsLeft(n), full: matrix.pattern, A, scale, n });
    for (let k = 0; k < n; k++) {
      const [before, after] = [withPivotsLeft(n - k), withPivotsLeft(n - k - 1)];
      device.launch(eliminate, n * n, { after, before, ...measures, n, k });
    }
  }

  free(): void {
    this.matrix.free();
    this.spare.free();
  }
}
