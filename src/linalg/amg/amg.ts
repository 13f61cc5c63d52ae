/** Algebraic multigrid by smoothed aggregation, set up on the device. See docs/multigrid.md. */
import { InputError } from '../../io/input-error.js';
import type { AdjointableOperator, Operator } from '../operator.js';
import { checkDiagonal } from '../preconditioners/jacobi.js';
import type { SparseMatrix } from '../sparse/matrix.js';
import { setScaled } from '../vectors.js';
import { Coarsening, type CoarseningOptions } from './coarsening.js';
import { cycle, type Stage } from './cycle.js';
import { DenseInverse } from './dense-inverse.js';
import { Level } from './level.js';
import { scaleFor } from './scale.js';
import { dampingsOf, type Smoother } from './smoother.js';

/** A level of this size is inverted, at the price of a launch for each row. */
const MOST_DENSE_ROWS = 100;
/** Pivots below this fraction of the fine diagonal entries that were summed into them count as zero. */
const ROUNDOFF = { double: 1e-11, single: 3e-6 };

export interface AmgOptions extends Partial<CoarseningOptions> {
  /** `chebyshev`, or for convection (a plain prolongator, or `upwinds`) `jacobi`, which bears a complex spectrum. */
  smoother?: Smoother;
  /** Before the coarse correction, and again after it. */
  sweeps?: number;
  /** Also keeps the transposed operators, for BiCG and QMR. */
  adjoint?: boolean;
}

export interface AmgSummary {
  levels: { rows: number; entries: number }[];
  /** The entries of all levels, over those of the finest. */
  operatorComplexity: number;
}

/** `apply` is one V-cycle. */
export interface Amg extends Operator {
  readonly summary: AmgSummary;
  /** Follows a change in the values of A, keeping the prolongators. It only launches kernels. */
  refresh(): void;
  /** For a hierarchy that is replaced before its scope ends. */
  free(): void;
}

const justRun: CoarseningOptions['part'] = (_, work) => work();

function withDefaults({ prolongator = 'smoothed', upwinds = false, ...given }: AmgOptions) {
  const { threshold = 0.3, precision = 'single', sweeps = 2, part = justRun } = given;
  const { smoother = prolongator === 'plain' || upwinds ? 'jacobi' : 'chebyshev' } = given;
  if (!(threshold > 0 && threshold <= 1)) throw new RangeError('the threshold must be above 0 and at most 1');
  if (!Number.isInteger(sweeps) || sweeps < 1) throw new RangeError('a cycle needs at least one sweep');
  return { prolongator, upwinds, threshold, precision, sweeps, part, smoother };
}

async function checkMatrix(A: SparseMatrix): Promise<void> {
  const { rows, columns } = A.pattern;
  if (rows !== columns)
    throw new InputError(`AMG needs a square matrix, and this one is ${rows} by ${columns}`);
  await checkDiagonal(A, 'AMG');
}

function summaryOf(hierarchy: readonly Level[]): AmgSummary {
  const levels = hierarchy.map(({ A: { pattern } }) => ({
    rows: pattern.rows,
    entries: pattern.size.entries,
  }));
  const total = levels.reduce((sum, { entries }) => sum + entries, 0);
  return { levels, operatorComplexity: total / Math.max(1, levels[0]?.entries ?? 0) };
}

export function amg(
  A: SparseMatrix,
  options: AmgOptions & { adjoint: true },
): Promise<Amg & AdjointableOperator>;
export function amg(A: SparseMatrix, options?: AmgOptions): Promise<Amg>;
export async function amg(A: SparseMatrix, options: AmgOptions = {}): Promise<Amg> {
  const chosen = withDefaults(options);
  await checkMatrix(A);
  const scale = await scaleFor(A);
  const settings = { ...chosen, components: A.components, scale, roundoff: ROUNDOFF[A.values.precision] };

  const levels: Level[] = [];
  for (let operator: SparseMatrix | undefined = A; operator;) {
    const isSmall: boolean = operator.pattern.rows <= MOST_DENSE_ROWS;
    const inverse = isSmall ? await DenseInverse.of(operator) : undefined;
    const coarsening: Coarsening | undefined = isSmall ? undefined : await Coarsening.of(operator, chosen);
    const level = new Level(operator, { coarsening, inverse }, settings);
    level.refreshStage(levels.at(-1));
    levels.push(level);
    operator = coarsening?.coarse;
  }

  const dampings = dampingsOf(chosen.smoother, chosen.sweeps);
  const cycleOver = (stages: Stage[]): Operator => ({
    space: A.space,
    apply(result, source) {
      // A⁻¹ = √s (sA)⁻¹ √s
      setScaled((stages[0] as Stage).b, Math.sqrt(scale), source);
      setScaled(result, Math.sqrt(scale), cycle(stages, dampings));
    },
  });
  const adjointStages = [];
  if (options.adjoint) for (const level of levels) adjointStages.push(await level.adjointStage());

  return {
    ...cycleOver(levels.map(({ stage }) => stage)),
    ...(options.adjoint && { adjoint: cycleOver(adjointStages) }),
    summary: summaryOf(levels),
    refresh() {
      levels.forEach((level, depth) => {
        level.refreshStage(levels[depth - 1]);
        level.refreshCoarse();
      });
    },
    free: () => levels.forEach((level) => level.free()),
  };
}
