/** Reals in single or double precision, and 32-bit integers. */
import { type Operand, type Precision, REAL_TYPE } from '../program.js';
import { define } from './recorder.js';
import { type Folding, Numeric } from './value.js';

const ARITHMETIC: Folding = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  min: Math.min,
  max: Math.max,
};

const INTEGER_ARITHMETIC: Folding = {
  ...ARITHMETIC,
  mul: Math.imul,
  rem: (a, b) => a % b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << b,
  shr: (a, b) => Math.floor(a / 2 ** b),
  mulHigh: (a, b) => Number((BigInt(a) * BigInt(b)) >> 32n),
};

const CONVERSIONS = { f32: 'toF32', f64: 'toF64', i32: 'toI32', u32: 'toU32' } as const;

function converted<T extends Numeric>(value: Numeric, zero: T): T {
  const type = zero.operand.type as keyof typeof CONVERSIONS;
  if (value.constant !== undefined) return zero.like(value.constant);
  const same = value.operand.type === type;
  return zero.holding(same ? value.operand : define(type, CONVERSIONS[type], value.operand));
}

export class Real extends Numeric {
  protected readonly folding = ARITHMETIC;

  static of(precision: Precision, value: number): Real {
    return new Real({ type: REAL_TYPE[precision], constant: 0 }).like(value);
  }

  get precision(): Precision {
    return this.operand.type === 'f32' ? 'single' : 'double';
  }

  protected round(value: number): number {
    return this.precision === 'single' ? Math.fround(value) : value;
  }

  /** this · factor + addend, fused where the hardware can. The C and CUDA compilers fuse nothing else. */
  fma(factor: this | number, addend: this | number): this {
    const [b, c] = [this.like(factor), this.like(addend)];
    const trivial = [this, b].some(({ constant }) => constant === 0 || constant === 1 || constant === -1);
    const known = this.constant !== undefined && b.constant !== undefined;
    return trivial || known || c.constant === 0 ? this.mul(b).add(c) : this.apply('fma', b, c);
  }

  abs(): this {
    return this.apply('abs');
  }

  floor(): this {
    return this.apply('floor');
  }

  sqrt(): this {
    return this.apply('sqrt');
  }

  /** 1/√x, by the hardware's quick instruction in single precision. */
  rsqrt(): this {
    return this.apply('rsqrt');
  }

  exp(): this {
    return this.apply('exp');
  }

  log(): this {
    return this.apply('log');
  }

  sin(): this {
    return this.apply('sin');
  }

  cos(): this {
    return this.apply('cos');
  }

  /** The angle of the point (x, this). */
  atan2(x: this | number): this {
    return this.binary('atan2', x);
  }

  to(precision: Precision): Real {
    return converted(this, Real.of(precision, 0));
  }

  /** Rounds towards zero. The number must be in the integer's range. */
  truncate(type: IntegerType): Int {
    return converted(this, Int.of(type, 0));
  }

  /** The bits of this number in single precision. Those of positive numbers sort as the numbers do. */
  bits(): Int {
    return new Int(define('u32', 'toBits', this.to('single').operand));
  }
}

export type IntegerType = 'i32' | 'u32';

/** Unsigned arithmetic wraps. Signed overflow, division by zero and shifts past 31 are undefined. */
export class Int extends Numeric {
  protected readonly folding = INTEGER_ARITHMETIC;

  static of(type: IntegerType, value: number): Int {
    return new Int({ type, constant: 0 }).like(value);
  }

  protected round(value: number): number {
    return this.operand.type === 'u32' ? value >>> 0 : value | 0;
  }

  rem(other: this | number): this {
    return this.like(other).constant === 1 ? this.like(0) : this.binary('rem', other);
  }

  and(other: this | number): this {
    return this.binary('and', other);
  }

  or(other: this | number): this {
    return this.binary('or', other);
  }

  xor(other: this | number): this {
    return this.binary('xor', other);
  }

  shl(bits: this | number): this {
    return this.binary('shl', bits);
  }

  shr(bits: this | number): this {
    return this.binary('shr', bits);
  }

  /** The upper half of the 64-bit product of two unsigned integers. */
  mulHigh(other: Int | number): Int {
    return this.as('u32').binary('mulHigh', other);
  }

  leadingZeros(): Int {
    return this.as('u32').apply('leadingZeros');
  }

  popCount(): Int {
    return this.as('u32').apply('popCount');
  }

  /** The same 32 bits. */
  as(type: IntegerType): Int {
    return converted(this, Int.of(type, 0));
  }

  toReal(precision: Precision): Real {
    return converted(this, Real.of(precision, 0));
  }

  /** The inverse of `Real.bits`. */
  realFromBits(): Real {
    return new Real(define('f32', 'fromBits', this.as('u32').operand));
  }
}

/** An unsigned integer, as indices are. */
export function uint(value: Int | number): Int {
  return typeof value === 'number' ? Int.of('u32', value) : value.as('u32');
}

export function numberHolding(operand: Operand): Real | Int {
  return operand.type === 'f32' || operand.type === 'f64' ? new Real(operand) : new Int(operand);
}
