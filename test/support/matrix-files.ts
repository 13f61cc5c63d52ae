/** Between dense matrices, compressed rows and Matrix Market text, for tests. */
import type { HostMatrix } from '../../src/linalg/sparse/host-matrix.js';
import { hostMatrix } from './sparse.js';

const nonzeros = (row: number[]) => [...row.entries()].filter(([, value]) => value !== 0);

export function sparseOf(dense: number[][]): HostMatrix {
  return hostMatrix(dense.map(nonzeros), dense[0].length);
}

export function denseOf({ rows, columns, rowStart, column, values }: HostMatrix): number[][] {
  return Array.from({ length: rows }, (_, row) => {
    const dense = new Array(columns).fill(0);
    for (let entry = rowStart[row]; entry < rowStart[row + 1]; entry++) dense[column[entry]] = values[entry];
    return dense;
  });
}

export function matrixText(dense: number[][]): string {
  const entries = dense.flatMap((row, i) =>
    nonzeros(row).map(([j, value]) => `${i + 1} ${j + 1} ${value}\n`),
  );
  const size = `${dense.length} ${dense[0].length} ${entries.length}`;
  return `%%MatrixMarket matrix coordinate real general\n${size}\n${entries.join('')}`;
}

export function vectorText(values: number[]): string {
  return `%%MatrixMarket matrix array real general\n${values.length} 1\n${values.join('\n')}\n`;
}

/** −Δu + drift · ∂u/∂x on a square grid. With `insulated` walls and no drift, every row and column sums to zero. */
export function gridMatrix(side: number, { drift = 0, insulated = false } = {}): number[][] {
  return Array.from({ length: side * side }, (_, i) => {
    const row = new Array(side * side).fill(0);
    const [x, y] = [i % side, Math.floor(i / side)];
    const neighbours = [
      { inside: x > 0, j: i - 1, weight: 1 + drift },
      { inside: x < side - 1, j: i + 1, weight: 1 - drift },
      { inside: y > 0, j: i - side, weight: 1 },
      { inside: y < side - 1, j: i + side, weight: 1 },
    ];
    for (const { inside, j, weight } of neighbours) {
      if (inside) row[j] = -weight;
      if (inside || !insulated) row[i] += weight;
    }
    return row;
  });
}
