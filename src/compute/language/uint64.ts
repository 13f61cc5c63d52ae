/** Unsigned 64-bit integers, such as sort keys, as two halves: WGSL has no wider integer. */
import type { AtomicView, Index } from './arrays.js';
import { select } from './control.js';
import { type Int, uint } from './numbers.js';
import type { Bool } from './value.js';

function oneIf(condition: Bool): Int {
  return select(condition, uint(1), uint(0));
}

export class Uint64 {
  constructor(
    readonly low: Int,
    readonly high: Int = uint(0),
  ) {}

  static of(value: bigint): Uint64 {
    return new Uint64(uint(Number(value & 0xffffffffn)), uint(Number(value >> 32n)));
  }

  and(other: Uint64): Uint64 {
    return new Uint64(this.low.and(other.low), this.high.and(other.high));
  }

  or(other: Uint64): Uint64 {
    return new Uint64(this.low.or(other.low), this.high.or(other.high));
  }

  xor(other: Uint64): Uint64 {
    return new Uint64(this.low.xor(other.low), this.high.xor(other.high));
  }

  add(other: Uint64): Uint64 {
    const low = this.low.add(other.low);
    return new Uint64(low, this.high.add(other.high).add(oneIf(low.lt(this.low))));
  }

  sub(other: Uint64): Uint64 {
    const borrow = oneIf(this.low.lt(other.low));
    return new Uint64(this.low.sub(other.low), this.high.sub(other.high).sub(borrow));
  }

  /** By 0 to 63 bits. What crosses between the halves moves in two shifts, as one by 32 is undefined. */
  shl(bits: Int | number): Uint64 {
    const within = uint(bits).and(31);
    const low = this.low.shl(within);
    const crossing = this.low.shr(1).shr(within.xor(31));
    return select(
      uint(bits).lt(32),
      new Uint64(low, this.high.shl(within).or(crossing)),
      new Uint64(uint(0), low),
    );
  }

  shr(bits: Int | number): Uint64 {
    const within = uint(bits).and(31);
    const high = this.high.shr(within);
    const crossing = this.high.shl(1).shl(within.xor(31));
    return select(uint(bits).lt(32), new Uint64(this.low.shr(within).or(crossing), high), new Uint64(high));
  }

  eq(other: Uint64): Bool {
    return this.low.eq(other.low).and(this.high.eq(other.high));
  }

  lt(other: Uint64): Bool {
    return select(this.high.eq(other.high), this.low.lt(other.low), this.high.lt(other.high));
  }

  leadingZeros(): Int {
    return select(this.high.eq(0), this.low.leadingZeros().add(32), this.high.leadingZeros());
  }

  popCount(): Int {
    return this.low.popCount().add(this.high.popCount());
  }

  /** Adds this to 64-bit element `index`, for sums in fixed point. The sum is whole once the kernel has ended. */
  addAtomicallyTo(halves: AtomicView, index: Index): void {
    const lowIndex = uint(index).mul(2);
    const before = halves.atomic('add', lowIndex, this.low);
    halves.atomic('add', lowIndex.add(1), this.high.add(oneIf(before.add(this.low).lt(before))));
  }
}
