/** What all scalars of the kernel language share, and truth values. */
import type { Operand, Operation } from '../program.js';
import { define, inScope } from './recorder.js';

export abstract class Value {
  constructor(private readonly held: Operand) {}

  get operand(): Operand {
    return inScope(this.held);
  }

  /** The number, where it is known while recording. Operations on known numbers leave no code. */
  get constant(): number | undefined {
    return 'constant' in this.held ? this.held.constant : undefined;
  }

  /** A value of the same class. */
  holding(operand: Operand): this {
    return new (this.constructor as new (operand: Operand) => this)(operand);
  }

  protected apply(operation: Operation, ...others: Value[]): this {
    const operands = others.map((other) => other.operand);
    return this.holding(define(this.operand.type, operation, this.operand, ...operands));
  }
}

export class Bool extends Value {
  static of(truth: boolean): Bool {
    return new Bool({ type: 'bool', constant: Number(truth) });
  }

  and(other: Bool): Bool {
    if (this.constant !== undefined) return this.constant ? other : this;
    return other.constant === undefined ? this.apply('and', other) : other.and(this);
  }

  or(other: Bool): Bool {
    if (this.constant !== undefined) return this.constant ? this : other;
    return other.constant === undefined ? this.apply('or', other) : other.or(this);
  }

  not(): Bool {
    return this.constant === undefined ? this.apply('not') : Bool.of(!this.constant);
  }
}

/** How each operation acts on known numbers, before rounding to their type. */
export type Folding = Partial<Record<Operation, (a: number, b: number) => number>>;

const COMPARISONS = {
  lt: (a: number, b: number) => a < b,
  le: (a: number, b: number) => a <= b,
  eq: (a: number, b: number) => a === b,
};

/** Reals and integers. A plain number stands for a constant of the other operand's type. */
export abstract class Numeric extends Value {
  protected abstract readonly folding: Folding;

  /** The nearest number that this type can hold. */
  protected abstract round(value: number): number;

  /** `other` in this value's type. Two different types never mix silently. */
  like(other: this | number): this {
    const { type } = this.operand;
    if (typeof other === 'number') return this.holding({ type, constant: this.round(other) });
    if (other.operand.type !== type) throw new TypeError(`a kernel mixes ${type} with ${other.operand.type}`);
    return other;
  }

  protected binary(operation: Operation, other: this | number): this {
    const right = this.like(other);
    const fold = this.folding[operation];
    if (fold && this.constant !== undefined && right.constant !== undefined) {
      return this.like(fold(this.constant, right.constant));
    }
    return this.apply(operation, right);
  }

  add(other: this | number): this {
    const right = this.like(other);
    if (this.constant === 0) return right;
    return right.constant === 0 ? this : this.binary('add', right);
  }

  sub(other: this | number): this {
    const right = this.like(other);
    if (right.constant === 0) return this;
    return this.constant === 0 && this.operand.type !== 'u32' ? right.neg() : this.binary('sub', right);
  }

  /** A factor known to be zero gives zero, whatever the other one turns out to be. */
  mul(other: this | number): this {
    const right = this.like(other);
    if (this.constant !== undefined && right.constant === undefined) return right.mul(this);
    if (right.constant === 0) return right;
    if (right.constant === 1) return this;
    return right.constant === -1 ? this.neg() : this.binary('mul', right);
  }

  /** Integers divide towards zero. */
  div(other: this | number): this {
    return this.like(other).constant === 1 ? this : this.binary('div', other);
  }

  neg(): this {
    if (this.operand.type === 'u32') throw new TypeError('a kernel negates an unsigned integer');
    return this.constant === undefined ? this.apply('neg') : this.like(-this.constant);
  }

  min(other: this | number): this {
    return this.binary('min', other);
  }

  max(other: this | number): this {
    return this.binary('max', other);
  }

  private compare(operation: keyof typeof COMPARISONS, other: this | number): Bool {
    const right = this.like(other);
    if (this.constant !== undefined && right.constant !== undefined) {
      return Bool.of(COMPARISONS[operation](this.constant, right.constant));
    }
    return new Bool(define('bool', operation, this.operand, right.operand));
  }

  lt(other: this | number): Bool {
    return this.compare('lt', other);
  }

  le(other: this | number): Bool {
    return this.compare('le', other);
  }

  eq(other: this | number): Bool {
    return this.compare('eq', other);
  }

  gt(other: this | number): Bool {
    return this.like(other).lt(this);
  }

  ge(other: this | number): Bool {
    return this.like(other).le(this);
  }

  ne(other: this | number): Bool {
    return this.eq(other).not();
  }
}
