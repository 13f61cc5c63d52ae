/**
 * The potential on a mesh, and minus its gradient, at the particles. The gradient is a central difference of sixth
 * order, read with the footprint that assigned the mass. So pairs pull equally, and no particle pulls itself.
 */
import { cellElement } from '../../compute/fft.js';
import { integer, kernel, optional, reads, reals, struct, writes } from '../../compute/kernel.js';
import { forEachOf, type Int, Real, select, variable } from '../../compute/language/index.js';
import { storeFour, Vector } from '../vector.js';
import { footprintOf, placementParameter, type Spline } from './footprint.js';

/** f′(0) ≈ Σ cₛ f(s), for s from −REACH to REACH. */
const DIFFERENCE = [-1 / 60, 3 / 20, -3 / 4, 0, 3 / 4, -3 / 20, 1 / 60];
const REACH = (DIFFERENCE.length - 1) / 2;

/** What the difference takes for `angle`, the advance of a wave's phase in one cell. */
export function differenceTransform(angle: number): number {
  return DIFFERENCE.reduce((sum, c, index) => sum + c * Math.sin((index - REACH) * angle), 0);
}

function weightedSum(weights: readonly Real[], termAt: (index: number) => Real | number): Real {
  const zero = (weights[0] as Real).like(0);
  return weights.reduce((sum, weight, index) => weight.fma(termAt(index), sum), zero);
}

/** The difference convolved with the footprint, which it widens by REACH at both ends. */
function slopeWeights({ weights }: Spline): Real[] {
  return Array.from({ length: weights.length + 2 * REACH }, (_, point) =>
    weightedSum(weights, (steps) => DIFFERENCE[point - steps] ?? 0),
  );
}

/** The planes on either side of its nearest one that a particle's force comes from. */
export const MARGIN = REACH + 1;

/**
 * Lengths are in units of the box. A rank that has only a `slab` keeps the planes in their order from its first on, round
 * the box, but for those that it skips after the `near` ones.
 */
export const interpolateForces = kernel({
  name: 'interpolateForces',
  parameters: {
    forces: writes(reals(4)),
    potential: reads(reals()),
    placement: placementParameter(),
    slab: optional(struct({ first: integer(), near: integer(), skipped: integer() })),
  },
  // Neighbouring particles share their cells, of which each has about one to itself.
  cost: ({ potential }) => ({ flops: 760, bytes: 64 + potential.elementBytes }),
  body(particle, { forces, potential, placement, slab }) {
    const { precision } = potential;
    const { side } = placement;
    const { splines } = footprintOf(placement, particle, precision);
    const [x, y, z] = splines;
    const [xSlope, ySlope, zSlope] = splines.map(slopeWeights) as [Real[], Real[], Real[]];
    function placeOf(plane: Int): Int {
      if (!slab) return plane;
      const beyond = plane.add(side).sub(slab.first).rem(side);
      return select(beyond.lt(slab.near), beyond, beyond.sub(slab.skipped));
    }
    const at = (i: Int, j: Int, k: Int) => potential.at(cellElement(placeOf(i), j, k, side));

    const gradient = variable(Vector.zero(precision));
    const value = variable(Real.of(precision, 0));
    // Along each axis, nine lines of mesh points pass through the footprint.
    forEachOf(9, precision, (line) => {
      const [a, b] = [line.div(3), line.rem(3)];
      const slopes = new Vector(
        weightedSum(xSlope, (s) => at(x.point(s, REACH), y.point(a), z.point(b))),
        weightedSum(ySlope, (s) => at(x.point(a), y.point(s, REACH), z.point(b))),
        weightedSum(zSlope, (s) => at(x.point(a), y.point(b), z.point(s, REACH))),
      );
      const across = (first: Spline, second: Spline) => first.weight(a).mul(second.weight(b));
      const weights = new Vector(across(y, z), across(x, z), across(x, y));
      const alongZ = weightedSum(z.weights, (s) => at(x.point(a), y.point(b), z.point(s)));
      gradient.update((sum) =>
        sum.map((part, axis) => slopes.components[axis].fma(weights.components[axis], part)),
      );
      value.update((sum) => alongZ.fma(weights.z, sum));
    });
    storeFour(forces, particle, gradient.get().times(-side).to('double'), value.get().to('double'));
  },
});
