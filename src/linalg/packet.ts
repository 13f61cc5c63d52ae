import { Complex, type Real, sumOfProducts } from '../compute/language/index.js';
import type { Space, Vector } from './operator.js';

export const PACKET_REALS = 4;

export function packetsIn(vector: Vector): number {
  return Math.ceil(vector.length / PACKET_REALS);
}

/** The part of a vector that one thread handles at a time: four real numbers, or two complex ones. */
export class Packet {
  private constructor(
    private readonly entries: readonly Complex[],
    private readonly numbers: Space['numbers'],
  ) {}

  static of(reals: readonly Real[], numbers: Space['numbers']): Packet {
    if (numbers === 'real')
      return new Packet(
        reals.map((real) => new Complex(real)),
        numbers,
      );
    return new Packet([Complex.interleaved(reals, 0), Complex.interleaved(reals, 1)], numbers);
  }

  get reals(): Real[] {
    return this.entries.flatMap((entry) => (this.numbers === 'real' ? [entry.re] : entry.parts));
  }

  private pairedWith(other: Packet): [Complex, Complex][] {
    return this.entries.map((entry, index) => [entry, other.entries[index] as Complex]);
  }

  /** this + factor · other */
  plus(factor: Complex | Real, other: Packet): Packet {
    const scalar = factor instanceof Complex ? factor : new Complex(factor);
    return new Packet(
      this.pairedWith(other).map(([a, b]) => scalar.fma(b, a)),
      this.numbers,
    );
  }

  /** this − factor · other */
  minus(factor: Complex | Real, other: Packet): Packet {
    return this.plus(factor.neg(), other);
  }

  /** this† · other */
  dot(other: Packet): Complex {
    return sumOfProducts(this.pairedWith(other).map(([a, b]) => [a.conj(), b]));
  }

  norm2(): Real {
    return this.dot(this).re;
  }
}
