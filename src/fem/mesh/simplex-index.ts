/** Finds simplices by their nodes, in whatever order these are given. */
import { ABSENT, sortRows } from './sorting.js';

export class SimplexIndex {
  /** For each simplex, the first with the same nodes. */
  readonly firsts: Uint32Array;
  private readonly rows: Uint32Array;
  private readonly table: Uint32Array;
  private readonly shift: number;

  constructor(
    simplices: Uint32Array,
    private readonly size: number,
  ) {
    const count = simplices.length / size;
    this.rows = this.sorted(simplices);
    this.shift = Math.clz32(2 * count + 1);
    this.table = new Uint32Array(2 ** (32 - this.shift)).fill(ABSENT);
    this.firsts = new Uint32Array(count);
    for (let simplex = 0; simplex < count; simplex++) {
      const slot = this.slotOf(this.rows, simplex);
      if (this.table[slot] === ABSENT) this.table[slot] = simplex;
      this.firsts[simplex] = this.table[slot] ?? 0;
    }
  }

  /** The index of each of `simplices`, or ABSENT. */
  find(simplices: Uint32Array): Uint32Array {
    const rows = this.sorted(simplices);
    const found = new Uint32Array(rows.length / this.size);
    return found.map((_, row) => this.table[this.slotOf(rows, row)] ?? ABSENT);
  }

  private sorted(simplices: Uint32Array): Uint32Array {
    const rows = simplices.slice();
    sortRows(rows, this.size);
    return rows;
  }

  /** The slot that holds this row, or else the empty one where it belongs. */
  private slotOf(rows: Uint32Array, row: number): number {
    const { size, table } = this;
    let hash = 0;
    for (let at = size * row; at < size * (row + 1); at++) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ (rows[at] ?? 0), 0x9e3779b1);
    }
    for (let slot = hash >>> this.shift; ; slot = (slot + 1) & (table.length - 1)) {
      const held = table[slot] ?? ABSENT;
      if (held === ABSENT) return slot;
      let same = 0;
      while (same < size && this.rows[size * held + same] === rows[size * row + same]) same++;
      if (same === size) return slot;
    }
  }
}
