/**
 * Incomplete LU (Meijerink and van der Vorst):  M = (D + L) D⁻¹ (D + U),  with L and U strictly triangular, and equal
 * to A wherever the pattern of the factors has an entry. In this form the factors of Aᵀ are those of A transposed, so
 * M is symmetric if A is, and positive definite if the pivots D are positive too.
 *
 * They need not be, even where A is positive definite. Then A + α diag(A) is factored in its place (Manteuffel).
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { findEntry, transposed } from '../host/matrices.js';
import type { AdjointableOperator, Operator, Space, Vector } from '../operator.js';
import type { HostMatrix } from '../sparse/host-matrix.js';
import { PreconditionerError, ZeroPivotError } from './errors.js';
import { withFill } from './fill.js';
import { checkPivots, eliminate, NO_ROW, startFactors, substitute } from './ilu-kernels.js';
import { Schedule, type Triangle } from './levels.js';

/** The values of α that are tried in turn. */
const SHIFTS = [0, ...Array.from({ length: 20 }, (_, doublings) => 2 ** (doublings - 10))];

const REMEDIES = [
  'try the preconditioner ilu1, or none with gmres, or reorder the rows',
  'try the preconditioner none with gmres, or reorder the rows',
] as const;

export interface IluOptions {
  fill: 0 | 1;
  symmetric: boolean;
  /** M must be positive definite, as for CG. */
  definite?: boolean;
  /** A is known to be singular, so that its own last pivot may be zero. */
  singular?: boolean;
}

/** M⁻¹. */
export class IncompleteLu implements AdjointableOperator {
  readonly space: Space;
  /** α */
  shift = 0;
  private readonly pattern: Record<'rowStart' | 'diagonal' | 'column', DeviceArray<'u32'>>;
  private readonly values: DeviceArray<'f64'>;
  private readonly factors: DeviceArray<'f64'>;
  private readonly faults: DeviceArray<'u32'>;
  private readonly schedules: Record<Triangle, Schedule>;
  private transpose: IncompleteLu | undefined;

  private constructor(
    private readonly device: Device,
    /** A, on the pattern of the factors. */
    private readonly filled: HostMatrix,
    private readonly symmetric: boolean,
  ) {
    const { rows, rowStart, column, values } = filled;
    const upload = (indices: Uint32Array) => device.array('u32', indices.length).write(indices);
    const diagonal = new Uint32Array(rows).map((_, row) => findEntry(filled, row, row) as number);
    this.space = { device, length: rows, numbers: 'real' };
    this.pattern = { rowStart: upload(rowStart), diagonal: upload(diagonal), column: upload(column) };
    this.values = device.array('f64', values.length).write(values);
    this.factors = device.array('f64', values.length);
    this.faults = device.array('u32', 2);
    this.schedules = {
      lower: new Schedule(device, filled, 'lower'),
      upper: new Schedule(device, filled, 'upper'),
    };
  }

  /** Throws a ZeroPivotError where the factors do not exist. */
  static async of(device: Device, matrix: HostMatrix, options: IluOptions): Promise<IncompleteLu> {
    const { fill, symmetric, definite, singular } = options;
    const ilu = new IncompleteLu(device, withFill(matrix, fill, symmetric), symmetric);
    for (const shift of SHIFTS) {
      ilu.factorise(shift);
      const [zero = NO_ROW, negative = NO_ROW] = await ilu.faults.read();
      const needsShift = (definite && negative < zero) || (singular && zero === matrix.rows - 1);
      if (needsShift) continue;
      if (zero !== NO_ROW) throw new ZeroPivotError(`ILU(${fill})`, zero, REMEDIES[fill]);
      return ilu;
    }
    throw new PreconditionerError(
      `ILU(${fill}) finds no positive pivots, so the matrix is not positive definite; try gmres`,
    );
  }

  /** It only launches kernels. */
  private factorise(shift: number): void {
    const { device, pattern, values, factors, faults, space } = this;
    this.shift = shift;
    device.launch(startFactors, space.length, { factors, faults, values, pattern, shift });
    eliminate(this.schedules.lower, { factors, pattern });
    device.launch(checkPivots, space.length, { faults, factors, values, diagonal: pattern.diagonal });
  }

  apply(result: Vector, source: Vector): void {
    const { factors, pattern } = this;
    for (const triangle of ['lower', 'upper'] as const) {
      substitute(this.schedules[triangle], { x: result, b: source, factors, pattern, triangle });
    }
  }

  /** It is made when it is first asked for, which must not be during a recording. */
  get adjoint(): Operator {
    if (this.symmetric) return this;
    if (!this.transpose) {
      this.transpose = new IncompleteLu(this.device, transposed(this.filled), false);
      this.transpose.factorise(this.shift);
    }
    return this.transpose;
  }
}
