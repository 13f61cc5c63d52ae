/** Compressed rows, in the host's memory. Within a row the columns ascend, and none repeats. */
export interface HostMatrix {
  readonly rows: number;
  readonly columns: number;
  /** Row i has the entries from `rowStart[i]` up to `rowStart[i + 1]`. */
  readonly rowStart: Uint32Array;
  readonly column: Uint32Array;
  readonly values: Float64Array;
}
