/** The kernels of a cycle. Each treats all the components of a row at once. */
import { constant, kernel, optional, reads, real, reals, struct, writes } from '../../compute/kernel.js';
import type { Real } from '../../compute/language/index.js';
import type { Vector } from '../operator.js';
import { placesOf, type SparseMatrix, withTerm, zeroSums } from '../sparse/matrix.js';
import { rowKernel } from '../sparse/row-kernel.js';

const damped = { weights: reads(reals()), damping: real('single') };
const components = constant<number>();

export interface Damped {
  weights: Vector;
  damping: number;
}

const sweepFromZero = kernel({
  name: 'sweepFromZero',
  parameters: { x: writes(reals()), b: reads(reals()), ...damped, components },
  cost: ({ x, components }) => ({ flops: 2, bytes: (2 + 1 / components) * x.elementBytes }),
  body(place, { x, b, weights, damping, components }) {
    const weight = weights.at(place.div(components)).mul(damping.to(x.precision));
    x.set(place, weight.mul(b.at(place)));
  },
});

/** x = ωWb */
export function firstSweep(x: Vector, { components }: SparseMatrix, b: Vector, by: Damped): void {
  x.device.launch(sweepFromZero, x.length, { x, b, ...by, components });
}

function productCost(values: Vector, components: number, vectorBytes: number) {
  return {
    row: { flops: 2 * components, bytes: components * vectorBytes },
    entry: { flops: 2 * components, bytes: values.elementBytes },
  };
}

const relax = rowKernel({
  name: 'relax',
  parameters: {
    result: writes(reals()),
    values: reads(reals()),
    x: reads(reals()),
    b: reads(reals()),
    by: optional(struct(damped)),
    components,
  },
  cost: ({ values, x, by, components }) => productCost(values, components, (by ? 4 : 3) * x.elementBytes),
  zeros: ({ x, components }) => zeroSums(x.precision, components),
  add: (sums, { slot, column }, { values, x }) => withTerm(sums, values.at(slot), x, column),
  finish(row, sums, { result, x, b, by, components }) {
    const weight = by?.weights.at(row).mul(by.damping.to(x.precision));
    placesOf(row, components).forEach((place, k) => {
      const residual = b.at(place).sub(sums[k] as Real);
      result.set(place, weight ? weight.fma(residual, x.at(place)) : residual);
    });
  },
});

/** result = x + ωW(b − Ax) */
export function sweep(result: Vector, A: SparseMatrix, x: Vector, b: Vector, by: Damped): void {
  relax(A.pattern, { result, values: A.values, x, b, by, components: A.components });
}

/** result = b − Ax */
export function residual(result: Vector, A: SparseMatrix, x: Vector, b: Vector): void {
  relax(A.pattern, { result, values: A.values, x, b, by: undefined, components: A.components });
}

const multiply = rowKernel({
  name: 'multiplyAndAdd',
  parameters: {
    x: writes(reals()),
    values: reads(reals()),
    source: reads(reals()),
    adds: constant<boolean>(),
    components,
  },
  cost: ({ values, x, components }) => productCost(values, components, 2 * x.elementBytes),
  zeros: ({ values, components }) => zeroSums(values.precision, components),
  add: (sums, { slot, column }, { values, source }) => withTerm(sums, values.at(slot), source, column),
  finish(row, sums, { x, adds, components }) {
    placesOf(row, components).forEach((place, k) => {
      const sum = (sums[k] as Real).to(x.precision);
      x.set(place, adds ? x.at(place).add(sum) : sum);
    });
  },
});

/** x ← x + P · source */
export function addProduct(x: Vector, { pattern, values, components }: SparseMatrix, source: Vector): void {
  multiply(pattern, { x, values, source, adds: true, components });
}

/** x = M · source, summed in the precision of M: the terms of an inverse are far larger than their sum. */
export function exactProduct(x: Vector, { pattern, values, components }: SparseMatrix, source: Vector): void {
  multiply(pattern, { x, values, source, adds: false, components });
}
