import fc from 'fast-check';
import { expect, it } from 'vitest';
import { expectSound, facetsOfGroup, sum, table, volumesOf } from '../mesh/plain.js';
import { read } from './plain-gmsh.js';

const SIDE = 4;
const NODES = [...Array(SIDE ** 3).keys()];
const CORNERS = table('0 0 0, 1 0 0, 1 1 0, 0 1 0, 0 0 1, 1 0 1, 1 1 1, 0 1 1');
const indicesOf = (node: number) => [0, 1, 2].map((axis) => Math.floor(node / SIDE ** axis) % SIDE);

/** A block of hexahedra whose nodes are listed in `order`, with its first layer's lower faces as a group. */
function blockFile(order: number[], placeOf: (indices: number[]) => number[]): string {
  const cells = NODES.filter((node) => Math.max(...indicesOf(node)) < SIDE - 1).map((node) =>
    CORNERS.map(([i, j, k]) => 1 + node + i + SIDE * (j + SIDE * k)),
  );
  const floor = cells.slice(0, (SIDE - 1) ** 2).map((nodes) => nodes.slice(0, 4));
  const elements = [...floor.map((nodes) => [3, 1, 1, ...nodes]), ...cells.map((nodes) => [5, 0, ...nodes])];
  const section = (name: string, rows: unknown[][]) =>
    `$${name}\n${rows.length}\n${rows.map((row) => row.join(' ')).join('\n')}\n$End${name}\n`;
  const nodeRows = order.map((node) => [1 + node, ...placeOf(indicesOf(node))]);
  const elementRows = elements.map((element, index) => [1 + index, ...element]);
  return [
    '$MeshFormat\n2.2 0 8\n$EndMeshFormat\n',
    section('PhysicalNames', [[2, 1, '"floor"']]),
    section('Nodes', nodeRows),
    section('Elements', elementRows),
  ].join('');
}

it.each([0, 1, 2])(
  'splits layers on a saddle that are thin along axis %i, in any order of nodes',
  async (thin) => {
    const thickness = 1e-3;
    const onSaddle = (indices: number[]) => {
      const [x, y] = indices.toSpliced(thin, 1);
      return [x, y, 0.1 * x * y + thickness * indices[thin]];
    };
    const orders = fc.shuffledSubarray(NODES, { minLength: NODES.length });
    for (const order of fc.sample(orders, { seed: 1, numRuns: 5 })) {
      const { mesh } = await read(blockFile(order, onSaddle));
      expectSound(mesh);
      expect(sum(volumesOf(mesh))).toBeCloseTo(thickness * (SIDE - 1) ** 3, 12);
      expect(facetsOfGroup(mesh, 'floor')).toHaveLength(2 * (SIDE - 1) ** 2);
    }
  },
);

it('names a hexahedron that cannot be split', async () => {
  const dented = (indices: number[]) => (indices.join() === '3,3,3' ? [2.1, 2.2, 1.7] : indices);
  await expect(read(blockFile(NODES, dented))).rejects.toThrow('element 36 is too twisted or warped');
});
