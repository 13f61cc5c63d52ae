/**
 * Zienkiewicz and Zhu's patch recovery. A polynomial of the elements' order is fitted to the samples in the cells round
 * each inner corner. It gives the value at that corner and at the middles of its edges. Other nodes, such as those on
 * the boundary, take the mean over all the patches that hold them.
 */
import { sortedByKey } from '../../linalg/host/counting-sort.js';
import { choleskyOf, dot, solve } from '../../stats/cholesky.js';
import { nodeCount } from '../mesh/mesh.js';
import { type Elements, nodesPerCell } from './element-mesh.js';
import { nodePlaces } from './lagrange.js';
import type { Samples } from './samples.js';

/** Of a point's offset from a node. */
function monomials(mesh: Elements, centre: number, points: Float64Array, index: number): number[] {
  const { dimension, order } = mesh;
  const terms = [1];
  for (let axis = 0; axis < dimension; axis++)
    terms.push((points[dimension * index + axis] ?? 0) - (mesh.points[dimension * centre + axis] ?? 0));
  for (let i = 1; order === 2 && i <= dimension; i++) {
    for (let j = i; j <= dimension; j++) terms.push((terms[i] ?? 0) * (terms[j] ?? 0));
  }
  return terms;
}

/** For each part of the field, its coefficients. Fitting differences from one sample keeps a constant field exact. */
function fitted(
  mesh: Elements,
  { places, points, values, width }: Samples,
  centre: number,
  cells: Uint32Array,
) {
  const zeros = monomials(mesh, centre, mesh.points, centre).fill(0);
  const normal = zeros.map(() => [...zeros]);
  const moments = Array.from({ length: width }, () => [...zeros]);
  const base = width * places.length * (cells[0] ?? 0);
  const add = (sums: number[], factor: number, terms: number[]) => {
    for (let k = 0; k < sums.length; k++) (sums[k] as number) += factor * (terms[k] ?? 0);
  };
  for (const cell of cells) {
    for (let sample = places.length * cell; sample < places.length * (cell + 1); sample++) {
      const terms = monomials(mesh, centre, points, sample);
      normal.forEach((row, k) => add(row, terms[k] ?? 0, terms));
      moments.forEach((row, part) =>
        add(row, (values[width * sample + part] ?? 0) - (values[base + part] ?? 0), terms),
      );
    }
  }
  const factor = choleskyOf(normal);
  return (
    factor &&
    moments.map((row, part) =>
      solve(factor, row).map((term, k) => (k === 0 ? term + (values[base + part] ?? 0) : term)),
    )
  );
}

/** It overwrites `field` at the nodes that a patch holds. */
export function recoverByPatches(
  mesh: Elements,
  samples: Samples,
  isInner: (node: number) => boolean,
  field: Float64Array,
): void {
  const { dimension, elements } = mesh;
  const [each, nodes, { width }] = [nodesPerCell(mesh), nodeCount(mesh), samples];
  const places = nodePlaces(dimension, mesh.order);
  const isBeside = (k: number, corner: number) => places[k]?.[corner] !== 0;
  const isCentre = (place: number) => place % each <= dimension && isInner(elements[place] ?? 0);

  const hasOwnPatch = new Uint8Array(nodes);
  for (let place = 0; place < elements.length; place++) {
    const corner = place % each;
    for (let k = 0; k < each && isCentre(place); k++)
      if (isBeside(k, corner)) hasOwnPatch[elements[place - corner + k] ?? 0] = 1;
  }

  const { start, items } = sortedByKey(elements, nodes);
  const counts = new Uint32Array(nodes);
  for (let centre = 0; centre < nodes; centre++) {
    if (!isCentre(items[start[centre] ?? 0] ?? 0)) continue;
    const around = items.subarray(start[centre], start[centre + 1]);
    const polynomials = fitted(
      mesh,
      samples,
      centre,
      around.map((place) => Math.floor(place / each)),
    );
    if (!polynomials) continue;
    const served = new Set<number>();
    for (const place of around) {
      for (let k = 0, corner = place % each; k < each; k++) {
        const node = elements[place - corner + k] ?? 0;
        if (isBeside(k, corner) || !hasOwnPatch[node]) served.add(node);
      }
    }
    for (const node of served) {
      const [terms, count] = [monomials(mesh, centre, mesh.points, node), ++(counts[node] as number)];
      polynomials.forEach((polynomial, part) => {
        const mean = count === 1 ? 0 : (field[width * node + part] ?? 0);
        field[width * node + part] = mean + (dot(polynomial, terms) - mean) / count;
      });
    }
  }
}
