/** The pair K and M on a device, with one factorisation of K − σM at a time. Both are scaled, so that K/M is near 1. */
import type { Device } from '../../compute/device.js';
import { integer, kernel, reads, reals, writes } from '../../compute/kernel.js';
import { InputError } from '../../io/input-error.js';
import type { Analysis } from '../direct/analysis.js';
import { type Factorization, factorize } from '../direct/factorization.js';
import {
  diagonalOf,
  forEachEntry,
  maximumNorm,
  plus,
  powerOfTwoNear,
  rowSums,
  scaled,
} from '../host/matrices.js';
import { type Space, type Vector, vectorIn } from '../operator.js';
import type { HostMatrix } from '../sparse/host-matrix.js';
import { SparseMatrix } from '../sparse/matrix.js';
import { axpby, norm2, realDot, setScaled } from '../vectors.js';

/**
 * A double on `webgpu` loses its lower half where that underflows an f32, so a sum of products below this is taken
 * again, scaled up. As a power of two, it changes no bit of an IEEE double.
 */
const FAINT = 2 ** -50;

const copyStretch = kernel({
  name: 'copyStretch',
  parameters: { to: writes(reals()), toStart: integer(), from: reads(reals()), fromStart: integer() },
  cost: () => ({ flops: 0, bytes: 16 }),
  body: (item, { to, toStart, from, fromStart }) => to.set(toStart.add(item), from.at(fromStart.add(item))),
});

/** A block holds vectors end to end. */
export function getColumn(vector: Vector, block: Vector, column: number): void {
  const { device, length } = vector;
  device.launch(copyStretch, length, { to: vector, toStart: 0, from: block, fromStart: column * length });
}

export function setColumn(block: Vector, column: number, vector: Vector): void {
  const { device, length } = vector;
  device.launch(copyStretch, length, { to: block, toStart: column * length, from: vector, fromStart: 0 });
}

/** A mass matrix on the pattern of a stiffness matrix is mostly zeros. */
function withoutZeros(A: HostMatrix): HostMatrix {
  const rowStart = new Uint32Array(A.rows + 1);
  const entries = A.values.reduce((count, value) => count + Number(value !== 0), 0);
  const [column, values] = [new Uint32Array(entries), new Float64Array(entries)];
  let kept = 0;
  forEachEntry(A, (row, at, value) => {
    if (value !== 0) {
      column[kept] = at;
      values[kept++] = value;
    }
    rowStart[row + 1] = kept;
  });
  return { ...A, rowStart, column, values };
}

const median = (values: Float64Array): number => values.toSorted()[values.length >>> 1] as number;

type Pair<T> = Record<'K' | 'M', T>;

export class Pencil {
  readonly space: Space;
  /** Steps of iterative refinement in each solve. */
  refinements = 0;
  factorizations = 0;
  /** In vectors. */
  solves = 0;
  private present: { shift: number; factorization: Factorization } | undefined;
  private readonly counts = new Map<number, number>();
  private readonly norms: Pair<number>;
  private readonly work: Record<'x' | 'Kx' | 'Mx', Vector>;

  private constructor(
    private readonly host: Pair<HostMatrix>,
    private readonly onDevice: Pair<SparseMatrix>,
    /** The user's matrices are these times the ones held. */
    readonly units: Pair<number>,
    readonly stiffnessDiagonal: Float64Array,
    private readonly analysis: Analysis,
  ) {
    const normOf = (name: 'K' | 'M') => maximumNorm(rowSums(host[name], Math.abs)) / units[name];
    const vector = () => vectorIn(onDevice.K.space, 'double');
    this.space = onDevice.K.space;
    this.norms = { K: normOf('K'), M: normOf('M') };
    this.work = { x: vector(), Kx: vector(), Mx: vector() };
  }

