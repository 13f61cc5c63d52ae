/** Tables of the matter power spectrum, as CAMB and CLASS write them and as people save them. */
import { type ByteSource, oncePerSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { parseNumber } from '../../io/parse-number.js';
import { quoted } from '../../io/quoted.js';
import { forEachLine, type Line } from '../../linalg/formats/lines.js';
import {
  type Columns,
  columnsIn,
  isOtherQuantity,
  redshiftsIn,
  transferCodeOf,
  unitsIn,
} from './power-table-header.js';
import { MARK } from './table/fields.js';

export interface PowerTable {
  name: string;
  /** At least two, in ascending order. */
  k: number[];
  power: number[];
  /** Where the header says so. Otherwise they are in h/Mpc and (Mpc/h)³. */
  isInMpc: { k: boolean; power: boolean };
  /** Those that the header states, usually one or none. */
  redshifts: number[];
}

type Row = readonly [k: number, power: number];

/** The ! of #DIV/0! starts none. */
const COMMENT = RegExp(`(?<!#[A-Z/0]{3,5})(?:${MARK})`);
/** In characters. The table is held whole, and its header is searched without a pause. */
const [LONGEST_TABLE, LONGEST_HEADER] = [2 ** 24, 2 ** 16];
/** What follows on a line of the header is not looked at. */
const LONGEST_HEADER_LINE = 1000;

/** Where semicolons or blanks part the numbers and none has a point, a comma is the decimal sign. */
function cellsOf(text: string): string[] {
  const separator = text.includes(';') ? ';' : /[\d"]\s+[^\s,]|^[^,]*$/.test(text) ? /\s+/ : ',';
  const hasDecimalCommas = separator !== ',' && !text.includes('.');
  return (hasDecimalCommas ? text.replaceAll(',', '.') : text)
    .replace(/(?<![\s,;])[\s,;]+$/, '')
    .split(separator)
    .map((cell) => cell.replaceAll('"', '').trim());
}

/** At least half numbers, so that a damaged first row is reported. Whatever comes before it is the header. */
function isRow(cells: readonly string[]): boolean {
  const numbers = cells.filter((cell) => parseNumber(cell) !== undefined);
  return cells.length >= 2 && 2 * numbers.length >= cells.length;
}

function rowOf(line: Line, cells: readonly string[], columns: Columns): Row {
  const positive = (name: string, column: number) => {
    const cell = cells[column] ?? '';
    const value = parseNumber(cell);
    if (value === undefined) throw line.fault(`${name} is ${quoted(cell)}, which is not a number`);
    if (value > 0 && value < Infinity) return value;
    const hint = value < 0 ? ': the table must hold k and P(k), not logarithms or transfer functions' : '';
    throw line.fault(`${name} is ${value}, but must be positive and finite${hint}`);
  };
  return [positive('k', columns.k), positive('P', columns.power)];
}

/** k may rise or fall, and a row may be repeated. */
function append(rows: Row[], row: Row, line: Line): void {
  const [first, last] = [rows[0], rows.at(-1)];
  if (first && last) {
    if (row[0] === last[0] && row[1] === last[1]) return;
    if (row[0] === last[0]) throw line.fault(`k = ${row[0]} comes twice, with different powers`);
    if ((row[0] - last[0]) * (last[0] - first[0]) < 0) {
      throw line.fault(`k turns back from ${last[0]} to ${row[0]}: give one spectrum, in order of k`);
    }
  }
  rows.push(row);
}

/** Beyond the horizon, at k under 0.001 h/Mpc, a transfer function is constant while P grows about as k. */
function isFlatAtLargeScales([k0, p0]: Row, [k1, p1]: Row): boolean {
  return k1 < 1e-3 && Math.abs(Math.log(p1 / p0) / Math.log(k1 / k0)) < 0.1;
}

const WANTED = "give the matter power spectrum instead, which is CAMB's matterpower.dat or CLASS's pk.dat";

function columnsUnder(header: readonly string[], count: number, name: string): Columns {
  const code = transferCodeOf(header);
  if (code) throw new InputError(`${name} holds transfer functions from ${code}: ${WANTED}`);
  const columns = columnsIn(header, count);
  if (isOtherQuantity(columns.title)) {
    throw new InputError(`${name} holds ${quoted(columns.title)} rather than the linear P(k): ${WANTED}`);
  }
  return columns;
}

async function readTable(source: ByteSource): Promise<PowerTable> {
  const { name } = source;
  const header: string[] = [];
  const rows: Row[] = [];
  let layout: { count: number; columns: Columns } | undefined;

  await forEachLine(source, (line) => {
    if (line.characters > LONGEST_TABLE)
      throw line.fault(`a table of P(k) may have ${LONGEST_TABLE} characters`);
    const [content = ''] = line.text.split(COMMENT, 1);
    const cells = cellsOf(content);
    if (!layout && !isRow(cells)) {
      if (line.characters > LONGEST_HEADER)
        throw line.fault(`there is no row of numbers in the first ${LONGEST_HEADER} characters`);
      header.push(line.text.slice(0, LONGEST_HEADER_LINE).replace(/^[#%!/\s]+/, ''));
    } else if (cells.join('') !== '') {
      layout ??= { count: cells.length, columns: columnsUnder(header, cells.length, name) };
      if (cells.length !== layout.count) {
        throw line.fault(`the table has ${layout.count} columns, but ${quoted(content)} has ${cells.length}`);
      }
      append(rows, rowOf(line, cells, layout.columns), line);
    }
    return undefined;
  });

  const [first, second] = rows.sort(([a], [b]) => a - b);
  if (!layout || !first || !second) {
    throw new InputError(
      `${name} is not a table of k and P(k): it needs two rows or more, of two numbers or more`,
    );
  }
  const { title, isNamedPower } = layout.columns;
  if (!isNamedPower && isFlatAtLargeScales(first, second)) {
    throw new InputError(`${name} is constant at small k, as CAMB's transfer functions are: ${WANTED}`);
  }
  const ofColumn = redshiftsIn([title]);
  return {
    name,
    k: rows.map(([k]) => k),
    power: rows.map(([, power]) => power),
    isInMpc: unitsIn(header),
    redshifts: ofColumn.length > 0 ? ofColumn : redshiftsIn(header),
  };
}

export const readPowerTable = oncePerSource(readTable);
