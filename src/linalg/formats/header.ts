/**
 * The start of a Matrix Market file (Boisvert, Pozo and Remington, NISTIR 5935): a banner such as
 * `%%MatrixMarket matrix coordinate real general`, comments, and a line with the size.
 */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';
import { mostTextBytes } from '../../io/text-blocks.js';
import { forEachLine, type Line } from './lines.js';

interface Banner {
  /** A vector has one extent and one index. */
  object: 'matrix' | 'vector';
  /** An array lists its values down each column, with no indices. */
  layout: 'coordinate' | 'array';
  field: 'real' | 'integer' | 'complex' | 'pattern';
  /** Any but `general` stores one triangle. */
  symmetry: 'general' | 'symmetric' | 'skew-symmetric' | 'hermitian';
}

export interface Header extends Banner {
  hasBanner: boolean;
  rows: number;
  columns: number;
  /** The entries in the file. */
  stored: number;
  /** The line that has the size. */
  sizeLine: number;
}

/** With room for both triangles and for the real form of a complex matrix, in 32-bit indices. */
const MOST_ROWS = 2 ** 28;
const MOST_STORED = 2 ** 30;

/** Comments and blank lines before the first entry. */
const LONGEST_HEADER = 2 ** 24;
/** Each row takes memory, so beyond so many the file must have an entry for every few. */
const [FREE_ROWS, ROWS_PER_ENTRY] = [2 ** 20, 16];

const BANNER = /^%+\s*matrix[-_ ]?market(?:\s+((?:matrix|vector)\b.*))?$|^%%matrixmarket\s+(.*)$/is;

const WORDS = new Map<string, Partial<Banner>>([
  ['matrix', { object: 'matrix' }],
  ['vector', { object: 'vector' }],
  ['coordinate', { layout: 'coordinate' }],
  ['coord', { layout: 'coordinate' }],
  ['array', { layout: 'array' }],
  ['real', { field: 'real' }],
  ['double', { field: 'real' }],
  ['integer', { field: 'integer' }],
  ['unsigned-integer', { field: 'integer' }],
  ['complex', { field: 'complex' }],
  ['pattern', { field: 'pattern' }],
  ['general', { symmetry: 'general' }],
  ['symmetric', { symmetry: 'symmetric' }],
  ['skew-symmetric', { symmetry: 'skew-symmetric' }],
  ['hermitian', { symmetry: 'hermitian' }],
]);

export const VALUES_IN = { pattern: 0, integer: 1, real: 1, complex: 2 };

export function indicesIn({ object, layout }: Pick<Banner, 'object' | 'layout'>): number {
  if (layout === 'array') return 0;
  return object === 'vector' ? 1 : 2;
}

function bannerOn(line: Line): Partial<Banner> | undefined {
  const [banner, words, otherWords] = BANNER.exec(line.text) ?? [];
  if (!banner) return undefined;
  const stated: Partial<Banner> = {};
  for (const word of (words ?? otherWords)?.split(/\s+/) ?? []) {
    const meaning = WORDS.get(word.toLowerCase());
    if (!meaning)
      throw line.fault(`the banner has ${quoted(word)}, and may have ${[...WORDS.keys()].join(', ')}`);
    Object.assign(stated, meaning);
  }
  if (stated.layout === 'array' && stated.field === 'pattern')
    throw line.fault('an array cannot be a pattern');
  return stated;
}

function valuesInArray(rows: number, columns: number, symmetry: Banner['symmetry']): number {
  if (symmetry === 'general') return rows * columns;
  return (rows * (symmetry === 'skew-symmetric' ? rows - 1 : rows + 1)) / 2;
}

