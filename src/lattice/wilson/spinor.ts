/**
 * Dirac spinors inside kernels, in DeGrand and Rossi's chiral basis:
 *
 *   γ_μ = ⎛ 0    B_μ ⎞     γ5 = γ_x γ_y γ_z γ_t = diag(1, 1, −1, −1).
 *         ⎝ B_μ†  0  ⎠
 *
 * With s = ±1, the matrix 1 + sγ_μ has rank two: the upper half of (1 + sγ_μ)ψ is h = ψ↑ + sB_μψ↓, and the lower
 * half is sB_μ†h. So a link need only multiply h.
 */
import { fieldOf } from '../../compute/field.js';
import { WITH_OWN_STEP } from '../../compute/fixed-point.js';
import { choose, Complex, type Int, type Real, select } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { TIME } from '../geometry.js';
import { ColourVector } from '../su3.js';

export type HalfSpinor = readonly [ColourVector, ColourVector];

export function eachSpin(value: (spin: 0 | 1) => ColourVector): HalfSpinor {
  return [value(0), value(1)];
}

const times = {
  minusOne: (v: ColourVector) => v.map((z) => z.neg()),
  i: (v: ColourVector) => v.map((z) => z.timesI()),
  minusI: (v: ColourVector) => v.map((z) => z.timesI().neg()),
};

/** B_μ h, where B is iσ_x, −iσ_y, iσ_z and 1. These only move components and change their signs. */
function block(mu: Int, [a, b]: HalfSpinor): HalfSpinor {
  return choose<HalfSpinor>(mu, [
    [times.i(b), times.i(a)],
    [times.minusOne(b), a],
    [times.i(a), times.minusI(b)],
    [a, b],
  ]);
}

/** B_μ† h. The spatial blocks are anti-Hermitian. */
function adjointBlock(mu: Int, half: HalfSpinor): HalfSpinor {
  const moved = block(mu, half);
  return select(
    mu.eq(TIME),
    moved,
    eachSpin((spin) => times.minusOne(moved[spin])),
  );
}

export class Spinor {
  constructor(
    readonly upper: HalfSpinor,
    readonly lower: HalfSpinor,
  ) {}

  static zero(precision: Precision): Spinor {
    const zero = eachSpin(() => ColourVector.of(() => Complex.of(precision, 0)));
    return new Spinor(zero, zero);
  }

  /** Spin is the slower index, then colour. */
  static fromReals(reals: readonly Real[]): Spinor {
    const half = (first: number) => eachSpin((spin) => ColourVector.fromReals(reals, first + spin));
    return new Spinor(half(0), half(2));
  }

  get reals(): Real[] {
    return [...this.upper, ...this.lower].flatMap((vector) => vector.reals);
  }

  get precision(): Precision {
    return this.upper[0].entries[0].re.precision;
  }

  to(precision: Precision): Spinor {
    return Spinor.fromReals(this.reals.map((value) => value.to(precision)));
  }

  /** The upper half of (1 + sign · γ_μ)ψ. */
  project(mu: Int, sign: Real): HalfSpinor {
    const moved = block(mu, this.lower);
    return eachSpin((spin) => this.upper[spin].plus(new Complex(sign), moved[spin]));
  }

  /** Adds the whole spinor of which `half` is the projection. */
  addProjected(mu: Int, sign: Real, half: HalfSpinor): Spinor {
    const moved = adjointBlock(mu, half);
    return new Spinor(
      eachSpin((spin) => this.upper[spin].add(half[spin])),
      eachSpin((spin) => this.lower[spin].plus(new Complex(sign), moved[spin])),
    );
  }

  /** this + (Re z + iγ5 Im z) · other */
  plusTwisted(z: Complex, other: Spinor): Spinor {
    return new Spinor(
      eachSpin((spin) => this.upper[spin].plus(z, other.upper[spin])),
      eachSpin((spin) => this.lower[spin].plus(z.conj(), other.lower[spin])),
    );
  }
}

export const SPINOR_REALS = 24;

export const spinorField = fieldOf({
  reals: SPINOR_REALS,
  fromReals: (values) => Spinor.fromReals(values),
  toReals: (spinor) => spinor.reals,
  packing: WITH_OWN_STEP,
});
