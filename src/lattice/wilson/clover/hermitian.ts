/** Hermitian n×n matrices inside kernels, as n² reals: real parts on and above the diagonal, imaginary ones below. */
import { fieldOf } from '../../../compute/field.js';
import type { Packing } from '../../../compute/fixed-point.js';
import { Complex, Real } from '../../../compute/language/index.js';
import type { Precision } from '../../../compute/program.js';

export type Entries = (row: number, column: number) => Complex;

export class Hermitian {
  constructor(readonly reals: readonly Real[]) {}

  /** `entry` is asked for the upper triangle only. */
  static of(size: number, entry: Entries): Hermitian {
    const reals = new Array<Real>(size * size);
    for (let row = 0; row < size; row++) {
      for (let column = row; column < size; column++) {
        const { re, im } = entry(row, column);
        reals[row * size + column] = re;
        if (column > row) reals[column * size + row] = im;
      }
    }
    return new Hermitian(reals);
  }

  /** (A + A†)/2 */
  static realPart(size: number, A: Entries): Hermitian {
    return Hermitian.of(size, (a, b) => A(a, b).add(A(b, a).conj()).scale(0.5));
  }

  /** (A − A†)/2i */
  static imaginaryPart(size: number, A: Entries): Hermitian {
    return Hermitian.realPart(size, (a, b) => A(a, b).timesI().neg());
  }

  static zero(size: number, precision: Precision): Hermitian {
    return new Hermitian(new Array<Real>(size * size).fill(Real.of(precision, 0)));
  }

  at(row: number, column: number): Complex {
    if (row > column) return this.at(column, row).conj();
    const size = Math.sqrt(this.reals.length);
    const re = this.reals[row * size + column] as Real;
    return row === column ? new Complex(re) : new Complex(re, this.reals[column * size + row]);
  }

  scale(factor: Real | number): Hermitian {
    return new Hermitian(this.reals.map((value) => value.mul(factor)));
  }

  to(precision: Precision): Hermitian {
    return new Hermitian(this.reals.map((value) => value.to(precision)));
  }

  /** this + factor · other */
  plus(factor: Real | number, other: Hermitian): Hermitian {
    return new Hermitian(other.reals.map((value, k) => value.fma(factor, this.reals[k] as Real)));
  }
}

export function hermitianField(size: number, packing?: Packing) {
  return fieldOf({
    reals: size * size,
    fromReals: (values) => new Hermitian(values),
    toReals: (matrix) => matrix.reals,
    packing,
  });
}
