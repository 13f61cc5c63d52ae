/**
 * The correlators of the Schrödinger functional's boundary quarks, in the normalisation of Lüscher, Sint, Sommer and
 * Weisz. With P± = (1 ± γ_t)/2, the propagator from the first boundary solves
 *
 *   (M/2κ) H(x) = c̃_t U_t†(x − t̂) P₊  on the slice t = 1,  and then
 *
 *   f_P(t) = Σ tr H†H / 2L³,   f_A(t) = −Σ tr H†γ_t H / 2L³,   f₁ = tr K†K / 2,   K = c̃_t Σ P₊ U_t†(x) H(x) / L³,
 *
 * where K is summed over t = T − 1. The far boundary has c̃_t U_t(x) P₋ on that slice, and its correlators are
 * reflected in time. P± has rank two, so each boundary takes six solves.
 */
import { integer, kernel, reads, real, writes } from '../../compute/kernel.js';
import { Complex, Real, select, uint } from '../../compute/language/index.js';
import { LINK_BYTES, linkField } from '../gauge/field.js';
import { EVEN, geometryParameter, ODD, TIME } from '../geometry.js';
import { Densities, writesDensities } from '../hadrons/densities.js';
import { COLOURS } from '../hadrons/quark-field.js';
import type { Effort, Valence } from '../hadrons/valence.js';
import { ColourVector } from '../su3.js';
import type { WilsonQuark } from '../theory.js';
import { eachSpin, type HalfSpinor, Spinor, SPINOR_REALS, spinorField } from './spinor.js';

const HALF_SPINOR_REALS = SPINOR_REALS / 2;
const SPINOR_BYTES = 8 * SPINOR_REALS;

const placeBoundarySource = kernel({
  name: 'boundarySource',
  parameters: {
    geometry: geometryParameter,
    U: reads(linkField),
    field: writes(spinorField),
    parity: integer(),
    /** The eigenvalue of γ_t: 1 at the first boundary, and −1 at the far one. */
    sign: real(),
    spin: integer(),
    colour: integer(),
    norm: real(),
  },
  cost: () => ({ flops: 0, bytes: SPINOR_BYTES + LINK_BYTES }),
  body(item, { geometry, U, field, parity, sign, spin, colour, norm }) {
    const x = geometry.site(parity, item);
    const isFirst = sign.gt(0);
    const onSlice = x.coordinate(TIME).eq(select(isFirst, uint(1), uint(geometry.global[TIME] - 2)));
    const link = U.at(select(isFirst, x.minus(TIME).link(TIME), x.link(TIME)));
    const transport = select(isFirst, link.adjoint(), link);
    const half = eachSpin((alpha) => {
      const isSet = (a: number) => onSlice.and(spin.eq(alpha)).and(colour.eq(a));
      const entry = (a: number) => new Complex(select(isSet(a), norm.mul(Math.SQRT1_2), norm.like(0)));
      return transport.apply(ColourVector.of(entry));
    });
    field.set(item, Spinor.zero('double').addProjected(uint(TIME), sign, half));
  },
});

/** |P₊H|² and |P₋H|², and then the components of P₊U_t†H. */
const boundaryDensities = kernel({
  name: 'boundaryDensities',
  parameters: {
    geometry: geometryParameter,
    U: reads(linkField),
    field: reads(spinorField),
    parity: integer(),
    densities: writesDensities(),
  },
  cost: () => ({ flops: 228, bytes: SPINOR_BYTES + LINK_BYTES + 8 * (2 + HALF_SPINOR_REALS) }),
  body(item, { geometry, U, field, parity, densities }) {
    const x = geometry.site(parity, item);
    const H = field.at(item);
    const componentsIn = (sign: number) => {
      const half = H.project(uint(TIME), Real.of('double', sign));
      return eachSpin((spin) => half[spin].scale(Math.SQRT1_2));
    };
    const norm2 = ([u, v]: HalfSpinor) => u.conj().contract(u).add(v.conj().contract(v)).re;
    const [plus, minus] = [componentsIn(1), componentsIn(-1)];
    const transport = U.at(x.link(TIME)).adjoint();
    densities.set(x.place, [norm2(plus), norm2(minus), ...plus.flatMap((v) => transport.apply(v).reals)]);
  },
});

/** By the distance from their boundary, 0 to T. */
export interface BoundaryCorrelators {
  fA: number[];
  fP: number[];
}

export interface SfCorrelators extends Effort {
  first: BoundaryCorrelators;
  far: BoundaryCorrelators;
  f1: number;
}

/** Allocates what the measurement needs, and gives the function that makes it on the links as they then are. */
export function sfCorrelators(valence: Valence, quark: WilsonQuark): () => Promise<SfCorrelators> {
  const { gauge, source, solution } = valence;
  const { device, geometry, links: U } = gauge;
  const { halfVolume } = geometry;
  const [nx, ny, nz, slices] = geometry.global;
  const [sliceVolume, T] = [nx * ny * nz, slices - 1];
  const densities = new Densities(gauge, 2 + HALF_SPINOR_REALS);

  async function sliceSumsOfColumn(sign: number, spin: number, colour: number): Promise<number[][]> {
    const column = { geometry, U, sign, spin, colour, norm: 2 * quark.kappa * quark.boundaryWeight };
    for (const parity of [EVEN, ODD] as const)
      device.launch(placeBoundarySource, halfVolume, {
        ...column,
        field: source.half(parity).vector,
        parity,
      });
    await valence.solve();
    for (const parity of [EVEN, ODD] as const) {
      const field = solution.half(parity).vector;
      device.launch(boundaryDensities, halfVolume, { geometry, U, field, parity, densities });
    }
    return densities.sliceSums();
  }

  /** By column, term and slice. */
  async function sliceSumsFrom(sign: number): Promise<number[][][]> {
    const columns = [];
    for (const spin of [0, 1])
      for (let colour = 0; colour < COLOURS; colour++)
        columns.push(await sliceSumsOfColumn(sign, spin, colour));
    return columns;
  }

  function correlatorsOf(columns: number[][][], sign: number): BoundaryCorrelators {
    const sumOf = (term: number, distance: number) =>
      columns.reduce((sum, terms) => sum + (terms[term]?.[sign > 0 ? distance : T - distance] ?? NaN), 0);
    const series = (value: (plus: number, minus: number) => number) =>
      Array.from({ length: T + 1 }, (_, t) => value(sumOf(0, t), sumOf(1, t)) / (2 * sliceVolume));
    return { fA: series((plus, minus) => sign * (minus - plus)), fP: series((plus, minus) => plus + minus) };
  }

  return async () => {
    await valence.update();
    const [first, far] = [await sliceSumsFrom(1), await sliceSumsFrom(-1)];
    const K = first
      .flatMap((terms) => terms.slice(2))
      .map((sums) => (quark.boundaryWeight * (sums[T - 1] ?? NaN)) / sliceVolume);
    const f1 = K.reduce((sum, entry) => sum + entry * entry, 0) / 2;
    return { first: correlatorsOf(first, 1), far: correlatorsOf(far, -1), f1, ...valence.effort };
  };
}
