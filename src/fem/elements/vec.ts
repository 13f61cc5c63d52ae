import { type Int, type ArrayView, Real } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';

/** A vector in two or three dimensions, inside a kernel. */
export class Vec {
  constructor(readonly parts: readonly Real[]) {}

  static from(dimension: number, part: (axis: number) => Real): Vec {
    return new Vec(Array.from({ length: dimension }, (_, axis) => part(axis)));
  }

  static zero(dimension: number, precision: Precision = 'double'): Vec {
    return Vec.from(dimension, () => Real.of(precision, 0));
  }

  static unit(dimension: number, along: number): Vec {
    return Vec.from(dimension, (axis) => Real.of('double', Number(axis === along)));
  }

  /** The elements from `first` on. */
  static load(array: ArrayView<Real>, first: Int, dimension: number): Vec {
    return Vec.from(dimension, (axis) => array.at(first.add(axis)));
  }

  store(array: ArrayView<Real>, first: Int): void {
    this.parts.forEach((part, axis) => array.set(first.add(axis), part.to(array.precision)));
  }

  at(axis: number): Real {
    return this.parts[axis] as Real;
  }

  map(change: (part: Real, axis: number) => Real): Vec {
    return new Vec(this.parts.map(change));
  }

  to(precision: Precision): Vec {
    return this.map((part) => part.to(precision));
  }

  add(other: Vec): Vec {
    return this.map((part, axis) => part.add(other.at(axis)));
  }

  sub(other: Vec): Vec {
    return this.map((part, axis) => part.sub(other.at(axis)));
  }

  times(factor: Real | number): Vec {
    return this.map((part) => part.mul(factor));
  }

  /** this + factor · other */
  plus(factor: Real, other: Vec): Vec {
    return this.map((part, axis) => factor.fma(other.at(axis), part));
  }

  dot(other: Vec): Real {
    return this.parts.reduce((sum, part, axis) => part.fma(other.at(axis), sum), this.at(0).like(0));
  }

  cross(other: Vec): Vec {
    return this.map((_, axis) => {
      const [j, k] = [(axis + 1) % 3, (axis + 2) % 3];
      return this.at(j).fma(other.at(k), this.at(k).mul(other.at(j)).neg());
    });
  }
}

export function sum(terms: readonly Real[]): Real {
  return terms.reduce((total, term) => total.add(term));
}
