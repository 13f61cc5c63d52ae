/**
 * The small complex matrices of a block method, inside a kernel of one workgroup. They lie in shared memory, in double,
 * and each thread works out one entry. So every thread of the workgroup must reach each operation.
 */
import {
  type ArrayView,
  barrier,
  type Bool,
  Complex,
  forRange,
  type Index,
  type Int,
  Real,
  select,
  sharedArray,
  sumOfProducts,
  uint,
} from '../compute/language/index.js';
import { thisThread } from '../compute/language/cooperation.js';

const [ZERO, ONE] = [Complex.of('double', 0), Complex.of('double', 1)];

export function indicesBelow(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** The threads of the workgroup take the places below `count` in turn. */
function inTurns(count: number, work: (place: Int) => void): void {
  const { member, size } = thisThread();
  forRange({ from: member, below: count, step: size }, work);
}

export class SmallMatrix {
  /** An entry is computed wherever it is read, until the matrix is `stored`. */
  constructor(
    readonly size: number,
    private readonly entry: (i: Int, j: Int) => Complex,
  ) {}

  /** Row by row in an array of complex numbers, from `first` on. */
  static in(entries: ArrayView<Real>, size: number, first: Index = 0): SmallMatrix {
    return new SmallMatrix(size, (i, j) =>
      Complex.interleaved(entries.load(i.mul(size).add(j).add(first)), 0),
    );
  }

  static scalar(size: number, value: Complex | number): SmallMatrix {
    const diagonal = typeof value === 'number' ? Complex.of('double', value) : value;
    return new SmallMatrix(size, (i, j) => select(i.eq(j), diagonal, ZERO));
  }

  /** `condition ? a : b` */
  static select(condition: Bool, a: SmallMatrix, b: SmallMatrix): SmallMatrix {
    return a.map((entry, i, j) => select(condition, entry, b.at(i, j)));
  }

  at(i: Index, j: Index): Complex {
    return this.entry(uint(i), uint(j));
  }

  get diagonal(): Complex[] {
    return indicesBelow(this.size).map((k) => this.at(k, k));
  }

  /** The threads take the entries in turn. `place` counts them row by row. */
  forEachEntry(use: (entry: Complex, place: Int) => void): void {
    inTurns(this.size ** 2, (place) => use(this.at(place.div(this.size), place.rem(this.size)), place));
  }

  stored(): SmallMatrix {
    const entries = sharedArray('f64', this.size ** 2, 2);
    this.forEachEntry((entry, place) => entries.store(place, entry.parts));
    barrier();
    return SmallMatrix.in(entries, this.size);
  }

  map(value: (entry: Complex, i: Int, j: Int) => Complex): SmallMatrix {
    return new SmallMatrix(this.size, (i, j) => value(this.at(i, j), i, j));
  }

  adjoint(): SmallMatrix {
    return new SmallMatrix(this.size, (i, j) => this.at(j, i).conj());
  }

  scale(factor: Complex): SmallMatrix {
    return this.map((entry) => entry.mul(factor));
  }

  sub(other: SmallMatrix): SmallMatrix {
    return this.map((entry, i, j) => entry.sub(other.at(i, j)));
  }

  mul(other: SmallMatrix): SmallMatrix {
    const pairs = (i: Int, j: Int) =>
      indicesBelow(this.size).map((k) => [this.at(i, k), other.at(k, j)] as const);
    return new SmallMatrix(this.size, (i, j) => sumOfProducts(pairs(i, j))).stored();
  }

  /** The largest |column|², or NaN if any is not finite. */
  largestColumn2(): Real {
    const indices = indicesBelow(this.size);
    const columns = indices.map((j) => indices.map((i) => this.at(i, j).norm2()).reduce((a, b) => a.add(b)));
    const total = columns.reduce((a, b) => a.add(b));
    return columns.reduce((a, b) => a.max(b)).add(total.sub(total));
  }

  /**
   * Takes this matrix and the identity through the same row operations: one for each k, which `operation` finds from
   * this matrix as it then stands. It is a loop, as a kernel that runs once spends its time fetching instructions.
   */
  private eliminated(
    operation: (k: Int, left: SmallMatrix) => (matrix: SmallMatrix) => SmallMatrix,
  ): [left: SmallMatrix, right: SmallMatrix] {
    const { size } = this;
    const area = size ** 2;
    // The two matrices before a step and the two after it, which swap places.
    const entries = sharedArray('f64', 4 * area, 2);
    const slotBefore = (k: Int) => k.and(1).mul(2);
    const matrixIn = (slot: Int) => SmallMatrix.in(entries, size, slot.mul(area));

    this.forEachEntry((entry, place) => entries.store(place, entry.parts));
    SmallMatrix.scalar(size, 1).forEachEntry((entry, place) => entries.store(place.add(area), entry.parts));
    barrier();
    forRange({ below: size }, (k) => {
      const [from, to] = [slotBefore(k), slotBefore(k.add(1))];
      const operate = operation(k, matrixIn(from));
      inTurns(2 * area, (place) => {
        const after = operate(matrixIn(from.add(place.div(area))));
        entries.store(to.mul(area).add(place), after.at(place.rem(area).div(size), place.rem(size)).parts);
      });
      barrier();
    });
    const last = slotBefore(uint(size));
    return [matrixIn(last), matrixIn(last.add(1))];
  }

  /**
   * By Gauss-Jordan elimination with row pivoting. A zero on the diagonal counts as 1: it belongs to a column that the
   * block has dropped, and the other columns then get the inverse of what is left.
   */
  inverse(): SmallMatrix {
    const regular = this.map((entry, i, j) => select(i.eq(j).and(entry.norm2().eq(0)), ONE, entry));
    const [, inverse] = regular.eliminated((k, left) => {
      const lead = left.rowOfLargest(k);
      const pivot = left.at(lead, k);
      const reciprocal = pivot.conj().scale(ONE.re.div(pivot.norm2()));
      return (matrix) =>
        new SmallMatrix(this.size, (i, j) => {
          const row = select(i.eq(lead), k, i);
          const leading = matrix.at(lead, j).mul(reciprocal);
          return select(i.eq(k), leading, left.at(row, k).neg().fma(leading, matrix.at(row, j)));
        });
    });
    return inverse;
  }

  /** In column k, from the diagonal down. */
  private rowOfLargest(k: Int): Int {
    const candidate = (row: Int) => ({ row, size: this.at(row, k).norm2() });
    return indicesBelow(this.size)
      .map((i) => candidate(k.max(i)))
      .reduce((best, next) => select(next.size.gt(best.size), next, best)).row;
  }

  /**
   * Cholesky's S†S = W†W, from this Gram matrix, so that Q = W S⁻¹ is orthonormal. A column of W is dropped if less than
   * the share `floor` of its square lies outside those before it: its row of S and its column of Q are then zero.
   */
  cholesky(floor: number): { factor: SmallMatrix; inverse: SmallMatrix } {
    const [upper, lower] = this.eliminated((k, left) => {
      const pivot = left.at(k, k).re;
      const isKept = pivot.gt(this.at(k, k).re.mul(floor));
      const scale = select(isKept, ONE.re.div(pivot.sqrt()), Real.of('double', 0));
      return (matrix) =>
        matrix.map((entry, i, j) => {
          const leading = matrix.at(k, j).scale(scale);
          const reduced = left.at(i, k).scale(scale.neg()).fma(leading, entry);
          return select(i.lt(k), entry, select(i.eq(k), leading, reduced));
        });
    });
    return { factor: upper.map((entry, i, j) => select(i.le(j), entry, ZERO)), inverse: lower.adjoint() };
  }
}
