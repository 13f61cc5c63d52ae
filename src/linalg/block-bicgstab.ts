/**
 * Block BiCGStab, for any regular A and n right-hand sides (El Guennouni, Jbilou and Sadok), with the residuals kept as
 * QC and Q orthonormal, as in block CG. From QC = B and P = Q, with the first Q as the shadow R̂ and G = R̂†AP:
 *
 *   α = G⁻¹R̂†Q,   T = Q − APα,   ω ≈ tr (AT)†T / tr (AT)†AT,   X ← X + (Pα + ωT)C,
 *   QS ← T − ωAT,   β = −G⁻¹R̂†AT,   P ← QS + (P − ωAP)β,   C ← SC.
 *
 * The block r holds T and QS in turn. R̂†T is zero but for rounding. It is summed all the same, for what it holds
 * would otherwise stay in the residual for good.
 */
import { lengthenedSmoothing } from './bicgstab.js';
import { SmallMatrix } from './block-matrix.js';
import { blockMethodOver } from './block-sweep.js';
import { isZero } from './sweep.js';

const { sweep, solver } = blockMethodOver(['shadow', 'p', 'Ap', 'Ar'], {
  C: 'upper',
  inverseS: 'upper',
  inverseG: 'full',
  /** R̂†QS */
  rho: 'full',
  alpha: 'full',
  beta: 'full',
  omega: 'diagonal',
  /** What P and T give to X. */
  stepOfP: 'full',
  stepOfT: 'upper',
  /** What r and their old values give to P and R̂, when r has been replaced. */
  fresh: 'upper',
  kept: 'diagonal',
});

/** It starts afresh if the shadow lacks a column: at first, or after one was dropped. */
const begin = sweep({
  name: 'blockBicgstabBegin',
  reads: ['shadow', 'r'],
  products: 1.5,
  sums: { gram: ['r', 'r', 'hermitian'], overlap: ['shadow', 'r', 'general'] },
  then({ gram, overlap }, _, floor) {
    const [zero, one] = [SmallMatrix.scalar(gram.size, 0), SmallMatrix.scalar(gram.size, 1)];
    const { factor: C, inverse: inverseS } = gram.cholesky(floor);
    const isFresh = overlap.diagonal.map(isZero).reduce((a, b) => a.or(b));
    const fresh = SmallMatrix.select(isFresh, inverseS, zero);
    const kept = SmallMatrix.select(isFresh, zero, one);
    return { matrices: { C, inverseS, rho: SmallMatrix.select(isFresh, C, overlap), fresh, kept } };
  },
});

const aim = sweep({
  name: 'blockBicgstabAim',
  reads: ['r', 'p', 'shadow'],
  writes: ['p', 'shadow'],
  products: 0.5,
  update({ r, p, shadow }, { fresh, kept }) {
    const Q = r.times(fresh);
    return { p: Q.plus(p, kept), shadow: Q.plus(shadow, kept) };
  },
});

const findStep = sweep({
  name: 'blockBicgstabFindStep',
  reads: ['shadow', 'Ap'],
  products: 1,
  sums: { G: ['shadow', 'Ap', 'general'] },
  then({ G }, { rho, inverseS, C }) {
    const inverseG = G.inverse();
    const alpha = inverseG.mul(rho).mul(inverseS);
    return { matrices: { inverseG, alpha, stepOfP: alpha.mul(C) } };
  },
});

const halfStep = sweep({
  name: 'blockBicgstabHalfStep',
  reads: ['r', 'Ap'],
  writes: ['r'],
  products: 1.5,
  update: ({ r, Ap }, { inverseS, alpha }) => ({ r: r.times(inverseS).minus(Ap, alpha) }),
});

const findSmoothing = sweep({
  name: 'blockBicgstabFindSmoothing',
  reads: ['shadow', 'r', 'Ar'],
  products: 2,
  sums: {
    shadowT: ['shadow', 'r', 'general'],
    shadowAT: ['shadow', 'Ar', 'general'],
    overlap: ['Ar', 'r', 'trace'],
    T2: ['r', 'r', 'trace'],
    AT2: ['Ar', 'Ar', 'trace'],
  },
  then({ shadowT, shadowAT, overlap, T2, AT2 }, { inverseG, C }) {
    const omega = lengthenedSmoothing(overlap.at(0, 0), T2.at(0, 0).re, AT2.at(0, 0).re);
    return {
      matrices: {
        omega: SmallMatrix.scalar(C.size, omega),
        rho: shadowT.sub(shadowAT.scale(omega)),
        beta: inverseG.mul(shadowAT).map((entry) => entry.neg()),
        stepOfT: C.scale(omega),
      },
    };
  },
});

const descend = sweep({
  name: 'blockBicgstabDescend',
  reads: ['x', 'r', 'p', 'Ap', 'Ar'],
  writes: ['x', 'r', 'p'],
  products: 3,
  update({ x, r, p, Ap, Ar }, { omega, beta, stepOfP, stepOfT }) {
    const residual = r.minus(Ar, omega);
    return {
      x: x.plus(p, stepOfP).plus(r, stepOfT),
      r: residual,
      p: residual.plus(p.minus(Ap, omega), beta),
    };
  },
  sums: { gram: ['r', 'r', 'hermitian'] },
  then({ gram }, before, floor) {
    const { factor: S, inverse: inverseS } = gram.cholesky(floor);
    const C = S.mul(before.C);
    return {
      matrices: { C, inverseS },
      residuals: C,
      breakdowns: { noDescent: isZero(before.omega.at(0, 0)) },
    };
  },
});

export const blockBicgstab = solver({
  zeros: ['p', 'shadow'],
  begin(workspace) {
    begin(workspace);
    aim(workspace);
  },
  iterate(A, workspace) {
    const { r, p, Ap, Ar } = workspace.vectors;
    A.apply(Ap, p);
    findStep(workspace);
    halfStep(workspace);
    A.apply(Ar, r);
    findSmoothing(workspace);
    descend(workspace);
  },
});
