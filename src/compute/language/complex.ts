/** Complex numbers. A part that is known to be zero costs nothing, so real numbers may be held as these too. */
import type { Precision } from '../program.js';
import { Real } from './numbers.js';

export class Complex {
  constructor(
    readonly re: Real,
    readonly im: Real = re.like(0),
  ) {}

  static of(precision: Precision, re: number, im = 0): Complex {
    return new Complex(Real.of(precision, re), Real.of(precision, im));
  }

  /** Reads real and imaginary parts in turn. */
  static interleaved(parts: readonly Real[], index: number): Complex {
    const [re, im] = parts.slice(2 * index, 2 * index + 2);
    if (!re || !im) throw new RangeError(`${parts.length} reals do not hold complex number ${index}`);
    return new Complex(re, im);
  }

  get parts(): [Real, Real] {
    return [this.re, this.im];
  }

  add(other: Complex): Complex {
    return new Complex(this.re.add(other.re), this.im.add(other.im));
  }

  sub(other: Complex): Complex {
    return new Complex(this.re.sub(other.re), this.im.sub(other.im));
  }

  neg(): Complex {
    return new Complex(this.re.neg(), this.im.neg());
  }

  conj(): Complex {
    return new Complex(this.re, this.im.neg());
  }

  timesI(): Complex {
    return new Complex(this.im.neg(), this.re);
  }

  scale(factor: Real | number): Complex {
    return new Complex(this.re.mul(factor), this.im.mul(factor));
  }

  mul(other: Complex): Complex {
    return this.fma(other, new Complex(this.re.like(0)));
  }

  /** this · factor + addend, in four fused operations. */
  fma(factor: Complex, addend: Complex): Complex {
    const re = this.im.neg().fma(factor.im, this.re.fma(factor.re, addend.re));
    const im = this.im.fma(factor.re, this.re.fma(factor.im, addend.im));
    return new Complex(re, im);
  }

  /** The divisor is scaled to order one first, so that its square stays within the range of f32. */
  div(other: Complex): Complex {
    if (other.im.constant === 0) return new Complex(this.re.div(other.re), this.im.div(other.re));
    const shrink = other.re.like(1).div(other.re.abs().max(other.im.abs()));
    const unit = other.scale(shrink);
    return this.mul(unit.conj()).scale(shrink.div(unit.norm2()));
  }

  /** |z|² */
  norm2(): Real {
    return this.im.fma(this.im, this.re.mul(this.re));
  }

  to(precision: Precision): Complex {
    return new Complex(this.re.to(precision), this.im.to(precision));
  }
}

/** Σ aᵢ bᵢ */
export function sumOfProducts(pairs: readonly (readonly [Complex, Complex])[]): Complex {
  const [first, ...rest] = pairs;
  if (!first) throw new RangeError('a sum of products needs a term');
  return rest.reduce((sum, [a, b]) => a.fma(b, sum), first[0].mul(first[1]));
}
