/**
 * Gauge-covariant Gaussian smearing of a quark field in space:
 *
 *   ψ → (1 + r²Δ/4n)ⁿ ψ,   Δψ(x) = Σ_k [U_k(x) ψ(x + k̂) + U_k†(x − k̂) ψ(x − k̂) − 2ψ(x)].
 *
 * On unit links and for many steps n, a point becomes exp(−x²/r²), with the sum 1. A staggered quark hops by two
 * links, which keeps its taste, and Δ is divided by 4.
 */
import { integer, kernel, optional, reads, real, struct, writes } from '../../compute/kernel.js';
import { Bool, Complex, forRange, uint, variable } from '../../compute/language/index.js';
import { LINK_BYTES, linkField } from '../gauge/field.js';
import { linkFrom } from '../gauge/paths.js';
import { EVEN, type Geometry, geometryParameter, ODD, type Site, TIME } from '../geometry.js';
import { opposite } from '../quarks/even-odd.js';
import { across, Halo, haloKind } from '../quarks/halo.js';
import { type ColourVector, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { COLOUR_VECTOR_BYTES, colourVectors, type QuarkField, type Spins } from './quark-field.js';

const NEIGHBOURS = 6;

export interface Smearing {
  radius: number;
  steps: number;
}

function linksPerHop(spins: number): number {
  return spins === 1 ? 2 : 1;
}

function hopWeight({ radius, steps }: Smearing, spins: Spins): number {
  return (radius / linksPerHop(spins)) ** 2 / (4 * steps);
}

/** The fewest steps of which none has a negative eigenvalue. With under half as many, the roughest modes grow. */
export function stepsFor(radius: number, spins: Spins): number {
  return Math.ceil(2 * NEIGHBOURS * hopWeight({ radius, steps: 1 }, spins));
}

function kernelsFor(spins: Spins) {
  const format = colourVectors(spins);
  const halo = optional(reads(format));

  const ends = haloKind({
    name: 'packQuarks',
    format,
    parameters: { around: reads(format) },
    realsRead: format.reals,
    item: ({ y }, { around }) => around.at(y.index),
  });

  /** For hops by two links whose first leaves the domain: the vector as it arrives at the middle. */
  const middles = haloKind({
    name: 'packMovedQuarks',
    format,
    parameters: { around: reads(format), U: reads(linkField) },
    realsRead: format.reals + linkField.reals,
    item({ y, face }, { around, U }) {
      const [k, ahead] = [uint(face.mu), Bool.of(face.ahead)];
      return around.at(y.step(k, ahead).wrapped.index).map((psi) => linkFrom(U, y, k, ahead).apply(psi));
    },
  });

  const smearOnce = kernel({
    name: 'smearQuark',
    parameters: {
      geometry: geometryParameter,
      U: reads(linkField),
      result: writes(format),
      here: reads(format),
      around: reads(format),
      halos: struct({ ends: halo, middles: halo }),
      parity: integer(),
      first: integer(),
      weight: real(),
    },
    cost: () => ({
      flops: (NEIGHBOURS * linksPerHop(spins) * spins * MATRIX_PRODUCT_FLOPS) / 3,
      bytes: NEIGHBOURS * LINK_BYTES + 3 * spins * COLOUR_VECTOR_BYTES,
    }),
    body(item, { geometry, U, result, here, around, halos, parity, first, weight }) {
      const x = geometry.site(parity, first.add(item));
      const sum = variable(here.at(x.index).map((psi) => psi.scale(weight.mul(-NEIGHBOURS).add(1))));

      forRange({ below: NEIGHBOURS }, (direction) => {
        const way = { geometry, mu: direction.shr(1), ahead: direction.and(1).eq(0) };
        const next = (site: Site) => across({ ...way, x: site }, halos.ends, (there) => around.at(there));
        const fromBeyond = () => {
          const y = x.step(way.mu, way.ahead).wrapped;
          return next(y).map((psi) => linkFrom(U, y, way.mu, way.ahead).apply(psi));
        };
        const arriving =
          linksPerHop(spins) === 1 ? next(x) : across({ ...way, x }, halos.middles, fromBeyond);
        const link = linkFrom(U, x, way.mu, way.ahead);
        sum.update((sums) =>
          sums.map((partial, spin) =>
            partial.plus(new Complex(weight), link.apply(arriving[spin] as ColourVector)),
          ),
        );
      });
      result.set(x.index, sum.get());
    },
  });
  return { ends, middles, smearOnce };
}

const KERNELS = { 1: kernelsFor(1), 4: kernelsFor(4) };

/** The sites of one parity that this domain has on a slice, or on all of them. */
function sitesOn({ halfVolume, sliceVolume, origin, local }: Geometry, slice: number | undefined) {
  if (slice === undefined) return { first: 0, sites: halfVolume };
  const own = slice - origin[TIME];
  if (own < 0 || own >= local[TIME]) return { first: 0, sites: 0 };
  return { first: (own * sliceVolume) / 2, sites: sliceVolume / 2 };
}

/**
 * Gives the function that smears `field` in place, with `spare` as workspace. If that is given a `slice`, the field
 * must vanish on the others.
 */
export function smearerOf(
  field: QuarkField,
  spare: QuarkField,
  smearing: Smearing,
): (slice?: number) => void {
  const { spins, gauge } = field;
  const { device, geometry, links: U } = gauge;
  const kernels = KERNELS[spins];
  const hopsTwice = linksPerHop(spins) === 2;
  const ends = new Halo(gauge, kernels.ends, 'double');
  const middles = hopsTwice ? new Halo(gauge, kernels.middles, 'double') : undefined;
  const weight = hopWeight(smearing, spins);

  return (slice) => {
    const { first, sites } = sitesOn(geometry, slice);
    // The last step must end in `field`.
    spare.copyFrom(field);
    let [from, to] = smearing.steps % 2 === 0 ? [field, spare] : [spare, field];
    for (let step = 0; step < smearing.steps; step++) {
      for (const parity of [EVEN, ODD] as const) {
        const reached = hopsTwice ? parity : opposite(parity);
        const around = from.half(reached).vector;
        const halos = {
          ends: ends.fetch(reached, { around }),
          middles: middles?.fetch(opposite(parity), { around, U }),
        };
        const halves = { result: to.half(parity).vector, here: from.half(parity).vector, around };
        device.launch(kernels.smearOnce, sites, { geometry, U, ...halves, halos, parity, first, weight });
      }
      [from, to] = [to, from];
    }
  };
}
