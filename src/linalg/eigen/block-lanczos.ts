/**
 * Block Lanczos on  S = (K − σM)⁻¹ M,  which is symmetric in the inner product of M. Its eigenvalues are θ = 1/(λ − σ),
 * so the largest are the modes just above σ. Each step solves for a block of vectors at once, and orthonormalises the
 * results one by one against all others (Ruhe's band form). A full basis shrinks to its best Ritz vectors (thick restart).
 *
 * With V the vectors that S has been applied to, and F those that it has not:  S V = V T + F C.
 */
import { InputError } from '../../io/input-error.js';
import { Basis, type Numbers } from '../basis.js';
import { norm } from '../host/matrices.js';
import { type Vector, vectorIn } from '../operator.js';
import { setRandom, setScaled } from '../vectors.js';
import { type DensePair, symmetricEigenpairs } from './dense.js';
import type { FoundModes } from './found-modes.js';
import { getColumn, type Pencil, setColumn } from './pencil.js';

/** For ‖Sφ − θφ‖ / θ. */
const TOLERANCE = 1e-11;

/** Rounding is relative to the largest |θ|, so a run leaves those that are this much smaller to a later one. */
const RANGE = 1e4;

const FIRST_STEPS = 4;
const MOST_RESTARTS = 200;
const MOST_PASSES = 4;

/** A vector of which fewer roundings than these are left lies in the basis. */
const DEPENDENT = 16;

export interface LanczosSize {
  /** The vectors of a step. A run finds at least so many copies of a repeated eigenvalue. */
  block: number;
  /** The most vectors in V and F. */
  window: number;
}

interface RitzPair extends DensePair {
  /** Its column of C, whose length is its residual. */
  coupling: Float64Array;
}

/** A negative shift is as near to zero as rounding allows. Eigenvalues that are much nearer all have the same θ. */
function failure(shift: number, lowest: number): Error {
  if (shift > 0 || lowest > -shift)
    return new Error(`the search for modes did not converge in ${MOST_RESTARTS} restarts`);
  return new InputError(
    'the lowest eigenvalues are too close to zero for double precision to tell apart: ' +
      'the structure is too slender, or nearly a mechanism',
  );
}

export class BlockLanczos {
  private basis: Basis;
  private spare: Basis;
  /** Of T and C, one for each vector of V. Only the entries from the diagonal down count. */
  private columns: Float64Array[] = [];
  private size = 0;
  private seed = 0;
  private readonly w: Vector;
  private readonly Mw: Vector;
  /** M F, and S F. */
  private readonly sources: Vector;
  private readonly images: Vector;
  private readonly overlaps: Record<'found' | 'basis', Numbers>;

  constructor(
    private readonly pencil: Pencil,
    private readonly found: FoundModes,
    private readonly sizes: LanczosSize,
  ) {
    const { space } = pencil;
    const array = (length: number) => space.device.array('f64', length);
    this.basis = new Basis(space, 'double', sizes.window);
    this.spare = new Basis(space, 'double', sizes.window);
    [this.w, this.Mw] = [vectorIn(space, 'double'), vectorIn(space, 'double')];
    [this.sources, this.images] = [array(sizes.block * space.length), array(sizes.block * space.length)];
    this.overlaps = { found: array(found.capacity), basis: array(sizes.window) };
  }

  /**
   * From new random vectors, to at most `wanted` of the lowest pairs above the shift that are not yet found. It gives their
   * vectors in turn, in one array. If an eigenvalue just below the shift drowns them all, it gives only where the first lies.
   */
  async run(shift: number, wanted: number): Promise<{ vectors: Iterable<Vector> } | { firstValue: number }> {
    const { block, window } = this.sizes;
    [this.columns, this.size] = [[], 0];
    for (let column = 0; column < block; column++) await this.appendRandom(column);

    for (let restarts = 0; ;) {
      await this.step(shift);
      const done = this.columns.length;
      const isComplete = this.size === done;
      const isFull = this.size + Math.min(block, this.room) > window;
      // Eigenvalues next to the shift converge in the first steps, and the others not before twice their number.
      if (done > FIRST_STEPS * block && done < 2 * wanted && !isComplete && !isFull) continue;

      const pairs = this.ritzPairs();
      const largest = Math.max(...pairs.map(({ value }) => Math.abs(value)));
      const hasConverged = ({ value, coupling }: RitzPair) =>
        value > 0 && norm(coupling) <= TOLERANCE * value + this.pencil.rounding * largest;
      const first = pairs[0] as RitzPair;
      const sought = pairs.slice(0, wanted).filter(({ value }) => RANGE * value >= largest);

      if (isComplete || (sought.length < done && [first, ...sought].every(hasConverged)))
        return sought.length > 0
          ? { vectors: this.vectorsOf(sought) }
          : { firstValue: shift + 1 / first.value };
      if (isFull) {
        const others = pairs.slice(wanted).sort((a, b) => Math.abs(b.value) - Math.abs(a.value));
        this.restart(
          [...pairs.slice(0, wanted), ...others].slice(0, Math.floor((window + wanted) / 2) - block),
        );
        if (++restarts > MOST_RESTARTS) throw failure(shift, shift + 1 / first.value);
      }
    }
  }

