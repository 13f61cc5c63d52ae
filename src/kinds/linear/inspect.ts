/** What `ergodic inspect` says of a matrix. */
import type { ByteSource } from '../../io/byte-source.js';
import { isMatrixMarket } from '../../linalg/formats/header.js';
import { readMatrixMarket } from '../../linalg/formats/matrix-market.js';
import type { FileMatrix } from '../../linalg/formats/triplets.js';
import { diagonalOf } from '../../linalg/host/matrices.js';
import { realForm } from '../../linalg/host/real-form.js';
import { structuralDefect } from '../../linalg/host/structural-rank.js';
import { traitsOf } from '../../linalg/host/traits.js';
import type { Inspection, Inspector } from '../inspector.js';

function zeroDiagonalsOf(matrix: FileMatrix): number {
  const imaginary = matrix.imaginary && diagonalOf({ ...matrix, values: matrix.imaginary });
  return diagonalOf(matrix).filter((real, row) => real === 0 && !imaginary?.[row]).length;
}

function squareFacts(matrix: FileMatrix) {
  const real = matrix.imaginary ? realForm(matrix, matrix.imaginary) : matrix;
  const { asymmetry, isDominant, rowsSumToZero } = traitsOf(real);
  return {
    symmetric: !asymmetry,
    zeroDiagonals: zeroDiagonalsOf(matrix),
    diagonallyDominant: isDominant,
    rowsSumToZero,
    structuralDefect: structuralDefect(real, real.rows / matrix.rows) ?? null,
  };
}

function squareLines(facts: ReturnType<typeof squareFacts>, isComplex: boolean): Inspection['lines'] {
  const singular = facts.structuralDefect ?? (facts.rowsSumToZero && 'every row sums to zero');
  return [
    [isComplex ? 'Hermitian' : 'Symmetric', facts.symmetric ? 'yes' : 'no'],
    [
      'Diagonal',
      `${facts.zeroDiagonals || 'no'} zeros${facts.diagonallyDominant ? ', strictly dominant' : ''}`,
    ],
    ['Singular', singular ? `yes: ${singular}` : 'not by its pattern or its row sums'],
  ];
}

async function inspect(source: ByteSource): Promise<Inspection> {
  const { header, matrix, nonFiniteLine } = await readMatrixMarket(source);
  const { layout, field, symmetry, hasBanner, rows, columns, stored } = header;
  const entries = matrix.column.length;
  const square = rows === columns && nonFiniteLine === undefined ? squareFacts(matrix) : undefined;
  const lines: Inspection['lines'] = [
    ['Format', `Matrix Market, ${layout} ${field} ${symmetry}${hasBanner ? '' : ' (it has no banner)'}`],
    ['Size', `${rows} × ${columns}`],
    ['Entries', entries === stored ? `${entries}` : `${entries}, from ${stored} in the file`],
    ['Values', nonFiniteLine === undefined ? 'all finite' : `not finite on line ${nonFiniteLine}`],
    ...(square ? squareLines(square, field === 'complex') : []),
  ];
  const stated = { layout, field, symmetry, hasBanner, rows, columns, stored };
  const found = { entries, finite: nonFiniteLine === undefined, ...square };
  return {
    facts: { content: 'matrix', format: 'matrix-market', bytes: source.size, ...stated, ...found },
    lines,
  };
}

export const matrixInspector: Inspector = {
  description: 'a Matrix Market matrix',
  recognises: isMatrixMarket,
  inspect,
};
