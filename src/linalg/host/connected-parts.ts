/** The parts into which a square matrix falls, with no entry between them. */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { forEachEntry } from './matrices.js';

/** For each unknown, the first one of its part. An unknown has `width` rows: 2 in the real form of a complex matrix. */
export function connectedParts(matrix: HostMatrix, width: number): Uint32Array {
  const leader = new Uint32Array(matrix.rows / width).map((_, unknown) => unknown);
  function firstOf(unknown: number): number {
    let at = unknown;
    while (leader[at] !== at) {
      leader[at] = leader[leader[at] as number] as number;
      at = leader[at] as number;
    }
    return at;
  }
  forEachEntry(matrix, (row, column, value) => {
    if (value === 0) return;
    const one = firstOf(Math.floor(row / width));
    const other = firstOf(Math.floor(column / width));
    leader[Math.max(one, other)] = Math.min(one, other);
  });
  return leader.map((_, unknown) => firstOf(unknown));
}