  /** The dimensions that no vector spans yet. */
  private get room(): number {
    return this.pencil.space.length - this.found.size - this.size;
  }

  private async step(shift: number): Promise<void> {
    const { device } = this.pencil.space;
    await this.pencil.factorAt(shift);
    await device.phase('solves', () => this.pencil.solve(shift, this.images, this.sources));
    await device.phase('orthogonalisation', async () => {
      const fresh = this.size - this.columns.length;
      for (let column = 0; column < fresh; column++) {
        getColumn(this.w, this.images, column);
        const { coefficients, length } = await this.orthogonalise();
        this.columns.push(coefficients);
        if (length > 0 && this.room > 0) {
          coefficients[this.size] = length;
          this.append(column, length);
        } else await this.appendRandom(column);
      }
    });
  }

  /** Gram-Schmidt on w, repeated while it takes away more than it leaves. The length is zero if nothing is left. */
  private async orthogonalise(): Promise<{ coefficients: Float64Array; length: number }> {
    const { w, Mw, found, overlaps, pencil } = this;
    const coefficients = new Float64Array(this.sizes.window);
    let [removed, negligible] = [Infinity, 0];
    for (let pass = 0; pass <= MOST_PASSES; pass++) {
      const square = await pencil.massSquare(Mw, w);
      if (!Number.isFinite(square)) throw new Error('the search for modes met a number that is not finite');
      if (square < -(negligible ** 2)) throw new InputError('the mass matrix is not positive definite');
      const length = Math.sqrt(Math.abs(square));
      if (length <= negligible) break;
      if (length > removed) return { coefficients, length };
      if (pass === 0) negligible = DEPENDENT * pencil.rounding * length;

      found.basis.project(overlaps.found, Mw, found.size);
      this.basis.project(overlaps.basis, Mw, this.size);
      found.basis.accumulate(w, -1, overlaps.found, found.size);
      this.basis.accumulate(w, -1, overlaps.basis, this.size);
      const inBasis = (await overlaps.basis.read()).subarray(0, this.size);
      inBasis.forEach((overlap, k) => ((coefficients[k] as number) += overlap));
      removed = Math.hypot(norm(inBasis), norm((await overlaps.found.read()).subarray(0, found.size)));
    }
    return { coefficients, length: 0 };
  }

  /** w, normalised, becomes that column of F. */
  private append(column: number, length: number): void {
    const { w, Mw } = this;
    this.basis.set(this.size++, w, this.overlaps.basis.write([1 / length]));
    setScaled(w, 1 / length, Mw);
    setColumn(this.sources, column, w);
  }

  private async appendRandom(column: number): Promise<void> {
    if (this.room === 0) return;
    setRandom(this.w, this.seed++);
    const { length } = await this.orthogonalise();
    if (length === 0) throw new InputError('the mass matrix is singular to double precision');
    this.append(column, length);
  }

  /** With the largest θ first. */
  private ritzPairs(): RitzPair[] {
    const { columns } = this;
    const entry = (i: number, j: number) => (columns[j] as Float64Array)[i] as number;
    return symmetricEigenpairs(columns.length, entry).map(({ value, vector }) => ({
      value,
      vector,
      coupling: new Float64Array(this.size - columns.length).map((_, k) =>
        vector.reduce((sum, weight, j) => sum + entry(columns.length + k, j) * weight, 0),
      ),
    }));
  }

  private combine(weights: Float64Array): Vector {
    this.w.clear();
    this.basis.accumulate(this.w, 1, this.overlaps.basis.write(weights), weights.length);
    return this.w;
  }

  private *vectorsOf(pairs: readonly RitzPair[]): Generator<Vector> {
    for (const { vector } of pairs) yield this.combine(vector);
  }

  /** V becomes these Ritz vectors, so T is diagonal. F stays. */
  private restart(kept: readonly RitzPair[]): void {
    const weights = kept.map(({ vector }) => vector);
    for (let k = this.columns.length; k < this.size; k++) weights.push(new Float64Array(k + 1).fill(1, k));
    weights.forEach((vector, k) => this.spare.set(k, this.combine(vector)));
    [this.basis, this.spare] = [this.spare, this.basis];
    this.size = weights.length;
    this.columns = kept.map(({ value, coupling }, k) => {
      const column = new Float64Array(this.sizes.window);
      column[k] = value;
      column.set(coupling, kept.length);
      return column;
    });
  }
}
