/** Lists of indices: picking, joining and inverting them. */
import { joined } from '../../io/typed-arrays.js';

/** The rows of `from`, of `width` numbers each, that `order` lists. */
export function gather<Rows extends Uint32Array | Float64Array>(
  from: Rows,
  width: number,
  order: Uint32Array,
): Rows {
  const rows = new (from.constructor as new (length: number) => Rows)(width * order.length);
  for (let row = 0; row < order.length; row++) {
    const start = width * (order[row] ?? 0);
    for (let column = 0; column < width; column++) rows[width * row + column] = from[start + column] ?? 0;
  }
  return rows;
}

/** Of any number of lists. One alone is not copied. */
export function joinedLists(lists: Uint32Array[]): Uint32Array {
  return lists.length > 1 ? joined(lists) : (lists[0] ?? new Uint32Array());
}

export const ABSENT = 0xffffffff;

/** For each of `count` items, its place in `order`, or ABSENT. */
export function placesIn(order: Uint32Array, count: number): Uint32Array {
  const places = new Uint32Array(count).fill(ABSENT);
  for (let place = 0; place < order.length; place++) places[order[place] ?? 0] = place;
  return places;
}

/** The numbers below `count` that pass `test`, ascending. */
export function indicesWhere(count: number, test: (index: number) => boolean): Uint32Array {
  const indices = new Uint32Array(count);
  let found = 0;
  for (let index = 0; index < count; index++) if (test(index)) indices[found++] = index;
  return found === count ? indices : indices.slice(0, found);
}

/** The different values among `values` that are below `count`, ascending. */
export function distinct(values: Uint32Array, count: number): Uint32Array {
  // Marks cost time for each possible value, which many small groups of a large mesh must not each pay.
  if (32 * values.length < count) {
    return values.toSorted().filter((value, at, sorted) => value < count && value !== sorted[at - 1]);
  }
  const seen = new Uint8Array(count);
  for (let at = 0; at < values.length; at++) seen[values[at] ?? 0] = 1;
  return indicesWhere(count, (value) => seen[value] === 1);
}

/** Sorts each row of `width` numbers in place, by insertion. */
export function sortRows(rows: Uint32Array, width: number): void {
  for (let start = 0; start < rows.length; start += width) {
    for (let next = start + 1; next < start + width; next++) {
      const value = rows[next] ?? 0;
      let at = next;
      for (; at > start && (rows[at - 1] ?? 0) > value; at--) rows[at] = rows[at - 1] ?? 0;
      rows[at] = value;
    }
  }
}
