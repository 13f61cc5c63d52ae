/**
 * The particles whose forces one thread sums. A GPU keeps a few in registers, so that each source that it reads
 * serves them all; `cpu` keeps many, and its compiler turns the loop over them into vector instructions.
 */
import {
  type ArrayView,
  forRange,
  type Index,
  type Int,
  privateArray,
  type Real,
  select,
  target,
  uint,
} from '../../compute/language/index.js';
import { type Precision, REAL_TYPE } from '../../compute/program.js';
import { Vector } from '../vector.js';
import { type Law, pullOf, type Separation, separationOf, sharesOf } from './law.js';

/** A particle, as a target or a source. */
export interface Body {
  position: Vector;
  /** What rounding the position to single precision has left over. */
  remainder: Vector;
  softening: Real;
  index: Int;
}

export type Source = Body & { mass: Real };

export interface Multipole {
  position: Vector;
  mass: Real;
  /** The rows of Q = ½ Σ m x xᵀ about the centre of mass. A softened potential is not harmonic, so the trace counts. */
  moments: readonly [Vector, Vector, Vector];
  trace: Real;
  softening: Real;
  /** As a body's, where it may be too close to a target for its rounded position. */
  remainder?: Vector;
}

/** A multipole with S = −6Q for its moments, which saves each target a multiplication. The trace is still that of Q. */
export type ScaledMultipole = Omit<Multipole, 'moments'> & { scaled: Multipole['moments'] };

export function scaledMultipole({ moments: [x, y, z], ...rest }: Multipole): ScaledMultipole {
  return { ...rest, scaled: [x.times(-6), y.times(-6), z.times(-6)] };
}

/** Splits a position in double into the two parts of a `Body`. */
export function roundedTo(precision: Precision, exact: Vector): Pick<Body, 'position' | 'remainder'> {
  const position = exact.to(precision);
  if (precision === 'double') return { position, remainder: Vector.zero(precision) };
  return { position, remainder: exact.sub(position.to('double')).to(precision) };
}

export class PrivateVectors {
  private readonly arrays: readonly [ArrayView<Real>, ArrayView<Real>, ArrayView<Real>];

  constructor(precision: Precision, length: number) {
    const component = () => privateArray(REAL_TYPE[precision], length);
    this.arrays = [component(), component(), component()];
  }

  at(slot: Index): Vector {
    return Vector.from((axis) => this.arrays[axis].at(slot));
  }

  set(slot: Index, vector: Vector): void {
    vector.components.forEach((component, axis) => this.arrays[axis]?.set(slot, component));
  }
}

export interface TargetOptions {
  law: Law;
  perThread: number;
  /** That of every particle, where they do not differ. Where they do, a pair takes the larger. */
  commonSoftening: Real | undefined;
  /** Where it is given, each source acts through its nearest image in a box of this side. */
  period?: Real | undefined;
}

export class Targets {
  private readonly positions: PrivateVectors;
  private readonly remainders: PrivateVectors;
  private readonly accelerations: PrivateVectors;
  private readonly potentials: ArrayView<Real>;
  private readonly softenings: ArrayView<Real>;
  private readonly indices: ArrayView<Int>;

  constructor(private readonly options: TargetOptions) {
    const { law, perThread } = options;
    this.positions = new PrivateVectors(law.precision, perThread);
    this.remainders = new PrivateVectors(law.precision, perThread);
    this.accelerations = new PrivateVectors(law.precision, perThread);
    this.potentials = privateArray(REAL_TYPE[law.precision], perThread);
    this.softenings = privateArray(REAL_TYPE[law.precision], perThread);
    this.indices = privateArray('u32', perThread);
  }

  forEach(body: (slot: Int) => void): void {
    const { law, perThread } = this.options;
    const { workgroupSize, unrolls } = target();
    if (workgroupSize === 1 || !unrolls.includes(law.precision)) forRange({ below: perThread }, body);
    else for (let slot = 0; slot < perThread; slot++) body(uint(slot));
  }

  set(slot: Int, { position, remainder, softening, index }: Body): void {
    this.positions.set(slot, position);
    this.remainders.set(slot, remainder);
    this.softenings.set(slot, softening);
    this.indices.set(slot, index);
    this.clear(slot);
  }

  indexAt(slot: Int): Int {
    return this.indices.at(slot);
  }

  positionAt(slot: Int): Vector {
    return this.positions.at(slot);
  }

  /** The acceleration and the potential so far. */
  sumsAt(slot: Int): [Vector, Real] {
    return [this.accelerations.at(slot), this.potentials.at(slot)];
  }

  clear(slot: Int): void {
    this.accelerations.set(slot, Vector.zero(this.options.law.precision));
    this.potentials.set(slot, 0);
  }

  private separation(slot: Int, d: Vector, sourceSoftening: Real): Separation {
    const { law, commonSoftening } = this.options;
    return separationOf(law, d, commonSoftening ?? sourceSoftening.max(this.softenings.at(slot)));
  }

  private displacement(slot: Int, source: Pick<Body, 'position' | 'remainder'>, mayBeClose: boolean): Vector {
    const { law, period } = this.options;
    const rough = source.position.sub(this.positions.at(slot));
    const d = period ? rough.map((x) => x.sub(x.div(period).add(0.5).floor().mul(period))) : rough;
    return mayBeClose && law.precision === 'single'
      ? d.add(source.remainder.sub(this.remainders.at(slot)))
      : d;
  }

  /** Unless `mayBeClose`, the source is none of the targets, and too far from them for `remainder` to matter. */
  feel(source: Source, mayBeClose: boolean): void {
    this.forEach((slot) => {
      const d = this.displacement(slot, source, mayBeClose);
      const mass = mayBeClose
        ? select(source.index.eq(this.indices.at(slot)), source.mass.like(0), source.mass)
        : source.mass;
      const separation = this.separation(slot, d, source.softening);
      const [potential, force, shortening] = pullOf(this.options.law, mass, separation, mayBeClose);
      this.accelerations.set(slot, d.times(shortening).fma(force, this.accelerations.at(slot)));
      this.potentials.set(slot, this.potentials.at(slot).sub(potential));
    });
  }

  /**
   * With w and sₖ from `sharesOf`, e = w² d, and T the trace of Q:
   *   φ = −w [M s₀ − w² T s₁ − ½ eSe s₂],   a = w e [M s₁ − 3 w² T s₂ − (5/2) eSe s₃] + w³ s₂ Se.
   */
  feelMultipole({ position, remainder, mass, scaled, trace, softening }: ScaledMultipole): void {
    const traces = [trace.neg(), trace.mul(-3)] as const;
    this.forEach((slot) => {
      const d = remainder
        ? this.displacement(slot, { position, remainder }, true)
        : position.sub(this.positions.at(slot));
      const { inverseDistance: w, share } = sharesOf(this.options.law, this.separation(slot, d, softening));
      const w2 = w.mul(w);
      const e = d.times(w2);
      const Se = Vector.from((axis) => scaled[axis].dot(e));
      const eSe = e.dot(Se);

      const bracket = (k: 0 | 1, weight: number) =>
        eSe.fma(share(k + 2).mul(weight), traces[k].fma(w2.mul(share(k + 1)), mass.mul(share(k))));
      const radial = e.fma(bracket(1, -5 / 2).mul(w), this.accelerations.at(slot));
      this.accelerations.set(slot, Se.fma(w2.mul(share(2)).mul(w), radial));
      this.potentials.set(slot, bracket(0, -1 / 2).fma(w.neg(), this.potentials.at(slot)));
    });
  }
}
