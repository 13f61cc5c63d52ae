/** The start of a table: any titles and comments, perhaps a header, and the first row. */
import type { ByteSource } from '../../../io/byte-source.js';
import { InputError } from '../../../io/input-error.js';
import { quoted } from '../../../io/quoted.js';
import { columnNamed, CONVENTIONS, isHeader, namesOn, type Reading } from './columns.js';
import {
  commentIn,
  fieldsOf,
  isNumber,
  lineFault,
  linesOf,
  type Separator,
  separatorOf,
  type TextLine,
} from './fields.js';
import { typeIn } from './row.js';

/** A file with more lines or characters than these before any row is no table. */
const [MOST_TITLES, MOST_LINES, LONGEST_PREAMBLE] = [30, 10_000, 2 ** 20];

export interface TableStart {
  /** The lines before the first row. */
  preamble: TextLine[];
  /** Those of them that could be its header. */
  headers: TextLine[];
  firstRow: TextLine | undefined;
}

export interface Layout {
  separator: Separator;
  firstRow: number;
  /** Files that were joined have it again further down. */
  headerText?: string;
  /** More than one where there is no header, and the numbers must decide. */
  readings: Reading[];
  warnings: string[];
}

const namesIn = ({ text }: TextLine) => namesOn(commentIn(text) ?? text);

/** After a header, a line with a fault in it must not pass for a title. */
function isRow(text: string, followsHeader: boolean): boolean {
  const fields = fieldsOf(text, separatorOf(text)).filter((field) => field !== '');
  if (fields.length < 2) return false;
  if (followsHeader) return text.split(/[\s,;|"]+/).some(isNumber);
  return fields.filter(isNumber).length > fields.length / 2;
}

/** Undefined for a file that is no table. */
export async function tableStartOf(source: ByteSource): Promise<TableStart | undefined> {
  const preamble: TextLine[] = [];
  const headers: TextLine[] = [];
  let [titles, characters] = [0, 0];
  for await (const lines of linesOf(source)) {
    for (const line of lines) {
      if (line.text.includes('\0') || preamble.length > MOST_LINES || characters > LONGEST_PREAMBLE)
        return undefined;
      if (commentIn(line.text) === undefined) {
        if (isRow(line.text, headers.length > 0)) return { preamble, headers, firstRow: line };
        if (++titles > MOST_TITLES) return undefined;
      }
      preamble.push(line);
      characters += line.text.length;
      if (isHeader(namesIn(line).names)) headers.push(line);
    }
  }
  return headers.length > 0 ? { preamble, headers, firstRow: undefined } : undefined;
}

function namedLayout(source: ByteSource, header: TextLine, row: TextLine): Layout {
  const { names, separator: ofHeader } = namesIn(header);
  const tabbed = fieldsOf(row.text, '\t').length;
  // Only a table that is parted by tabs throughout can have empty fields, or spaces inside them.
  const isTabbed = ofHeader === '\t' && tabbed > names.findLastIndex(columnNamed) && tabbed <= names.length;
  const separator = isTabbed ? '\t' : separatorOf(row.text);
  const fields = fieldsOf(row.text, separator);
  // R, and pandas with spaces, give the column of row numbers no name at all.
  const isNumbered = row.text.startsWith('"1"') || (fields[0] === '0' && header.text.startsWith(' '));
  if (isNumbered && fields.length === names.length + 1) names.unshift('row number');

  const reading = names.map((name, at) => {
    const column = columnNamed(name);
    const field = fields[at] ?? '';
    const isLabel =
      (column === 'id' || (column === 'type' && typeIn(field) === undefined)) && !isNumber(field);
    return isLabel ? undefined : column;
  });
  const repeated = reading.find((column, at) => column && reading.indexOf(column) < at);
  if (repeated) {
    const twins = names
      .filter((_, at) => reading[at] === repeated)
      .slice(0, 2)
      .map(quoted);
    throw lineFault(source, header, `the columns ${twins.join(' and ')} both mean ${repeated}`);
  }
  const ignored = names.filter((name, at) => !reading[at] && !/^(Unnamed: \d+)?$/.test(name));
  const warnings = ignored.length > 0 ? [`these columns are ignored: ${ignored.map(quoted).join(', ')}`] : [];
  return { separator, firstRow: row.position, headerText: header.text, readings: [reading], warnings };
}

export function layoutOf(source: ByteSource, { preamble, headers, firstRow: row }: TableStart): Layout {
  if (!row) throw new InputError(`${source.name} has no particles`);
  const separator = separatorOf(row.text);
  const columns = fieldsOf(row.text, separator).length;
  const isComment = ({ text }: TextLine) => commentIn(text) !== undefined;
  const fits = (line: TextLine) => namesIn(line).names.length === columns;
  const header = headers.findLast(fits) ?? headers.findLast((line) => !isComment(line));
  if (header) return namedLayout(source, header, row);

  const advice = 'name the columns in a header, such as "x y z vx vy vz mass"';
  const last = preamble.at(-1);
  if (last && !isComment(last) && fieldsOf(last.text, separator).length === columns) {
    throw lineFault(source, last, `${quoted(last.text)} has no columns x and y: ${advice}`);
  }
  const readings = CONVENTIONS.get(columns);
  if (!readings) throw lineFault(source, row, `${columns} columns have no usual meaning: ${advice}`);
  const warnings = [
    ...headers.map(
      ({ position }) => `line ${position} does not have ${columns} names, so it is not taken as a header`,
    ),
    ...preamble
      .filter((line) => !isComment(line))
      .map(({ position, text }) => `line ${position} is taken as a title: ${quoted(text)}`),
  ];
  return { separator, firstRow: row.position, readings, warnings };
}
