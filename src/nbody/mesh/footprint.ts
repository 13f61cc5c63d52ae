/**
 * A particle's footprint on a periodic mesh is the triangular-shaped cloud (TSC) of Hockney and Eastwood's "Computer
 * Simulation Using Particles": a quadratic spline over the three nearest mesh points along each axis.
 */
import { type Arguments, constant, reads, real, reals, struct, type Views } from '../../compute/kernel.js';
import { choose, forEachOf, type Index, type Int, type Real, uint } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { loadFour, type Triple } from '../vector.js';

/** The Fourier transform of the footprint along one axis, for a phase that advances by `angle` in a cell. */
export function footprintTransform(angle: number): number {
  return angle === 0 ? 1 : (Math.sin(angle / 2) / (angle / 2)) ** 3;
}

/** The sum of its square over all the aliases of `angle`. */
export function aliasedFootprintPower(angle: number): number {
  const sineSquared = Math.sin(angle / 2) ** 2;
  return 1 - sineSquared + (2 / 15) * sineSquared ** 2;
}

/** The footprint along one axis. */
export class Spline {
  readonly weights: Triple<Real>;
  private readonly nearest: Int;

  /** The coordinate is in cells, from −½ on. */
  constructor(
    coordinate: Real,
    private readonly side: number,
    private readonly precision: Precision,
  ) {
    const nearest = coordinate.add(0.5).floor();
    const distance = coordinate.sub(nearest).to(precision);
    const halfSquare = (x: Real) => x.mul(x).mul(0.5);
    this.nearest = nearest.truncate('u32');
    this.weights = [
      halfSquare(distance.sub(0.5)),
      distance.neg().fma(distance, 0.75),
      halfSquare(distance.add(0.5)),
    ];
  }

  /** The mesh point that lies `steps` beyond the footprint's first, less `margin`. */
  point(steps: Index, margin = 0): Int {
    return this.nearest.add(uint(steps).add(this.side - 1 - margin)).rem(this.side);
  }

  weight(steps: Int): Real {
    return choose(steps, this.weights);
  }

  forEach(visit: (point: Int, weight: Real) => void): void {
    forEachOf(3, this.precision, (steps) => visit(this.point(steps), this.weight(steps)));
  }
}

/** A coordinate x lies at x · cellsPerLength + shift on the mesh. */
const PLACEMENT = {
  bodies: reads(reals(4)),
  side: constant<number>(),
  cellsPerLength: real(),
  shift: real(),
};

export const placementParameter = () => struct(PLACEMENT);
export type Placement = Arguments<typeof PLACEMENT>;

/** Positions stay in double until only the distance from a mesh point is left. */
export function footprintOf(
  { bodies, side, cellsPerLength, shift }: Views<typeof PLACEMENT>,
  particle: Int,
  precision: Precision,
): { splines: Triple<Spline>; mass: Real } {
  const [{ x, y, z }, mass] = loadFour(bodies, particle);
  const splineAt = (coordinate: Real) => new Spline(coordinate.fma(cellsPerLength, shift), side, precision);
  return { splines: [splineAt(x), splineAt(y), splineAt(z)], mass };
}
