import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { memorySource } from '../../../src/io/byte-source.js';
import { InputError } from '../../../src/io/input-error.js';
import { readMatrixMarket, writeMatrixMarket } from '../../../src/linalg/formats/matrix-market.js';
import { denseOf } from '../../support/matrix-files.js';

const read = (content) => readMatrixMarket(memorySource('a.mtx', Buffer.from(content)));
/** A bar stands for the end of a line. */
const file = (words: string, body: string) =>
  `%%MatrixMarket matrix ${words}\n${body.replaceAll('|', '\n')}\n`;
const rowsOf = (matrix) => denseOf(matrix).join(' | ');

const CLEAN = file('coordinate real general', '2 3 3|1 1 100|2 3 -0.125|1 2 7');

it.each([
  ['clean', CLEAN],
  ['with its banner in capitals', CLEAN.toUpperCase()],
  ['with one percent sign and "coord"', CLEAN.slice(1).replace('coordinate', 'coord')],
  ['with no banner', CLEAN.replace(/.*\n/, '')],
  ['with a comment that is no banner', CLEAN.replace(/.*\n/, '% Matrix Market file from our solver\n')],
  ['with comments and blank lines anywhere', CLEAN.replaceAll('\n', '\n\n% größe 1 2\n \t')],
  ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['with CR', CLEAN.replaceAll('\n', '\r')],
  ['with no last line end', CLEAN.trimEnd()],
  ['with a byte order mark', `\ufeff${CLEAN}`],
  ['in UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['gzipped', gzipSync(CLEAN)],
  ['from Fortran', file('coordinate double general', '2 3 3|1 1 1D+02|2 3 -.125|1 2 +70.-001')],
  ['with indices as reals', '2.0e+00 3.0e+00 3.0e+00\n1.0 1.0 1e2\n2.0 3.0 -0.125\n1.0 2.0 7\n'],
  ['with repeats', file('coordinate real general', '2 3 4|1 1 60|2 3 -0.125|1 2 7|1 1 40')],
  ['as an array', file('array real general', '2 3|100|0|7|0|0|-0.125')],
  ['as an array with no banner', '2 3\n100\n0\n7\n0\n0\n-0.125\n'],
])('reads a matrix %s', async (_, content) => {
  expect(rowsOf((await read(content)).matrix)).toBe('100,7,0 | 0,0,-0.125');
});

it.each([
  ['coordinate integer symmetric', '2 2 2|1 1 4|2 1 -3', '4,-3 | -3,0'],
  ['coordinate real symmetric', '2 2 2|1 1 4|1 2 -3', '4,-3 | -3,0'],
  ['coordinate real symmetric', '3 3 3|2 1 1|2 3 2|2 1 4', '0,5,0 | 5,0,2 | 0,2,0'],
  ['coordinate pattern symmetric', '2 2 2|2 1|2 2', '0,1 | 1,1'],
  ['coordinate real skew-symmetric', '2 2 1|2 1 3', '0,-3 | 3,0'],
  ['array real symmetric', '3 3|1|2|3|4|5|6', '1,2,3 | 2,4,5 | 3,5,6'],
  ['array real skew-symmetric', '3 3|1|2|3', '0,-1,-2 | 1,0,-3 | 2,3,0'],
  ['coordinate complex general', '1 2 2|1 2 3 4|1 2 1 1', '0,4', '0,5'],
  ['coordinate complex symmetric', '2 2 1|2 1 3 4', '0,3 | 3,0', '0,4 | 4,0'],
  ['coordinate complex skew-symmetric', '2 2 1|2 1 3 4', '0,-3 | 3,0', '0,-4 | 4,0'],
  ['array complex Hermitian', '2 2|1 0|3 4|2 0', '1,3 | 3,2', '0,-4 | 4,0'],
  ['vector coordinate real general', '3 1|2 8', '0 | 8 | 0'],
])('reads %s: %s', async (words, body, real, imaginary = undefined) => {
  const { matrix } = await read(file(words, body));
  expect(rowsOf(matrix)).toBe(real);
  expect(matrix.imaginary && rowsOf({ ...matrix, values: matrix.imaginary })).toBe(imaginary);
});

it('keeps stored zeros, sorts each row, and notes what is not finite', async () => {
  const { matrix, nonFiniteLine } = await read(
    file('coordinate real general', '1 3 3|1 3 0|1 1 -Inf|1 2 nan'),
  );
  expect([[...matrix.column], [...matrix.values], nonFiniteLine]).toEqual([
    [0, 1, 2],
    [-Infinity, NaN, 0],
    4,
  ]);
});

it.each([
  ['coordinate real generic', '1 1 0', 'line 1: the banner has "generic"'],
  ['array pattern general', '1 1', 'line 1: an array cannot be a pattern'],
  ['coordinate real general', '% nothing', 'line 2: the file ends before the size'],
  ['coordinate real general', '2 2', 'line 2: expected the numbers of rows, columns, entries'],
  ['coordinate real general', '2 2 -1', 'line 2: expected the numbers'],
  ['coordinate real general', '0 0 0', 'line 2: a 0 × 0 matrix is empty'],
  ['coordinate real general', '9999999999 9999999999 1', 'line 2: the matrix is too large'],
  ['coordinate real symmetric', '2 3 0', 'line 2: a symmetric matrix must be square'],
  ['coordinate real general', '2 2 1000000000|1 1 1', 'line 2: the file is truncated'],
  ['coordinate real general', '2 2 2|1 1 1', 'line 3: the file is truncated'],
  ['coordinate real general', '2 2 1|1 1 1||2 2 1', 'line 5: there are more entries than the 1'],
  ['coordinate real general', '2 2 1|0 1 1', 'line 3: there is no row 0'],
  ['coordinate real general', '2 2 1|1 3 1', 'line 3: there is no column 3'],
  ['coordinate real general', '2 2 1|1.5 1 1', 'line 3: there is no row 1.5'],
  ['coordinate real general', '2 2 1|1 1', 'line 3: an entry of this real coordinate file has 3 numbers'],
  ['coordinate real general', '2 2 1|1 1 2 3', 'line 3: an entry of this real coordinate file has 3 numbers'],
  ['coordinate real general', '2 2 1|1 1 0x10', 'line 3: "0x10" is not a number'],
  ['coordinate real general', '2 2 1|1 1 1,5', 'line 3: "1,5" is not a number: write decimals with a point'],
  ['coordinate real symmetric', '2 2 2|2 1 1|1 2 1', 'line 4: both (1, 2) and (2, 1) are stored'],
  ['coordinate real skew-symmetric', '2 2 1|1 1 1', 'line 3: the diagonal of a skew-symmetric matrix'],
  [
    'coordinate complex hermitian',
    '2 2 1|1 1 1 1',
    'line 3: the diagonal of a hermitian matrix must be real',
  ],
])('refuses %s: %s', async (words, body, message) => {
  const refusal = read(file(words, body));
  await expect(refusal).rejects.toThrow(InputError);
  await expect(refusal).rejects.toThrow(`a.mtx, ${message}`);
});

it('refuses an empty file and a damaged archive', async () => {
  await expect(read('')).rejects.toThrow('a.mtx is empty');
  await expect(read(gzipSync(CLEAN).subarray(0, -12))).rejects.toThrow('a.mtx is a damaged gzip file');
});

it('counts lines across the pieces in which a file is read', async () => {
  const start = '2 2 2\r\n1 1 1\r\n%';
  for (const shift of [0, 1, 2, 5]) {
    const content = `${start.padEnd(2 ** 16 - shift)}\r\n2 2 x\r\n`;
    await expect(read(content)).rejects.toThrow('line 4: "x" is not a number');
  }
});

it.each(['real', 'complex'])('reads back every bit of a %s vector that it wrote', async (field) => {
  const x = Float64Array.from([
    -0,
    5e-324,
    ...fc.sample(fc.double({ noNaN: true }), { seed: 1, numRuns: 3000 }),
  ]);
  const { matrix } = await read(Buffer.concat([...writeMatrixMarket(x, field)]));
  const parts = [...matrix.values].flatMap((real, at) =>
    matrix.imaginary ? [real, matrix.imaginary[at]] : [real],
  );
  expect(parts).toEqual([...x]);
});
