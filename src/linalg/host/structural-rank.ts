/**
 * A determinant is a sum over the ways to give every row a column of its own. If each of them meets a zero, the matrix
 * is singular whatever its other values. The largest such matching is found by Hopcroft and Karp's method.
 */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { forEachEntry } from './matrices.js';

const NONE = -1;

class Matching {
  private readonly columnOf: Int32Array;
  private readonly rowOf: Int32Array;

  /** It starts from the diagonal, which is often all that is needed. */
  constructor(private readonly matrix: HostMatrix) {
    this.columnOf = new Int32Array(matrix.rows).fill(NONE);
    this.rowOf = new Int32Array(matrix.columns).fill(NONE);
    forEachEntry(matrix, (row, column, value) => {
      if (row === column && value !== 0) this.match(row, column);
    });
  }

  private match(row: number, column: number): void {
    this.columnOf[row] = column;
    this.rowOf[column] = row;
  }

  /** For each row, the fewest steps from an unmatched row, where a step goes to the owner of one of a row's columns. */
  private depths(unmatched: Uint32Array): Int32Array {
    const { rows, rowStart, column, values } = this.matrix;
    const depth = new Int32Array(rows).fill(NONE);
    const queue = new Uint32Array(rows);
    queue.set(unmatched);
    for (const row of unmatched) depth[row] = 0;
    for (let head = 0, tail = unmatched.length; head < tail; head++) {
      const row = queue[head] as number;
      for (let entry = rowStart[row] as number; entry < (rowStart[row + 1] as number); entry++) {
        const owner = this.rowOf[column[entry] as number] as number;
        if (values[entry] === 0 || owner === NONE || depth[owner] !== NONE) continue;
        depth[owner] = (depth[row] as number) + 1;
        queue[tail++] = owner;
      }
    }
    return depth;
  }

  /** Looks for ever deeper rows that lead to a free column, and moves each of them on to the column that it tried. */
  private augment(root: number, depth: Int32Array, nextEntry: Uint32Array): boolean {
    const { rowStart, column, values } = this.matrix;
    const path = [root];
    for (let row: number | undefined = root; row !== undefined; row = path.at(-1)) {
      if (nextEntry[row] === rowStart[row + 1]) {
        path.pop();
        continue;
      }
      const entry = (nextEntry[row] as number)++;
      if (values[entry] === 0) continue;
      const owner = this.rowOf[column[entry] as number] as number;
      if (owner === NONE) {
        for (const moved of path) this.match(moved, column[(nextEntry[moved] as number) - 1] as number);
        return true;
      }
      if (depth[owner] === (depth[row] as number) + 1) path.push(owner);
    }
    return false;
  }

  /** Makes the matching as large as it can be, and gives the rows that are left over. */
  complete(): Uint32Array {
    const everyRow = new Uint32Array(this.matrix.rows).map((_, row) => row);
    let unmatched = everyRow.filter((row) => this.columnOf[row] === NONE);
    while (unmatched.length > 0) {
      const [depth, nextEntry] = [this.depths(unmatched), this.matrix.rowStart.slice()];
      const left = unmatched.filter((row) => !this.augment(row, depth, nextEntry));
      if (left.length === unmatched.length) break;
      unmatched = left;
    }
    return unmatched;
  }
}

/** Why the places of its nonzero entries alone make a square matrix singular, if they do. `parts` rows count as one. */
export function structuralDefect(matrix: HostMatrix, parts = 1): string | undefined {
  const [firstUnmatched] = new Matching(matrix).complete();
  if (firstUnmatched === undefined) return undefined;

  const used = { row: new Uint8Array(matrix.rows), column: new Uint8Array(matrix.columns) };
  forEachEntry(matrix, (row, column, value) => {
    if (value !== 0) used.row[row] = used.column[column] = 1;
  });
  const counted = (index: number) => Math.floor(index / parts) + 1;
  for (const name of ['row', 'column'] as const) {
    const empty = used[name].indexOf(0);
    if (empty >= 0) return `${name} ${counted(empty)} is empty or all zeros`;
  }
  return `some k rows, among them row ${counted(firstUnmatched)}, have all their nonzero entries in fewer than k columns`;
}
