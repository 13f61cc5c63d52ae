/** Laplacians on a cube of n³ nodes with zero walls, made on the device. */
import type { Device } from '../src/compute/device.js';
import { constant, integer, integers, kernel, writes } from '../src/compute/kernel.js';
import { Bool, type Int, uint, variable, when } from '../src/compute/language/index.js';
import { fillsMatrix, SparseMatrix } from '../src/linalg/sparse/matrix.js';
import { type Layout, Pattern } from '../src/linalg/sparse/pattern.js';

/** Fifteen points are the pattern of P1 elements, with six tetrahedra to a cube. */
export type Points = 7 | 15;

/** As steps along z, y and x, in the order of the columns. */
function offsetsOf(points: Points): number[][] {
  const steps = [-1, 0, 1];
  const all = steps.flatMap((z) => steps.flatMap((y) => steps.map((x) => [z, y, x])));
  return all.filter((offset) =>
    points === 7 ? offset.filter(Boolean).length <= 1 : !(offset.includes(1) && offset.includes(-1)),
  );
}

function forEachNeighbour(
  node: Int,
  n: Int,
  points: Points,
  visit: (column: Int, value: number) => void,
): void {
  const coordinates = [node.div(n).div(n), node.div(n).rem(n), node.rem(n)];
  for (const offset of offsetsOf(points)) {
    // A step below zero wraps round, and so is past the far wall too.
    const moved = coordinates.map((coordinate, axis) => coordinate.add(offset[axis] as number));
    const isInside = moved.reduce((all, coordinate) => all.and(coordinate.lt(n)), Bool.of(true));
    const column = moved.reduce((index, coordinate) => index.mul(n).add(coordinate));
    when(isInside, () => visit(column, offset.some(Boolean) ? -1 : points - 1));
  }
}

const stencil = { n: integer(), points: constant<Points>() };

const countNeighbours = kernel({
  name: 'countNeighbours',
  parameters: { lengths: writes(integers()), ...stencil },
  cost: () => ({ flops: 0, bytes: 4 }),
  body(node, { lengths, n, points }) {
    const count = variable(uint(0));
    forEachNeighbour(node, n, points, () => count.update((last) => last.add(1)));
    lengths.set(node, count.get());
  },
});

const fillStencil = kernel({
  name: 'fillStencil',
  parameters: { A: fillsMatrix(), ...stencil },
  cost: ({ points }) => ({ flops: 0, bytes: 12 * points }),
  body(node, { A, n, points }) {
    const slot = variable(A.span(node).first);
    forEachNeighbour(node, n, points, (column, value) => {
      A.setColumn(slot.get(), column);
      A.values.set(slot.get(), value);
      slot.update((last) => last.add(A.stride));
    });
  },
});

export async function laplacian(
  device: Device,
  n: number,
  points: Points,
  layout?: Layout,
): Promise<SparseMatrix> {
  const lengths = device.array('u32', n ** 3);
  device.launch(countNeighbours, n ** 3, { lengths, n, points });
  const A = SparseMatrix.zeros(await Pattern.withLengths(lengths, n ** 3, layout), 'double');
  device.launch(fillStencil, n ** 3, { A, n, points });
  lengths.free();
  return A;
}
