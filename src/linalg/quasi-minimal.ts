/**
 * Quasi-minimal residual smoothing (Zhou and Walker, 1994), which turns BiCG into QMR and CGS into TFQMR. A rough method
 * has the iterate x + gap, with the residual w. After each of its steps x moves towards that. With τ = |b| at first:
 *
 *   c = τ² / (τ² + |w|²),   x ← x + c · gap,   gap ← (1 − c) gap,   r ← r + c(w − r),   τ² ← c|w|².
 *
 * So x is the mean of the rough iterates, each weighted by 1/|w|².
 */
import { Complex } from '../compute/language/index.js';
import type { Vector } from './operator.js';
import { DIVERGENCE } from './progress.js';
import { advance, descend, SCALARS } from './recurrences.js';
import { quotient, sweepsOver, type Workspace } from './sweep.js';

const names = { vectors: ['x', 'r', 'w', 'gap'], scalars: [...SCALARS, 'tau2', 'weight'] } as const;
const sweep = sweepsOver(names);

const begin = sweep({
  name: 'smoothingBegin',
  reads: ['r'],
  flopsPerReal: 2,
  norms: { residual2: ({ r }) => r.norm2() },
  then: ({ residual2 }) => ({ scalars: { tau2: new Complex(residual2) } }),
});

/** x and r do not show it when the rough method diverges: they only stand still. */
const weigh = sweep({
  name: 'smoothingWeigh',
  reads: ['w'],
  flopsPerReal: 2,
  norms: { rough2: ({ w }) => w.norm2() },
  then({ rough2 }, { tau2 }) {
    const weight = quotient(tau2, tau2.add(new Complex(rough2)));
    return {
      scalars: { weight, tau2: weight.scale(rough2) },
      breakdowns: { diverged: tau2.re.gt(0).and(weight.re.lt(DIVERGENCE.double ** -2)) },
    };
  },
});

const moveTowardsRough = sweep({
  name: 'smoothingMove',
  reads: ['x', 'r', 'w', 'gap'],
  writes: ['x', 'r', 'gap'],
  flopsPerReal: 8,
  update: ({ x, r, w, gap }, { weight }) => ({
    x: x.plus(weight, gap),
    gap: gap.minus(weight, gap),
    r: r.minus(weight, r).plus(weight, w),
  }),
});

/** What a smoothed method needs. w starts as b, and the gap as zero. */
export const SMOOTHING = { scalars: names.scalars, begin };

/** The rough method takes the step αp, and x follows. */
export function smoothedStep(
  workspace: Workspace<(typeof names.vectors)[number]>,
  p: Vector,
  Ap: Vector,
): void {
  const { w, gap } = workspace.vectors;
  advance(workspace, gap, p);
  descend(workspace, w, Ap);
  weigh(workspace);
  moveTowardsRough(workspace);
}
