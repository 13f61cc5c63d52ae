/** Entries in any order, as flat arrays, and their conversion to compressed rows in time proportional to their number. */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { sortedByKey } from '../host/counting-sort.js';

/** `values` are the real parts. */
export interface FileMatrix extends HostMatrix {
  readonly imaginary: Float64Array | undefined;
}

function grown<T extends Uint32Array | Float64Array>(array: T, length: number): T {
  const larger = new (array.constructor as new (length: number) => T)(length);
  larger.set(array);
  return larger;
}

export class Triplets {
  private length = 0;
  private row = new Uint32Array(1024);
  private column = new Uint32Array(1024);
  private real = new Float64Array(1024);
  private imaginary: Float64Array | undefined;

  /** `most` bounds the entries. It is a file's claim, so memory is taken only as they come. */
  constructor(
    private readonly most: number,
    isComplex: boolean,
  ) {
    if (isComplex) this.imaginary = new Float64Array(1024);
  }

  add(row: number, column: number, real: number, imaginary: number): void {
    if (this.length === this.row.length) {
      const room = Math.min(4 * this.length, this.most);
      this.row = grown(this.row, room);
      this.column = grown(this.column, room);
      this.real = grown(this.real, room);
      this.imaginary &&= grown(this.imaginary, room);
    }
    this.row[this.length] = row;
    this.column[this.length] = column;
    this.real[this.length] = real;
    if (this.imaginary) this.imaginary[this.length] = imaginary;
    this.length++;
  }

  /** Repeated entries add, in the order in which they came. */
  compress(rows: number, columns: number): FileMatrix {
    const byColumn = sortedByKey(this.column.subarray(0, this.length), columns).items;
    const sorted = sortedByKey(this.row.subarray(0, this.length), rows, byColumn);
    const rowStart = new Uint32Array(rows + 1);
    const column = new Uint32Array(this.length);
    // Sums start from −0, which is the only number that changes no other.
    const values = new Float64Array(this.length).fill(-0);
    const imaginary = this.imaginary && values.slice();

    let entries = 0;
    for (let row = 0; row < rows; row++) {
      let lastColumn = -1;
      for (let at = sorted.start[row] as number; at < (sorted.start[row + 1] as number); at++) {
        const from = sorted.items[at] as number;
        if (this.column[from] !== lastColumn) column[entries++] = lastColumn = this.column[from] as number;
        (values[entries - 1] as number) += this.real[from] as number;
        if (imaginary) (imaginary[entries - 1] as number) += this.imaginary?.[from] as number;
      }
      rowStart[row + 1] = entries;
    }
    return {
      rows,
      columns,
      rowStart,
      column: column.subarray(0, entries),
      values: values.subarray(0, entries),
      imaginary: imaginary?.subarray(0, entries),
    };
  }
}
