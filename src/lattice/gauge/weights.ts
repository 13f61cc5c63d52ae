/**
 * The weights w of the loops in S = β Σ w (1 − Re tr U_loop / 3): c₀ = 1 − 8c₁ for a plaquette, and c₁ for a 2×1 rectangle.
 *
 * Loops that would cross a boundary in time are left out. The others take these further factors, with c the `boundaryWeight`:
 *
 *                                            open    Schrödinger
 *   loops within a boundary                  c/2     0
 *   plaquettes with one link on it           1       c
 *   rectangles with two links on it          1       3/2
 *
 * The 3/2 makes up for the missing rectangles, so that a constant abelian electric field solves the field equations.
 */
import { optional, real, struct, type Views } from '../../compute/kernel.js';
import { type Index, type Real, select, uint } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { type Boundary, type Site, TIME } from '../geometry.js';
import type { GaugeAction } from '../theory.js';

/** c₁ */
export const RECTANGLE_WEIGHT = { wilson: 0, symanzik: -1 / 12, iwasaki: -0.331 } as const;

export function hasRectangles({ action }: Pick<GaugeAction, 'action'>): boolean {
  return RECTANGLE_WEIGHT[action] !== 0;
}

/** How far the staples of a link stray from its site, along any direction. */
export function reachOf(action: Pick<GaugeAction, 'action'>): number {
  return hasRectangles(action) ? 2 : 1;
}

export interface Coefficients {
  c0: number;
  /** Absent for Wilson's action, whose kernels then hold no rectangles. */
  c1: number | undefined;
  boundaryWeight: number;
}

export function coefficientsOf(action: GaugeAction): Coefficients {
  const c1 = RECTANGLE_WEIGHT[action.action];
  return {
    c0: 1 - 8 * c1,
    c1: hasRectangles(action) ? c1 : undefined,
    boundaryWeight: action.boundaryWeight,
  };
}

const coefficientFields = { c0: real(), c1: optional(real()), boundaryWeight: real() };

/** The kernel parameter that takes `Coefficients`. */
export const coefficients = struct(coefficientFields);

/** A plaquette, by two opposite corners and its plane. */
export interface Plaquette {
  corners: readonly [Site, Site];
  plane: readonly [Index, Index];
}

export class LoopWeights {
  private readonly c0: Real;
  private readonly c1: Real;
  private readonly boundaryWeight: Real;
  readonly hasRectangles: boolean;

  constructor(
    { c0, c1, boundaryWeight }: Views<typeof coefficientFields>,
    private readonly boundary: Boundary,
    precision: Precision,
  ) {
    this.c0 = c0.to(precision);
    this.c1 = c1?.to(precision) ?? this.c0.like(0);
    this.boundaryWeight = boundaryWeight.to(precision);
    this.hasRectangles = c1 !== undefined;
  }

  plaquette(plaquette: Plaquette): Real {
    return this.c0.mul(this.boundaryFactor(plaquette, this.boundaryWeight));
  }

  /** Of the rectangles that extend this plaquette along `long`. */
  rectangle(plaquette: Plaquette, long: Index): Real {
    const factor = select(uint(long).eq(TIME), this.c1.like(1), this.c1.like(3 / 2));
    return this.c1.mul(this.boundaryFactor(plaquette, factor));
  }

  /** `touching` is the factor of a loop in time that has a side on a Schrödinger boundary. */
  private boundaryFactor({ corners: [x, y], plane: [mu, nu] }: Plaquette, touching: Real): Real {
    const one = touching.like(1);
    const [inTime, inSpace] =
      this.boundary === 'open' ? [one, this.boundaryWeight.mul(0.5)] : [touching, one.like(0)];
    const isInTime = uint(mu).eq(TIME).or(uint(nu).eq(TIME));
    return select(x.onBoundary.or(y.onBoundary), select(isInTime, inTime, inSpace), one);
  }
}
