/**
 * Reals in 16-bit fixed point, two to a word (Clark et al., arXiv:0911.3191). The reals of an item share one step, and
 * each is held as q = 2¹⁵ + value/step. The step follows the item's largest entry, unless a bound on them is known.
 *
 * An item's own step is a float of 12 bits, which are the lowest bits of its first 12 reals. Those are rounded to the
 * nearest q that ends in that bit. So an item is exactly half as long as in single precision, and needs no second array.
 * An item whose bits are all zero has the step zero, and so is zero.
 */
import { type Int, Real, select, uint } from './language/index.js';

/** How an item's reals become words, and back. */
export interface Packing {
  pack(values: readonly Real[]): Int[];
  unpack(words: readonly Int[]): Real[];
}

const ZERO_AT = 2 ** 15;
const LARGEST_MULTIPLE = ZERO_AT - 2;

/** A float with these bits above q has the value 2²³ + q. */
const FLOAT_ABOVE = 0x4b000000;

/** A step keeps its exponent and four bits of its mantissa. */
const STEP_BITS = 12;
const DROPPED_BITS = 31 - STEP_BITS;
const STEP_WORDS = STEP_BITS / 2;

/** Items below this are stored as zero, as some back ends flush denormal steps. */
const SMALLEST_ENTRY = 2 ** -100;

function wordsOf(levels: readonly Int[]): Int[] {
  return Array.from({ length: levels.length / 2 }, (_, k) =>
    (levels[2 * k + 1] as Int).shl(16).or(levels[2 * k] as Int),
  );
}

/** A step has so few bits that the offset is exact, and one fused operation converts and scales. */
function valuesOf(words: readonly Int[], step: Real): Real[] {
  const offset = step.mul(-(2 ** 23 + ZERO_AT));
  return words
    .flatMap((word) => [word.and(0xffff), word.shr(16)])
    .map((level) => level.or(FLOAT_ABOVE).realFromBits().fma(step, offset));
}

function nearestLevel(value: Real, perStep: Real): Int {
  return uint(value.fma(perStep, ZERO_AT + 0.5).truncate('i32'));
}

/** Of the two levels round a value, one ends in the wanted bit. */
function nearestLevelEndingIn(bit: Int, value: Real, perStep: Real): Int {
  const below = uint(value.fma(perStep, ZERO_AT).truncate('i32'));
  return below.add(below.xor(bit).and(1));
}

export const WITH_OWN_STEP: Packing = {
  pack(values) {
    const largest = values.map((value) => value.abs()).reduce((a, b) => a.max(b));
    const isZero = largest.lt(SMALLEST_ENTRY);
    const exact = largest.mul(1 / LARGEST_MULTIPLE).bits();
    const code = select(isZero, uint(0), exact.add(2 ** DROPPED_BITS - 1).shr(DROPPED_BITS));
    const perStep = select(
      isZero,
      largest.like(0),
      largest.like(1).div(code.shl(DROPPED_BITS).realFromBits()),
    );

    // The lower halves of the words hold the lower half of the code.
    const bitFor = (k: number) => code.shr(Math.floor(k / 2) + (k % 2) * STEP_WORDS);
    return wordsOf(
      values.map((value, k) =>
        k < STEP_BITS ? nearestLevelEndingIn(bitFor(k), value, perStep) : nearestLevel(value, perStep),
      ),
    );
  },

  unpack(words) {
    const halves = words
      .slice(0, STEP_WORDS)
      .map((word, k) => word.and(0x10001).mul(2 ** k))
      .reduce((sum, bits) => sum.add(bits));
    // One product moves both halves to their places, and the mask drops the stray copy of the lower one.
    const bits = halves.mul(2 ** DROPPED_BITS + 2 ** (DROPPED_BITS + STEP_WORDS - 16));
    return valuesOf(words, bits.and(2 ** 31 - 2 ** DROPPED_BITS).realFromBits());
  },
};

/** Just above 2⁻¹⁵, so that 1 is `LARGEST_MULTIPLE` steps. */
const UNIT_STEP = 2 ** -15 + 2 ** -29;

/** For entries between −1 and 1, as in a unitary matrix. Others are clipped. */
export const WITHIN_ONE: Packing = {
  pack: (values) =>
    wordsOf(values.map((value) => nearestLevel(value.min(1).max(-1), value.like(1 / UNIT_STEP)))),
  unpack: (words) => valuesOf(words, Real.of('single', UNIT_STEP)),
};
