import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutInBand } from '../../../../src/linalg/direct/ordering/band-cut.js';
import { compressed } from '../../../../src/linalg/direct/ordering/compression.js';
import { columnCounts, eliminationTree } from '../../../../src/linalg/direct/ordering/elimination-tree.js';
import { ascending, type Graph, vertexCount } from '../../../../src/linalg/direct/ordering/graph.js';
import { Separation, SEPARATOR, Workspace } from '../../../../src/linalg/direct/ordering/separation.js';
import { separated } from '../../../../src/linalg/direct/ordering/separator.js';
import { anyGraph, fillReducingOrder, graphOf, neighboursOf, tetrahedra, widened } from './graphs.js';

function entriesOf(graph: Graph, order = fillReducingOrder(graph)): number {
  expect(order.toSorted().every((vertex, k) => vertex === k)).toBe(true);
  expect(order.length).toBe(vertexCount(graph));
  return columnCounts(graph, order, eliminationTree(graph, order)).reduce((sum, count) => sum + count, 0);
}

const withParents = (count: number, parentOf: (vertex: number) => number) =>
  graphOf(
    count,
    Array.from({ length: count - 1 }, (_, k) => [k + 1, parentOf(k + 1)] as const),
  );

// The counts are from bench/peers/cholmod.c, with CHOLMOD 3.0.14 and METIS 5.1.
test.each([
  ['linear', tetrahedra(14, 1), 339_291],
  ['quadratic', tetrahedra(7, 2), 359_675],
])('the factor on %s tetrahedra is no larger than that of CHOLMOD with METIS', (_, graph, peer) => {
  expect(entriesOf(graph)).toBeLessThan(1.02 * peer);
  expect(fillReducingOrder(graph)).toEqual(fillReducingOrder(graph));
});

test.each([
  ['no vertices', graphOf(0, [])],
  ['no edges', graphOf(3000, [])],
  ['a path', withParents(3000, (vertex) => vertex - 1)],
  ['a binary tree', withParents(3000, (vertex) => (vertex - 1) >> 1)],
  ['a star', withParents(3000, () => 0)],
  ['a tree of stars', withParents(3000, (vertex) => Math.floor((vertex - 1) / 300))],
  ['a clique', widened(graphOf(1, []), 210)],
])('%s: there is no fill', (_, graph) => {
  expect(entriesOf(graph)).toBe(vertexCount(graph) + graph.neighbours.length / 2);
});

test('a long path is dissected, so that its tree is shallow', () => {
  const path = withParents(12_000, (vertex) => vertex - 1);
  const parent = eliminationTree(path, fillReducingOrder(path));
  const depths = new Uint32Array(parent.length);
  parent.forEach((above, k) => above >= 0 && (depths[above] = Math.max(depths[above], depths[k] + 1)));
  expect(depths.reduce((most, depth) => Math.max(most, depth))).toBeLessThan(250);
});

test('the unknowns of a node become one vertex', () => {
  const nodes = tetrahedra(3, 1);
  const { graph, weights, groupOf } = compressed(widened(nodes, 3));
  expect([...weights]).toEqual(Array(64).fill(3));
  expect(groupOf).toEqual(ascending(192).map((unknown) => unknown / 3));
  for (const node of ascending(64))
    expect(neighboursOf(graph, node).sort()).toEqual(neighboursOf(nodes, node).sort());
});

test('no edge joins the sides of a separator, and a minimum cut never makes it heavier', () => {
  const property = fc.property(anyGraph(400), (plain) => {
    const vertices = ascending(vertexCount(plain));
    const graph = { ...plain, weights: vertices.map((vertex) => 1 + (vertex % 4)) };
    const workspace = new Workspace(vertices.length);
    const first = separated(graph, workspace, false);
    const cut = new Separation(graph, cutInBand(first), workspace);
    for (const { side } of [first, cut]) {
      const crosses = (vertex: number) =>
        neighboursOf(graph, vertex).some((other) => side[vertex] + side[other] === 1);
      expect(vertices.some(crosses)).toBe(false);
    }
    expect(cut.weight[SEPARATOR]).toBeLessThanOrEqual(first.weight[SEPARATOR]);
    expect(entriesOf(graph)).toBeGreaterThanOrEqual(vertices.length + graph.neighbours.length / 2);
  });
  fc.assert(property, { seed: 2, numRuns: 40 });
});
