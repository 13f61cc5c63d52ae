/**
 * The order of nodes along Morton's curve, whose key interleaves the bits of the coordinates. Each axis is measured
 * in mean cells, so that a run of nodes is compact in the mesh's graph even where the domain or its cells are long and
 * thin. A key has 60 bits, which resolves a grading of a million to one in 3D.
 */
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { boundsOf, cellCount, type Cells, nodeCount, pointAt, simplexAt } from './mesh.js';
import { distinct, gather } from './sorting.js';

const WORD_BITS = 30;
const DIGIT_BITS = 15;
const SAMPLED_CELLS = 4096;

/** The nodes that belong to a cell, along the curve. */
export function nodesAlongCurve(mesh: Cells): Uint32Array {
  const used = distinct(mesh.cells, nodeCount(mesh));
  const points = gather(mesh.points, mesh.dimension, used);
  let order: Uint32Array = used.map((_, index) => index);
  for (const word of mortonKeys({ ...mesh, points }, meanCellExtents(mesh))) {
    for (let shift = 0; shift < WORD_BITS; shift += DIGIT_BITS) {
      const digits = order.map((node) => ((word[node] ?? 0) >>> shift) & (2 ** DIGIT_BITS - 1));
      order = gather(order, 1, sortedByKey(digits, 2 ** DIGIT_BITS).items);
    }
  }
  return gather(used, 1, order);
}

function meanCellExtents(mesh: Cells): number[] {
  const { dimension, cells } = mesh;
  const count = Math.min(SAMPLED_CELLS, cellCount(mesh));
  const samples = Array.from({ length: count }, (_, sample) => {
    const nodes = simplexAt(cells, dimension + 1, Math.floor((sample * cellCount(mesh)) / count));
    return boundsOf({ dimension, points: Float64Array.from(nodes.flatMap((node) => pointAt(mesh, node))) });
  });
  return Array.from({ length: dimension }, (_, axis) =>
    samples.reduce((sum, { min, max }) => sum + ((max[axis] ?? 0) - (min[axis] ?? 0)) / count, 0),
  );
}

/** The low and the high word of each node's key. */
function mortonKeys({ dimension, points }: Cells, extents: number[]): Uint32Array[] {
  const bits = WORD_BITS / dimension;
  const spread = spreadBits(bits, dimension);
  const { min, max } = boundsOf({ dimension, points });
  // With a power of two for a cell, and nodes half a cell in, the curve's blocks fit a uniform mesh exactly.
  const cellsAcross = extents.map((extent, axis) => ((max[axis] ?? 0) - (min[axis] ?? 0)) / extent + 1);
  const unitsPerCell = 2 ** (2 * bits - Math.ceil(Math.log2(Math.max(...cellsAcross))));

  const low = new Uint32Array(points.length / dimension);
  const high = new Uint32Array(low.length);
  extents.forEach((extent, axis) => {
    const origin = (min[axis] ?? 0) - extent / 2;
    for (let node = 0; node < low.length; node++) {
      const units = (((points[dimension * node + axis] ?? 0) - origin) / extent) * unitsPerCell;
      low[node] = (low[node] ?? 0) | ((spread[units & (spread.length - 1)] ?? 0) << axis);
      high[node] = (high[node] ?? 0) | ((spread[units >>> bits] ?? 0) << axis);
    }
  });
  return [low, high];
}

/** Every number of `bits` bits, with bit i moved to bit `stride` × i. */
function spreadBits(bits: number, stride: number): Uint32Array {
  const spread = new Uint32Array(2 ** bits);
  for (let value = 1; value < spread.length; value++) {
    spread[value] = ((spread[value >>> 1] ?? 0) << stride) | (value & 1);
  }
  return spread;
}
