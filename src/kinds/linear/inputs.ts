/** From the files of a `linear.solve` to its system. */
import type { ByteSource } from '../../io/byte-source.js';
import { blaming, InputError } from '../../io/input-error.js';
import { type Header, readHeader } from '../../linalg/formats/header.js';
import { type MatrixFile, readMatrixMarket } from '../../linalg/formats/matrix-market.js';
import { forEachEntry } from '../../linalg/host/matrices.js';
import { type LinearSystem, linearSystem, type RightHandSide } from '../../linalg/system/system.js';
import { withInput } from '../inputs.js';
import type { Inputs, SimulationContext } from '../kind.js';

export const [MATRIX_FIELD, RHS_FIELD] = ['spec.matrix', 'spec.rhs'];

/** Over all the right-hand sides, which the host holds in full, and several times. */
const MOST_UNKNOWNS = 2 ** 27;

export interface GivenSystem {
  matrix: MatrixFile['matrix'];
  rhs: RightHandSide;
}

/** Of the real system. `entries` is a bound. */
export async function sizeOfSystem(
  inputs: Inputs,
  takesManySides: boolean,
): Promise<{ rows: number; entries: number; parts: number }> {
  const matrix = await withInput(inputs, MATRIX_FIELD, squareHeader);
  const rhs = inputs.has(RHS_FIELD)
    ? await withInput(inputs, RHS_FIELD, (source) => sidesHeader(source, matrix.rows, takesManySides))
    : undefined;
  const parts = matrix.field === 'complex' || rhs?.field === 'complex' ? 2 : 1;
  const triangles = matrix.symmetry === 'general' ? 1 : 2;
  return { parts, rows: parts * matrix.rows, entries: parts * parts * triangles * matrix.stored };
}

async function squareHeader(source: ByteSource): Promise<Header> {
  const header = await readHeader(source);
  if (header.rows === header.columns) return header;
  throw new InputError(
    `the matrix is not square: ${source.name} has ${header.rows} rows and ${header.columns} columns`,
  );
}

/** One row, or a column for each right-hand side. */
async function sidesHeader(source: ByteSource, length: number, takesManySides: boolean): Promise<Header> {
  const header = await readHeader(source, length);
  const { rows, columns } = header;
  if (rows * columns === length && Math.min(rows, columns) === 1) return header;
  if (rows === length && columns > 1) {
    if (!takesManySides)
      throw new InputError(
        `${source.name} has ${columns} right-hand sides, and an iterative solver takes one: use the solver direct`,
      );
    if (rows * columns <= MOST_UNKNOWNS) return header;
    throw new InputError(
      `${source.name} has ${columns} right-hand sides, and ${Math.floor(MOST_UNKNOWNS / rows)} are the most for this matrix`,
    );
  }
  throw new InputError(
    `the right-hand side does not match the matrix: ${source.name} is ${rows} × ${columns}, and must be ${length} × 1`,
  );
}

async function readFinite(source: ByteSource, knownRows = 0): Promise<MatrixFile> {
  const file = await readMatrixMarket(source, knownRows);
  if (file.nonFiniteLine === undefined) return file;
  throw new InputError(
    `${source.name}, line ${file.nonFiniteLine}: a value is not finite (it is infinite or NaN)`,
  );
}

function vectorIn({ matrix }: MatrixFile): RightHandSide {
  function dense(values: Float64Array): Float64Array {
    const vector = new Float64Array(matrix.rows * matrix.columns);
    forEachEntry({ ...matrix, values }, (row, column, value) => (vector[row + column * matrix.rows] = value));
    return vector;
  }
  return { real: dense(matrix.values), imaginary: matrix.imaginary && dense(matrix.imaginary) };
}

/** It may have been half of a symmetric matrix. */
function isTriangleWithoutBanner({ header, matrix }: MatrixFile): boolean {
  if (header.hasBanner) return false;
  const sides = new Set<boolean>();
  forEachEntry(matrix, (row, column) => row !== column && sides.add(row < column));
  return sides.size === 1;
}

/** `sizeOfSystem` has checked the shapes. */
export async function readSystem({ inputs, log }: SimulationContext): Promise<GivenSystem> {
  const file = await withInput(inputs, MATRIX_FIELD, readFinite);
  if (isTriangleWithoutBanner(file))
    log(
      'warning',
      'the matrix has no banner, and is read as triangular; if it is symmetric, give it a banner that says so',
    );
  const rhs = inputs.has(RHS_FIELD)
    ? vectorIn(await withInput(inputs, RHS_FIELD, (source) => readFinite(source, file.matrix.rows)))
    : { real: new Float64Array(file.matrix.rows).fill(1), imaginary: undefined };
  return { matrix: file.matrix, rhs };
}

export function preparedSystem({ matrix, rhs }: GivenSystem): Promise<LinearSystem> {
  return blaming(`${MATRIX_FIELD}.file`, () => Promise.resolve(linearSystem(matrix, rhs)));
}
