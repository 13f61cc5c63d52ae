/** Orders of elimination that keep the factor sparse. `order[k]` is the vertex that is eliminated k-th. */
import { dissectionOrder, LEAF } from './dissection.js';
import { columnCounts, eliminationTree } from './elimination-tree.js';
import { ascending, degreeOf, type Graph, NONE, picked, vertexCount, type WeightedGraph } from './graph.js';
import { minimumDegreeOrder } from './minimum-degree.js';
import { subgraph } from './parts.js';

/** Of n vertices, one with more neighbours than this times √n goes last. It would make minimum degree quadratic. */
const DENSE = 10;
/** With this many vertices and neighbours, and none with `spread` times the mean, minimum degree is not tried. */
const LARGE_MESH = { vertices: 50_000, meanDegree: 5, spread: 10 };
/** A tree that is this deep, and so many times deeper than dissection's, leaves nothing to do in parallel. */
const DEEP = { levels: 5000, factor: 10 };

/** For a graph that is compressed already: a vertex stands for as many unknowns as its weight, which is at least 1. */
export function weightedOrder({ start, neighbours }: Graph, weights: Uint32Array): Uint32Array {
  const graph = { start, neighbours, weights };
  const vertices = ascending(weights.length);
  const mostNeighbours = DENSE * Math.sqrt(weights.length);
  const isDense = (vertex: number) => degreeOf(graph, vertex) > mostNeighbours;
  if (!vertices.some(isDense)) return betterOrder(graph);

  const sparse = vertices.filter((vertex) => !isDense(vertex));
  const order = picked(sparse, betterOrder(subgraph(graph, sparse)));
  const dense = vertices.filter(isDense).sort((one, other) => degreeOf(graph, one) - degreeOf(graph, other));
  vertices.set(order);
  vertices.set(dense, order.length);
  return vertices;
}

/** Of nested dissection and minimum degree, the one whose factorisation takes fewer operations. */
function betterOrder(graph: WeightedGraph): Uint32Array {
  if (vertexCount(graph) <= LEAF) return minimumDegreeOrder(graph);
  const byDissection = dissectionOrder(graph);
  if (isLargeMesh(graph)) return byDissection;

  const byDegree = minimumDegreeOrder(graph);
  const [dissected, greedy] = [costOf(graph, byDissection), costOf(graph, byDegree)];
  const isSerial = greedy.depth > Math.max(DEEP.levels, DEEP.factor * dissected.depth);
  return greedy.flops < dissected.flops && !isSerial ? byDegree : byDissection;
}

function isLargeMesh(graph: WeightedGraph): boolean {
  const count = vertexCount(graph);
  const meanDegree = graph.neighbours.length / count;
  if (count < LARGE_MESH.vertices || meanDegree < LARGE_MESH.meanDegree) return false;
  return graph.weights.every((_, vertex) => degreeOf(graph, vertex) <= LARGE_MESH.spread * meanDegree);
}

function costOf(graph: WeightedGraph, order: Uint32Array): { flops: number; depth: number } {
  const parent = eliminationTree(graph, order);
  const counts = columnCounts(graph, order, parent, graph.weights);
  const depths = new Uint32Array(order.length);
  let [flops, depth] = [0, 0];
  for (let k = order.length - 1; k >= 0; k--) {
    const height = counts[k] as number;
    flops += (height ** 3 - (height - (graph.weights[order[k] as number] as number)) ** 3) / 3;
    depths[k] = parent[k] === NONE ? 1 : (depths[parent[k] as number] as number) + 1;
    depth = Math.max(depth, depths[k] as number);
  }
  return { flops, depth };
}
