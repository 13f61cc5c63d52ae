/** The parts into which a square matrix falls, with no entry between them. */
import type { HostMatrix } from '../sparse/host-matrix.js';
import { DisjointSets } from './disjoint-sets.js';
import { forEachEntry } from './matrices.js';

/** For each unknown, the first one of its part. An unknown has `width` rows: 2 in the real form of a complex matrix. */
export function connectedParts(matrix: HostMatrix, width: number): Uint32Array {
  const unknowns = matrix.rows / width;
  const parts = new DisjointSets(unknowns);
  forEachEntry(matrix, (row, column, value) => {
    if (value !== 0) parts.merge(Math.floor(row / width), Math.floor(column / width));
  });
  return new Uint32Array(unknowns).map((_, unknown) => parts.lowestWith(unknown));
}
