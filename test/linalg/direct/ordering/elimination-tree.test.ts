import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  columnCounts,
  eliminationTree,
  postorder,
} from '../../../../src/linalg/direct/ordering/elimination-tree.js';
import { anyGraph, factorPattern, fillReducingOrder } from './graphs.js';

test('the tree and the column counts are those of an elimination that is played through', () => {
  const property = fc.property(anyGraph(30), fc.boolean(), (graph, reorder) => {
    const natural = graph.start.slice(1).map((_, vertex) => vertex);
    const order = reorder ? fillReducingOrder(graph) : natural;
    const weights = natural.map((vertex) => 1 + (vertex % 3));
    const pattern = factorPattern(graph, order);
    const parent = eliminationTree(graph, order);

    expect(order.toSorted()).toEqual(natural);
    expect([...parent]).toEqual(pattern.map((rows) => rows[0] ?? -1));
    expect([...columnCounts(graph, order, parent)]).toEqual(pattern.map((rows) => rows.length + 1));
    expect([...columnCounts(graph, order, parent, weights)]).toEqual(
      pattern.map((rows, k) => [k, ...rows].reduce((sum, row) => sum + weights[order[row]], 0)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test('a postorder puts each node straight after its descendants', () => {
  expect([...postorder(Int32Array.of(4, 3, 4, 6, 6, -1, -1))]).toEqual([5, 1, 3, 0, 2, 4, 6]);
});
