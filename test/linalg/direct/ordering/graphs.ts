import fc from 'fast-check';
import { compressed } from '../../../../src/linalg/direct/ordering/compression.js';
import { type Graph, picked, positionsIn } from '../../../../src/linalg/direct/ordering/graph.js';
import { weightedOrder } from '../../../../src/linalg/direct/ordering/ordering.js';
import { sortedByKey } from '../../../../src/linalg/host/counting-sort.js';

export function graphOf(count: number, edges: Iterable<readonly [number, number]>): Graph {
  const sets = Array.from({ length: count }, () => new Set<number>());
  for (const [one, other] of edges) {
    if (one === other) continue;
    sets[one].add(other);
    sets[other].add(one);
  }
  const start = new Uint32Array(count + 1);
  sets.forEach((set, vertex) => (start[vertex + 1] = start[vertex] + set.size));
  return { start, neighbours: Uint32Array.from(sets.flatMap((set) => [...set])) };
}

export const neighboursOf = ({ start, neighbours }: Graph, vertex: number) => [
  ...neighbours.subarray(start[vertex], start[vertex + 1]),
];

export const anyGraph = (most: number) =>
  fc.integer({ min: 1, max: most }).chain((count) => {
    const vertex = fc.nat(count - 1);
    return fc
      .array(fc.tuple(vertex, vertex), { maxLength: 3 * count, size: 'max' })
      .map((edges) => graphOf(count, edges));
  });

/** Each vertex becomes a clique of `width`, joined to all of its neighbours' cliques. */
export function widened(graph: Graph, width: number): Graph {
  const count = graph.start.length - 1;
  const edges: [number, number][] = [];
  for (let vertex = 0; vertex < count; vertex++) {
    for (const other of [vertex, ...neighboursOf(graph, vertex)]) {
      for (let k = 0; k < width * width; k++) {
        edges.push([vertex * width + (k % width), other * width + Math.floor(k / width)]);
      }
    }
  }
  return graphOf(count * width, edges);
}

/** The rows below the diagonal in each column of the factor, by playing the elimination through. */
export function factorPattern(graph: Graph, order: Uint32Array): number[][] {
  const columns = [...order].map(
    (vertex) => new Set(neighboursOf(graph, vertex).map((other) => order.indexOf(other))),
  );
  return columns.map((column, k) => {
    const rows = [...column].filter((row) => row > k).sort((a, b) => a - b);
    for (const one of rows) for (const other of rows) columns[one].add(other);
    return rows;
  });
}

/** The nodes of a cube of n³ cells, each cut into six tetrahedra with the given order. */
export function tetrahedra(n: number, order: 1 | 2): Graph {
  const side = order * n + 1;
  const [x, y, z] = [1, side, side * side];
  const edges: [number, number][] = [];
  for (let cell = 0; cell < n ** 3; cell++) {
    const origin = (cell % n) * x + (Math.floor(cell / n) % n) * y + Math.floor(cell / n / n) * z;
    for (const [first, second] of [
      [x, y],
      [y, x],
      [x, z],
      [z, x],
      [y, z],
      [z, y],
    ]) {
      const corners = [0, first, first + second, x + y + z].map((step) => origin + step);
      const nodes =
        order === 1 ? corners : corners.flatMap((one, k) => corners.slice(k).map((other) => one + other));
      nodes.forEach((one, k) => nodes.slice(0, k).forEach((other) => edges.push([one, other])));
    }
  }
  return graphOf(side ** 3, edges);
}

/** Of single vertices, as the analysis orders them: compressed first. */
export function fillReducingOrder(graph: Graph): Uint32Array {
  const { graph: groups, weights, groupOf } = compressed(graph);
  const position = positionsIn(weightedOrder(groups, weights));
  return sortedByKey(picked(position, groupOf), weights.length).items;
}
