/** A table whose rows come in batches, so that one of any length can be written in constant memory. */
import { exactJson } from './json.js';

export const TABLE_FORMATS = ['json', 'csv', 'ndjson', 'parquet'] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

export interface Column {
  name: string;
  type: 'text' | 'integer' | 'double' | 'boolean';
}

/** Null and undefined are holes. */
export type Cell = string | number | boolean | null | undefined;
export type Row = readonly Cell[];
export type Batches = Iterable<readonly Row[]> | AsyncIterable<readonly Row[]>;

export interface Table {
  /** For a file's name, without the extension. */
  name: string;
  columns: readonly Column[];
  rows: Batches;
}

export function columnsOf(type: Column['type'], ...names: string[]): Column[] {
  return names.map((name) => ({ name, type }));
}

/** The shortest decimal that reads back as the same double. Python would read -0 as the integer 0. */
export function exactDecimal(value: number): string {
  return Object.is(value, -0) ? '-0.0' : String(value);
}

/** Most columns repeat one cell for many rows, which is then written only once. */
export function rememberingLast(write: (cell: Cell) => string): (cell: Cell) => string {
  let last: Cell = null;
  let text = write(null);
  return (cell) => {
    if (!Object.is(cell, last)) text = write((last = cell));
    return text;
  };
}

/** The type that all the values have. Any other column is text. */
export function columnTypeOf(values: readonly unknown[]): Column['type'] {
  const allAre = (type: string) => values.every((value) => (value ?? null) === null || typeof value === type);
  if (allAre('number')) return 'double';
  return allAre('boolean') ? 'boolean' : 'text';
}

/** In a column of text, whatever is not text is written as JSON. */
export function cellOf(type: Column['type'], value: unknown = null): Cell {
  return type !== 'text' || value === null || typeof value === 'string' ? (value as Cell) : exactJson(value);
}

/** A column of a table that is small enough to be held whole. */
export type FilledColumn = Column & { cells: Cell[] };

/** Its type is that of its values. */
export function filledColumn<Item>(
  name: string,
  items: readonly Item[],
  valueOf: (item: Item) => unknown,
): FilledColumn {
  const values = items.map(valueOf);
  const type = columnTypeOf(values);
  return { name, type, cells: values.map((value) => cellOf(type, value)) };
}

export function filledTable(name: string, columns: readonly FilledColumn[]): Table {
  const rows = (columns[0]?.cells ?? []).map((_, row) => columns.map(({ cells }) => cells[row]));
  return { name, columns, rows: [rows] };
}
