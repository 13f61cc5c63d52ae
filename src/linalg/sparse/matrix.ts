/** A sparse matrix on the device: a pattern, and a value for each of its slots. */
import type { Device } from '../../compute/device.js';
import {
  constant,
  integers,
  kernel,
  type Parameter,
  type RealArray,
  reads,
  reals,
  struct,
  writes,
} from '../../compute/kernel.js';
import { type ArrayView, type Int, Real, variable } from '../../compute/language/index.js';
import { type Precision, REAL_TYPE } from '../../compute/program.js';
import type { Operator, Space, Vector } from '../operator.js';
import type { HostMatrix } from './host-matrix.js';
import { fillsPattern, type Layout, Pattern, type PatternView, readsPattern } from './pattern.js';
import { rowKernel } from './row-kernel.js';

/** The places of an item's components, in a vector that holds them side by side. */
export function placesOf(item: Int, components: number): Int[] {
  return Array.from({ length: components }, (_, component) => item.mul(components).add(component));
}

function componentsOf(vector: ArrayView<Real>, item: Int, components: number): Real[] {
  return placesOf(item, components).map((place) => vector.at(place));
}

export function zeroSums(precision: Precision, count: number): Real[] {
  return Array.from({ length: count }, () => Real.of(precision, 0));
}

/** Adds aᵢⱼxⱼ to the sum of each component, in the precision of the sums. */
export function withTerm(sums: Real[], value: Real, x: ArrayView<Real>, column: Int): Real[] {
  const components = componentsOf(x, column, sums.length);
  return sums.map((sum, k) => value.to(sum.precision).fma((components[k] as Real).to(sum.precision), sum));
}

const product = rowKernel({
  name: 'sparseProduct',
  parameters: {
    result: writes(reals()),
    values: reads(reals()),
    source: reads(reals()),
    components: constant<number>(),
  },
  cost: ({ result, values, source, components }) => ({
    row: { flops: 0, bytes: components * (result.elementBytes + source.elementBytes) },
    entry: { flops: 2 * components, bytes: values.elementBytes },
  }),
  zeros: ({ result, components }) => zeroSums(result.precision, components),
  add: (sums, { slot, column }, { values, source }) => withTerm(sums, values.at(slot), source, column),
  finish(row, sums, { result, components }) {
    placesOf(row, components).forEach((place, k) => result.set(place, sums[k] as Real));
  },
});

const arrange = kernel({
  name: 'arrangeRows',
  parameters: {
    pattern: fillsPattern(),
    values: writes(reals()),
    rowStart: reads(integers()),
    givenColumn: reads(integers()),
    givenValues: reads(reals()),
  },
  cost: ({ pattern, values }) => ({ flops: 0, bytes: pattern.meanLength * (16 + values.elementBytes) }),
  body(row, { pattern, values, rowStart, givenColumn, givenValues }) {
    const given = variable(rowStart.at(row));
    pattern.forEachEntry(row, (slot) => {
      pattern.setColumn(slot, givenColumn.at(given.get()));
      values.set(slot, givenValues.at(given.get()).to(values.precision));
      given.update((entry) => entry.add(1));
    });
  },
});

/** As an operator it acts alike on each of the `components` that a vector holds side by side for every row. */
export class SparseMatrix implements Operator {
  readonly space: Space;

  constructor(
    readonly pattern: Pattern,
    readonly values: RealArray,
    readonly components = 1,
  ) {
    this.space = { device: pattern.device, length: pattern.rows * components, numbers: 'real' };
  }

  static zeros(pattern: Pattern, precision: Precision, components = 1): SparseMatrix {
    return new SparseMatrix(
      pattern,
      pattern.device.array(REAL_TYPE[precision], pattern.size.slots),
      components,
    );
  }

  static async upload(
    device: Device,
    host: HostMatrix,
    { precision = 'double', layout }: { precision?: Precision; layout?: Layout } = {},
  ): Promise<SparseMatrix> {
    const { rows, rowStart } = host;
    const lengths = device.array('u32', rows);
    lengths.write(rowStart.subarray(1).map((end, row) => end - (rowStart[row] as number)));
    const matrix = SparseMatrix.zeros(await Pattern.withLengths(lengths, host.columns, layout), precision);
    lengths.free();
    await device.scope(() =>
      device.launch(arrange, rows, {
        pattern: matrix.pattern,
        values: matrix.values,
        rowStart: device.array('u32', rows + 1).write(rowStart),
        givenColumn: device.array('u32', host.column.length).write(host.column),
        givenValues: device.array('f64', host.values.length).write(host.values),
      }),
    );
    return matrix;
  }

  async download(): Promise<HostMatrix> {
    const { rows, columns, layout, size } = this.pattern;
    const spans = await this.pattern.spans.read();
    const stored = { column: await this.pattern.column.read(), values: await this.values.read() };
    const rowStart = new Uint32Array(rows + 1);
    const [column, values] = [new Uint32Array(size.entries), new Float64Array(size.entries)];
    for (let row = 0, entry = 0; row < rows; row++) {
      const end = spans[2 * row + 1] as number;
      for (let slot = spans[2 * row] as number; slot < end; slot += layout.stride, entry++) {
        column[entry] = stored.column[slot] as number;
        values[entry] = stored.values[slot] as number;
      }
      rowStart[row + 1] = entry;
    }
    return { rows, columns, rowStart, column, values };
  }

  /** The matrix need not be square. */
  apply(result: Vector, source: Vector): void {
    product(this.pattern, { result, values: this.values, source, components: this.components });
  }

  /** With its pattern. */
  free(): void {
    this.pattern.free();
    this.values.free();
  }
}

/** A matrix as a kernel sees it. */
export interface MatrixView extends PatternView {
  values: ArrayView<Real>;
}

function matrixParameter(
  values: Parameter<RealArray, ArrayView<Real>>,
  pattern = readsPattern(),
): Parameter<SparseMatrix, MatrixView> {
  const parts = struct({ pattern, values });
  return {
    ...parts,
    declare(matrix) {
      const views = parts.declare(matrix);
      return { ...views.pattern, values: views.values };
    },
  };
}

export const readsMatrix = () => matrixParameter(reads(reals()));
export const writesValues = () => matrixParameter(writes(reals()));
/** Both its columns and its values. */
export const fillsMatrix = () => matrixParameter(writes(reals()), fillsPattern());
