/** The lines of a table, and the fields in them. */
import type { ByteSource } from '../../../io/byte-source.js';
import { InputError } from '../../../io/input-error.js';
import { parseNumber } from '../../../io/parse-number.js';
import { textBlocksOf } from '../../../io/text-blocks.js';

/** A space stands for any run of blanks. */
export type Separator = ',' | ';' | '|' | '\t' | ' ';

export interface TextLine {
  /** Counted from 1. */
  position: number;
  text: string;
}

/** What a spreadsheet puts in a cell whose formula failed is no comment. */
export const MARK = String.raw`#(?!N/A|[A-Z/0]{3,5}[!?]|#{0,20}[,;]\s?[-+.\d])|%|!|//`;
const COMMENT_MARK = RegExp(String.raw`^\s*"?(?:${MARK})+`);
const LAST_COMMENT = RegExp(String.raw`\s(?:${MARK})`);
/** Spreadsheets save empty rows with their separators, and DOS ends a file with a control character. */
const EMPTY = /^[\s,;|"\p{Cc}]*$/u;

/** Enough for a thousand columns. */
const LONGEST_LINE = 2 ** 15;

export function lineFault(source: ByteSource, { position }: TextLine, cause: string): InputError {
  return new InputError(`${source.name}, line ${position}: ${cause}`);
}

/** Without the empty ones, a block at a time. */
export async function* linesOf(source: ByteSource): AsyncGenerator<TextLine[]> {
  let position = 0;
  for await (const block of textBlocksOf(source)) {
    const texts = block.split(/\r\n?|\n/).slice(0, -1);
    const lines = texts.map((text) => ({ position: ++position, text }));
    const overlong = lines.find(({ text }) => text.length > LONGEST_LINE);
    if (overlong) throw lineFault(source, overlong, `it has more than ${LONGEST_LINE} characters`);
    yield lines.filter(({ text }) => !EMPTY.test(text));
  }
}

/** What a line that is all a comment says. */
export function commentIn(text: string): string | undefined {
  const [mark] = COMMENT_MARK.exec(text) ?? [];
  return mark === undefined ? undefined : text.slice(mark.length);
}

/** It may have a decimal comma, or the minus sign of a word processor. */
export function numberIn(field: string): number | undefined {
  return parseNumber(field) ?? parseNumber(field.replace(',', '.').replaceAll('−', '-'));
}

export const isNumber = (field: string): boolean => numberIn(field) !== undefined;

function splitQuoted(text: string, separator: Separator): string[] {
  const fields = [];
  let field = '';
  let isQuoted = false;
  for (const character of text) {
    if (character === '"') isQuoted = !isQuoted;
    else if (isQuoted || !(separator === ' ' ? /\s/.test(character) : character === separator))
      field += character;
    else if (field !== '' || separator !== ' ') {
      fields.push(field);
      field = '';
    }
  }
  return [...fields, field];
}

/** Trimmed and unquoted, without a comment or empty fields at the end. */
export function fieldsOf(line: string, separator: Separator): string[] {
  const afterQuotes = line.lastIndexOf('"') + 1;
  const comment = line.slice(afterQuotes).search(LAST_COMMENT);
  const text = comment < 0 ? line : line.slice(0, afterQuotes + comment);
  let fields;
  if (text.includes('"')) fields = splitQuoted(text, separator);
  else fields = separator === ' ' ? text.trim().split(/\s+/) : text.split(separator);
  fields = fields.map((field) => field.trim());
  while (fields.at(-1) === '') fields.pop();
  return fields;
}

/** Commas do not separate where blanks alone part numbers that have decimal commas. */
export function separatorOf(line: string): Separator {
  const splits = (separator: Separator) => fieldsOf(line, separator).length > 1;
  if (splits(';')) return ';';
  if (splits('|')) return '|';
  if (!splits(',')) return ' ';
  const words = fieldsOf(line, ' ');
  const withCommas = words.filter((word) => word.includes(','));
  const hasDecimalCommas =
    words.length > 1 && withCommas.every((word) => /\d,\d/.test(word) && isNumber(word));
  return hasDecimalCommas && words.filter(isNumber).length > 1 ? ' ' : ',';
}
