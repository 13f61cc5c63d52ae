/** A result of any kind, for people. */
import type { Json, JsonObject } from '../../src/kinds/kind.js';
import { indented, significant, table } from './format.js';
import { type Column, sideBySide } from './series.js';

const NUMBERS_ON_A_LINE = 4;
const SHORT_LINE = 48;
const LONGEST_LONE_LIST = 64;

type Nested = JsonObject | readonly Json[];

const isNested = (value: Json | undefined): value is Nested => typeof value === 'object' && value !== null;

const isFlatList = (value: Json | undefined): value is readonly Json[] =>
  Array.isArray(value) && !value.some(isNested);

function scalar(value: Json): string {
  if (typeof value === 'number') return Number.isInteger(value) ? String(value) : significant(value, 12);
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A solver's residuals, of which people want only the ends. */
function abridged(history: readonly Json[]): string {
  const [first, last] = [history[0], history.at(-1)].map((value) => significant(Number(value), 3));
  return `${first} … ${last} (all ${history.length} with --json)`;
}

/** Such as the sizes of halos. */
function firstOf(list: readonly Json[]): string {
  return `${list.slice(0, NUMBERS_ON_A_LINE).map(scalar).join(', ')}, … (all ${list.length} with --json)`;
}

/** Undefined for a list that needs a table. One that is not `isLone` has others of its length beside it. */
function onOneLine(key: string, list: readonly Json[], isLone: boolean): string | undefined {
  const line = `[${list.map(scalar).join(', ')}]`;
  if (list.length <= NUMBERS_ON_A_LINE || (isLone && line.length <= SHORT_LINE)) return line;
  if (key === 'history') return abridged(list);
  return isLone && list.length > LONGEST_LONE_LIST ? firstOf(list) : undefined;
}

/** Single values first, then long lists side by side, and then what is nested. */
export function outline(value: Nested): string[] {
  const entries = Object.entries<Json | undefined>(value as JsonObject);
  const lengths = entries.flatMap(([, item]) => (isFlatList(item) ? item.length : []));
  const rows: string[][] = [];
  const columns: Column[] = [];
  const nested: string[] = [];
  for (const [key, item] of entries) {
    if (isFlatList(item)) {
      const line = onOneLine(key, item, lengths.indexOf(item.length) === lengths.lastIndexOf(item.length));
      if (line) rows.push([key, line]);
      else columns.push([key, item.map(scalar)]);
    } else if (isNested(item)) {
      const lines = outline(item);
      if (lines.length > 0) nested.push(key, ...indented(lines));
    } else if (item !== undefined) rows.push([key, scalar(item)]);
  }
  return [...table(rows, 'll'), ...sideBySide(columns), ...nested];
}