  static async upload(device: Device, K: HostMatrix, M: HostMatrix, analysis: Analysis): Promise<Pencil> {
    const [stiffness, mass] = [diagonalOf(K), diagonalOf(M)];
    const massless = mass.findIndex((value) => !(value > 0));
    if (massless >= 0) throw new InputError(`unknown ${massless + 1} has no positive mass`);
    const ofMass = powerOfTwoNear(median(mass));
    const typical = median(
      stiffness.map((value, row) => value / (mass[row] as number)).filter((ratio) => ratio > 0),
    );
    const units = { K: ofMass * powerOfTwoNear(typical), M: ofMass };
    const upload = (A: HostMatrix, unit: number) =>
      SparseMatrix.upload(device, { ...A, values: scaled(A.values, 1 / unit) });
    const onDevice = { K: await upload(K, units.K), M: await upload(withoutZeros(M), units.M) };
    return new Pencil({ K, M }, onDevice, units, scaled(stiffness, 1 / units.K), analysis);
  }

  /** The relative rounding of the device's doubles. */
  get rounding(): number {
    return this.space.device.info.backend === 'webgpu' ? 2 ** -47 : Number.EPSILON;
  }

  /** wᵀMw, with all its digits however small w is. It sets Mw. */
  async massSquare(Mw: Vector, w: Vector): Promise<number> {
    this.onDevice.M.apply(Mw, w);
    const square = await realDot(w, Mw);
    if (!(Math.abs(square) < FAINT)) return square;
    setScaled(this.work.x, 1 / FAINT, w);
    return FAINT * (await realDot(this.work.x, Mw));
  }

  /** Throws a SingularMatrixError if the shift is an eigenvalue, to rounding. */
  async factorAt(shift: number): Promise<Factorization> {
    if (this.present?.shift === shift) return this.present.factorization;
    this.present?.factorization.free();
    this.present = undefined;
    const { host, units, space, analysis } = this;
    const values = plus(scaled(host.K.values, 1 / units.K), -shift / units.M, host.M.values);
    this.factorizations++;
    const factorization = await factorize(space.device, analysis, { ...host.K, values });
    this.present = { shift, factorization };
    this.counts.set(shift, factorization.negativeEigenvalues);
    return factorization;
  }

  /** By Sylvester's law of inertia they are as many as the negative pivots of K − σM. */
  async eigenvaluesBelow(shift: number): Promise<number> {
    return this.counts.get(shift) ?? (await this.factorAt(shift)).negativeEigenvalues;
  }

  /** X = (K − σM)⁻¹ B, for blocks. */
  async solve(shift: number, X: Vector, B: Vector): Promise<void> {
    const { device, length } = this.space;
    const { x, Kx, Mx } = this.work;
    const factorization = await this.factorAt(shift);
    factorization.apply(X, B);
    this.solves += B.length / length;
    for (let step = 0; step < this.refinements; step++) {
      await device.scope(() => {
        const [R, correction] = [device.array('f64', B.length), device.array('f64', B.length)];
        for (let column = 0; column < B.length / length; column++) {
          getColumn(x, X, column);
          this.multiply(x);
          axpby(-shift, Mx, 1, Kx);
          setColumn(R, column, Kx);
        }
        axpby(1, B, -1, R);
        factorization.apply(correction, R);
        axpby(1, correction, 1, X);
      });
    }
  }

  private multiply(x: Vector): void {
    this.onDevice.K.apply(this.work.Kx, x);
    this.onDevice.M.apply(this.work.Mx, x);
  }

  /** Rayleigh's quotient λ, and the backward error ‖Kφ − λMφ‖ / ((‖K‖ + |λ|‖M‖) ‖φ‖). */
  async judge(phi: Vector): Promise<{ value: number; residual: number }> {
    const { Kx, Mx } = this.work;
    this.multiply(phi);
    const value = (await realDot(phi, Kx)) / (await realDot(phi, Mx));
    axpby(-value, Mx, 1, Kx);
    const miss = Math.sqrt((await norm2(Kx)) / (await norm2(phi)));
    return { value, residual: miss === 0 ? 0 : miss / (this.norms.K + Math.abs(value) * this.norms.M) };
  }
}
