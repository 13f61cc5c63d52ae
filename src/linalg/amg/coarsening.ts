/**
 * One step down the hierarchy: a prolongator P, the restriction R = Pᵀ, and the Galerkin operator R(AP).
 *
 * The Galerkin products are in double whatever the precision of the cycle. The smallest eigenvalues of a coarse operator
 * are what is left of sums over millions of fine entries, and in single precision they would be lost in the rounding.
 */
import type { Precision } from '../../compute/program.js';
import { SparseMatrix } from '../sparse/matrix.js';
import { matrixProduct, multiplyInto } from '../sparse/product.js';
import { Transposition } from '../sparse/transposition.js';
import { tentativeProlongator } from './aggregates.js';
import { filteredJacobiStep } from './strength.js';
import { upwind } from './upwinding.js';

/** With more aggregates than this for each row, another level costs more than it gains. */
const STALLED = 0.75;
/**
 * Entries of AP for each of A, which is below 2 on a mesh. Where neighbours share few neighbours, as in a network,
 * smoothing would make the coarse operator dense, so P is left plain. That never gives more than 1.
 */
const MOST_FILL = 3;
/** For a matrix whose rows are only ever gathered. */
const CSR = { stride: 1, threadsPerRow: 1 };

export interface CoarseningOptions {
  /** `plain` leaves it unsmoothed, which keeps an M-matrix one. That suits upwinded convection. */
  prolongator: 'smoothed' | 'plain';
  /** For convection, with a positive diagonal: every coarse operator is made an M-matrix. */
  upwinds: boolean;
  /** A connection is strong from this fraction of its row's strongest. */
  threshold: number;
  /** Of the matrices and vectors in the cycle. */
  precision: Precision;
  /** Runs each part of the set-up, for example in a phase of its own. */
  part: <T>(name: string, work: () => Promise<T>) => Promise<T>;
}

async function prolongatorFor(
  A: SparseMatrix,
  options: CoarseningOptions,
): Promise<SparseMatrix | undefined> {
  const { prolongator, threshold, precision, part } = options;
  const J = await part('strength', () => filteredJacobiStep(A, threshold, precision));
  const T = await part('aggregates', () => tentativeProlongator(J));
  const { rows, columns } = T.pattern;

  let P: SparseMatrix | undefined;
  if (columns > 0 && columns <= STALLED * rows) {
    P = prolongator === 'plain' ? T : await part('prolongator', () => matrixProduct(J, T, { precision }));
  }
  J.free();
  if (P !== T) T.free();
  return P;
}

export class Coarsening {
  readonly coarse: SparseMatrix;

  private constructor(
    /** Without the rows that R does not read. */
    private readonly A: SparseMatrix,
    readonly P: SparseMatrix,
    readonly R: SparseMatrix,
    private readonly AP: SparseMatrix,
    private readonly galerkin: SparseMatrix,
    upwinds: boolean,
  ) {
    this.coarse = upwinds ? SparseMatrix.zeros(galerkin.pattern, 'double', galerkin.components) : galerkin;
    this.stabilise();
  }

  /** There is none if the coarsening stalls, or if the smoother leaves nothing to do. */
  static async of(fine: SparseMatrix, options: CoarseningOptions): Promise<Coarsening | undefined> {
    const { part } = options;
    const P = await prolongatorFor(fine, options);
    if (!P) return undefined;
    const A = new SparseMatrix(fine.pattern.onlyRowsOf(P.pattern), fine.values);
    const AP = await part('product AP', () => matrixProduct(A, P, { precision: 'double', layout: CSR }));
    if (AP.pattern.size.entries > MOST_FILL * fine.pattern.size.entries) {
      for (const spent of [P, AP, A.pattern.spans]) spent.free();
      return Coarsening.of(fine, { ...options, prolongator: 'plain' });
    }
    const R = await part('restriction', async () => (await Transposition.of(P)).detach());
    const galerkin = await part('product R(AP)', () => matrixProduct(R, AP, { precision: 'double' }));
    return new Coarsening(A, P, R, AP, galerkin, options.upwinds);
  }

  refresh(): void {
    multiplyInto(this.AP, this.A, this.P);
    multiplyInto(this.galerkin, this.R, this.AP);
    this.stabilise();
  }

  private stabilise(): void {
    if (this.coarse !== this.galerkin) upwind(this.coarse.values, this.galerkin);
  }

  free(): void {
    for (const matrix of [this.P, this.R, this.AP, this.galerkin]) matrix.free();
    this.coarse.values.free();
    this.A.pattern.spans.free();
  }
}