function headerOn(line: Line, banner: Partial<Banner> | undefined): Header {
  const { object = 'matrix', field = 'real', symmetry = 'general' } = banner ?? {};
  const names = object === 'vector' ? ['rows'] : ['rows', 'columns'];
  const layout = banner?.layout ?? (line.fields === names.length ? 'array' : 'coordinate');
  if (layout === 'coordinate') names.push('entries');
  const expected = `expected the numbers of ${names.join(', ')}, and found ${quoted(line.text)}`;
  if (line.text.includes('\0'))
    throw line.fault('this is not text; if it is a tar archive, take the matrix out of it');
  if (line.fields !== names.length || !/^\+?\d/.test(line.text)) throw line.fault(expected);
  const sizes = names.map((_, position) => line.number(position));
  if (!sizes.every((size) => Number.isInteger(size) && size >= 0)) throw line.fault(expected);

  const [rows = 0, columns = 0] = object === 'vector' ? [sizes[0], 1] : sizes;
  const stored = layout === 'array' ? valuesInArray(rows, columns, symmetry) : (sizes.at(-1) ?? 0);
  if (rows === 0 || columns === 0) throw line.fault(`a ${rows} × ${columns} matrix is empty`);
  if (symmetry !== 'general' && rows !== columns)
    throw line.fault(`a ${symmetry} matrix must be square, and this one is ${rows} × ${columns}`);
  if (Math.max(rows, columns) > MOST_ROWS || stored > MOST_STORED)
    throw line.fault(`the matrix is too large: the most are ${MOST_ROWS} rows and ${MOST_STORED} entries`);
  const hasBanner = banner !== undefined;
  return { object, layout, field, symmetry, hasBanner, rows, columns, stored, sizeLine: line.position };
}

/** Where the banner does not name the field, the first entry shows it. */
function fieldOn(entry: Line, header: Header): Banner['field'] {
  const values = entry.fields - indicesIn(header);
  if (values === VALUES_IN.pattern) return 'pattern';
  return values === VALUES_IN.complex ? 'complex' : 'real';
}

/** Refuses a size that the file does not bear out, before anything is allocated for it. */
async function checkClaims(source: ByteSource, header: Header, knownRows: number): Promise<void> {
  const { rows, columns, stored, sizeLine } = header;
  const fault = (cause: string) => new InputError(`${source.name}, line ${sizeLine}: ${cause}`);
  // An entry takes at least a digit and the end of its line.
  if (2 * stored > (await mostTextBytes(source))) {
    throw fault(`the file is truncated: its ${source.size} bytes cannot hold ${stored} entries`);
  }
  if (Math.max(rows, columns) > Math.max(FREE_ROWS, knownRows, ROWS_PER_ENTRY * stored)) {
    throw fault(
      `a ${rows} × ${columns} matrix with only ${stored} entries is nearly all empty rows or columns`,
    );
  }
}

/** Reads no further than the first entry. A right-hand side may be empty for all the `knownRows` of its matrix. */
export async function readHeader(source: ByteSource, knownRows = 0): Promise<Header> {
  let banner: Partial<Banner> | undefined;
  let header: Header | undefined;
  const last = await forEachLine(source, (line) => {
    if (line.fields === 0) {
      if (line.characters > LONGEST_HEADER)
        throw line.fault(`there is no entry in the first ${LONGEST_HEADER} characters`);
      if (!header) banner ??= bannerOn(line);
    } else if (!header) {
      header = headerOn(line, banner);
    } else {
      header.field = banner?.field ?? fieldOn(line, header);
      return 'stop';
    }
    return undefined;
  });
  if (header) {
    await checkClaims(source, header, knownRows);
    return header;
  }
  throw last.position === 0
    ? new InputError(`${source.name} is empty`)
    : last.fault('the file ends before the size');
}

/** By its banner, or else by a first line of two or three whole numbers. */
export async function isMatrixMarket(source: ByteSource): Promise<boolean> {
  let recognised = false;
  await forEachLine(source, ({ text, fields, characters }) => {
    recognised = BANNER.test(text) || /^\d+(\s+\d+){1,2}\s*(%|$)/.test(text);
    return recognised || fields > 0 || characters > LONGEST_HEADER ? 'stop' : undefined;
  }).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  return recognised;
}
