/** One level of the hierarchy: its operator, and what a cycle uses in its place, scaled and rounded. */
import { type Precision, REAL_TYPE } from '../../compute/program.js';
import type { Vector } from '../operator.js';
import { SparseMatrix } from '../sparse/matrix.js';
import { Transposition } from '../sparse/transposition.js';
import { setScaled } from '../vectors.js';
import type { Coarsening } from './coarsening.js';
import type { Stage } from './cycle.js';
import type { DenseInverse } from './dense-inverse.js';
import { measureRows, type RowMeasures, type Smoother } from './smoother.js';

/** What all levels of a hierarchy share. */
export interface LevelSettings {
  precision: Precision;
  components: number;
  smoother: Smoother;
  /** The cycle works with this multiple of each operator. */
  scale: number;
  /** A generous bound on the relative error of the finest operator's entries. */
  roundoff: number;
}

/** A level has a coarser one, or an inverse, or else is only smoothed. */
export interface Below {
  coarsening?: Coarsening | undefined;
  inverse?: DenseInverse | undefined;
}

export class Level {
  readonly stage: Stage;
  private readonly rounded: SparseMatrix;
  private readonly measures: RowMeasures;
  private transposition: Transposition | undefined;

  constructor(
    readonly A: SparseMatrix,
    private readonly below: Below,
    private readonly settings: LevelSettings,
  ) {
    const { precision, components } = settings;
    const { device, rows } = A.pattern;
    const perRow = (count: number) => device.array(REAL_TYPE[precision], count * rows);
    const forVectors = ({ pattern, values }: SparseMatrix) => new SparseMatrix(pattern, values, components);
    const { coarsening, inverse } = below;

    this.rounded = SparseMatrix.zeros(A.pattern, precision);
    this.measures = { weights: perRow(1), noise: perRow(1) };
    this.stage = {
      b: perRow(components),
      iterates: [perRow(components), perRow(components)],
      weights: this.measures.weights,
      matrix: forVectors(inverse?.matrix ?? this.rounded),
      isInverse: inverse !== undefined,
      transfers: coarsening && { P: forVectors(coarsening.P), R: forVectors(coarsening.R) },
    };
  }

  /** Recomputes the next level's operator from this one's. */
  refreshCoarse(): void {
    this.below.coarsening?.refresh();
  }

  /** Brings the stage up to date with A. The finer level must have had its turn. */
  refreshStage(finer: Level | undefined): void {
    const { A, rounded, measures, settings } = this;
    setScaled(rounded.values, settings.scale, A.values);
    finer?.restrictNoise(measures.noise);
    measureRows(measures, rounded, { ...settings, inherits: finer !== undefined });
    this.below.inverse?.refresh(settings.scale, measures);
    this.transposition?.refresh();
  }

  private restrictNoise(coarse: Vector): void {
    this.below.coarsening?.R.apply(coarse, this.measures.noise);
  }

  /** It shares its vectors with `stage`, and follows every refresh. */
  async adjointStage(): Promise<Stage> {
    this.transposition ??= await Transposition.of(this.stage.matrix);
    return { ...this.stage, matrix: this.transposition.matrix };
  }

  /** All but A. */
  free(): void {
    const { stage, rounded, measures, below } = this;
    const arrays = [stage.b, ...stage.iterates, rounded.values, measures.weights, measures.noise];
    for (const owned of [...arrays, below.coarsening, below.inverse, this.transposition?.detach()])
      owned?.free();
  }
}
