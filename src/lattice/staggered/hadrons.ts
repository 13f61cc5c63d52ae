/**
 * The local hadrons of a staggered quark, from a source whose spatial coordinates are even. A meson is
 * Σ_x sign(x) |S(x)|², and the nucleon is Σ Re det S(x) over the sites whose spatial coordinates are even too.
 * All but the Goldstone pion also hold a state of the other parity, which alternates in time.
 */
import { kernel } from '../../compute/kernel.js';
import { type Complex, Real, select, uint } from '../../compute/language/index.js';
import { type Direction, geometryParameter, type Site } from '../geometry.js';
import type { MesonContraction, NucleonContraction } from '../hadrons/contractions.js';
import { writesDensities } from '../hadrons/densities.js';
import { propagatorBytes, readsPropagator } from '../hadrons/propagator.js';
import { isOnEvenCorner } from '../hadrons/sources.js';
import { ColourMatrix } from '../su3.js';

/** Each sign is −1 to the sum of some coordinates. Those of a channel are averaged. */
const CHANNELS: Record<string, Direction[][]> = {
  pion: [[]],
  pion2: [[0, 1, 2]],
  rho: [[0], [1], [2]],
  rho2: [
    [1, 2],
    [2, 0],
    [0, 1],
  ],
};

function signAt(x: Site, directions: readonly Direction[]): Real {
  const sum = directions.reduce((total, k) => total.add(x.coordinate(k)), uint(0));
  return select(sum.and(1).eq(0), Real.of('double', 1), Real.of('double', -1));
}

function contraction(name: string, densitiesAt: (x: Site, S: ColourMatrix) => Real[]) {
  return kernel({
    name,
    parameters: {
      geometry: geometryParameter,
      propagator: readsPropagator(1),
      densities: writesDensities(),
    },
    cost: () => ({ flops: 64, bytes: propagatorBytes(1) }),
    body(place, { geometry, propagator, densities }) {
      const S = ColourMatrix.of((a, b) => propagator(place, a, b).flat()[0] as Complex);
      densities.set(place, densitiesAt(geometry.siteInOrder(place), S));
    },
  });
}

export const staggeredMesons: MesonContraction = {
  channels: Object.keys(CHANNELS),
  kernel: contraction('staggeredMesons', (x, S) => {
    const norm2 = S.traceWith(S.adjoint()).re;
    return Object.values(CHANNELS).map((signs) => {
      const sum = signs.map((directions) => signAt(x, directions)).reduce((total, sign) => total.add(sign));
      return norm2.mul(sum).div(signs.length);
    });
  }),
};

export const staggeredNucleon: NucleonContraction = {
  kernel: contraction('staggeredNucleon', (x, { rows }) => {
    const determinant = rows[0].cross(rows[1]).contract(rows[2]).re;
    const density = select(isOnEvenCorner(x), determinant, determinant.like(0));
    return [density, density];
  }),
  // A hop backward in time has the opposite sign.
  backwardSign: (distance) => (-1) ** distance,
};
