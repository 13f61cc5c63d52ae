/**
 * The inverse of a small dense matrix E on the host, by Gauss-Jordan elimination with complete pivoting. Once no pivot
 * exceeds `floor`, the remaining rows and columns are left out, and are zero in the result. So it is finite and keeps
 * E⁻EE⁻ = E⁻ for any E, and it is symmetric if E is symmetric and positive semidefinite.
 */
export function truncatedInverse(matrix: readonly (readonly number[])[], floor: number): number[][] {
  const size = matrix.length;
  const zeros = () => new Array<number>(size).fill(0);
  const rows = matrix.map((row, i) => [...row, ...zeros().with(i, 1)]);
  const unused = new Set(rows);
  const rowOfColumn = new Map<number, number[]>();

  for (
    let pivot = largestIn(unused, size);
    pivot && Math.abs(pivot.value) > floor;
    pivot = largestIn(unused, size)
  ) {
    const { row: lead, column, value } = pivot;
    lead.forEach((entry, j) => (lead[j] = entry / value));
    for (const row of rows) {
      const factor = row[column] as number;
      if (row !== lead) lead.forEach((entry, j) => (row[j] = (row[j] as number) - factor * entry));
    }
    unused.delete(lead);
    rowOfColumn.set(column, lead);
  }
  return matrix.map((_, column) => rowOfColumn.get(column)?.slice(size) ?? zeros());
}

function largestIn(rows: Iterable<number[]>, columns: number) {
  let largest: { row: number[]; column: number; value: number } | undefined;
  for (const row of rows) {
    for (const [column, value] of row.slice(0, columns).entries()) {
      if (Math.abs(value) > Math.abs(largest?.value ?? 0)) largest = { row, column, value };
    }
  }
  return largest;
}
