/**
 * Wilson's hopping term, from the sites of one parity to those of the other:
 *
 *   (Hψ)(x) = Σ_μ (1 − γ_μ) V_μ(x) ψ(x + μ̂) + (1 + γ_μ) V_μ†(x − μ̂) ψ(x − μ̂),
 *
 * where V is the link U times what the boundary conditions give it. H† differs only in the sign of γ_μ. That sign
 * is a number at run time, which fused multiply-adds make free, so one kernel serves both. The kernel gives
 * L·(a·Hψ + R·χ), with site matrices L and R: each half of the even-odd operator is one pass over memory.
 * On a split lattice it runs for a region at a time, and gives each site the bits that it has on a whole one.
 */
import { complex } from '../../compute/complex-parameter.js';
import {
  type Arguments,
  integer,
  kernel,
  optional,
  reads,
  real,
  streams,
  struct,
  type Views,
  writes,
} from '../../compute/kernel.js';
import {
  choose,
  Complex,
  forEachOf,
  type Int,
  select,
  variable,
  when,
} from '../../compute/language/index.js';
import type { Storage } from '../../compute/program.js';
import { geometryParameter, type Site, TIME } from '../geometry.js';
import { placeAndColumn } from '../quarks/faces.js';
import { across, regionParameter } from '../quarks/halo.js';
import { bytesPerLink, type QuarkLinks, readsLinks } from '../quarks/links.js';
import type { WilsonQuark } from '../theory.js';
import { inColumn, withSiteAndPart } from './columns.js';
import { halfSpinorField } from './halo.js';
import { multiply, siteMatrix, siteMatrixCost } from './site-matrix.js';
import { eachSpin, Spinor, SPINOR_REALS, spinorField } from './spinor.js';

/** The count that the field has agreed on, which leaves out rebuilding the third rows. */
export const HOP_FLOPS = 1320;

/** With more than the compiler would take, a thread asks for the next directions while it works on one. */
const REGISTERS = { half: 128, single: 168, double: 255 };

/** All that makes up V. Its precision is that of the arithmetic. */
export const hoppingParameters = {
  geometry: geometryParameter,
  links: readsLinks(streams),
  timeSign: real('single'),
  /** exp(iθ/L) */
  phases: optional(struct({ x: complex(), y: complex(), z: complex() })),
};

export function hoppingOf(
  links: QuarkLinks,
  { timeBoundary, theta }: WilsonQuark,
  storage: Storage,
): Arguments<typeof hoppingParameters> {
  const { geometry } = links.gauge;
  const [nx, ny, nz] = geometry.global;
  const phase = (extent: number) => ({ re: Math.cos(theta / extent), im: Math.sin(theta / extent) });
  return {
    geometry,
    links: links.in(storage),
    timeSign: timeBoundary === 'periodic' ? 1 : -1,
    phases: theta ? { x: phase(nx), y: phase(ny), z: phase(nz) } : undefined,
  };
}

/** V/U for the link from `tail` along `mu`. No quark hops to or from a site on a boundary. */
export function linkFactor(
  { links: { precision }, timeSign, phases }: Views<typeof hoppingParameters>,
  tail: Site,
  mu: Int,
): Complex {
  const one = timeSign.like(1);
  const isCut = tail.onBoundary.or(mu.eq(TIME).and(tail.plus(TIME).onBoundary));
  const size = select(isCut, one.like(0), select(tail.wrapsInTime(mu), timeSign, one)).to(precision);
  if (!phases) return new Complex(size);
  return choose(mu, [phases.x, phases.y, phases.z, Complex.of('double', 1)])
    .to(precision)
    .scale(size);
}

export const hop = kernel({
  name: 'wilsonHop',
  parameters: {
    ...hoppingParameters,
    columns: integer(),
    region: regionParameter(halfSpinorField),
    result: writes(spinorField),
    /** Of the result's sites. */
    parity: integer(),
    /** L */
    outer: optional(siteMatrix),
    /** a */
    factor: real(),
    source: reads(spinorField),
    /** R and χ */
    added: optional(struct({ matrix: siteMatrix, field: reads(spinorField) })),
    /** −1 for H and +1 for H†: the sign of γ_μ in a forward hop. */
    gammaSign: real('single'),
  },
  hints: ({ result }) => ({ inVectors: true, registers: REGISTERS[result.storage] }),
  cost({ links, columns, result, outer, added }) {
    const [L, R] = [siteMatrixCost(outer, columns), siteMatrixCost(added?.matrix, columns)];
    const spinorBytes = (added ? 3 : 2) * SPINOR_REALS * result.elementBytes;
    return {
      flops: HOP_FLOPS + (added ? 2 * SPINOR_REALS : 0) + L.flops + R.flops,
      bytes: (8 * bytesPerLink(links)) / columns + spinorBytes + L.bytes + R.bytes,
    };
  },
  body(item, { columns, region, result, parity, outer, factor, source, added, gammaSign, ...hopping }) {
    const { geometry, links } = hopping;
    const { precision } = result;

    function hopTo(index: Int, column: Int): void {
      const x = geometry.site(parity, index);
      const sum = variable(Spinor.zero(precision));

      forEachOf(8, precision, (direction) => {
        const mu = direction.shr(1);
        const forward = direction.and(1).eq(0);
        const y = x.step(mu, forward);
        const sign = select(forward, gammaSign, gammaSign.neg()).to(precision);
        const phase = select(forward, linkFactor(hopping, x, mu), linkFactor(hopping, y, mu).conj());

        const link = links.at(select(forward, x.link(mu), y.link(mu)));
        const transport = select(forward, link, link.adjoint());
        const half = across({ geometry, x, mu, ahead: forward, y, column, columns }, region?.halo, (there) =>
          source.at(inColumn(geometry, column, there)).project(mu, sign),
        );
        const moved = eachSpin((spin) => transport.apply(half[spin].times(phase)));
        sum.update((spinor) => spinor.addProjected(mu, sign, moved));
      });

      const here = inColumn(geometry, column, index);
      const start = added
        ? multiply(geometry, added.matrix, x, added.field.at(here))
        : Spinor.zero(precision);
      const inner = start.plusTwisted(new Complex(factor.to(precision)), sum.get());
      result.set(here, outer ? multiply(geometry, outer, x, inner) : inner);
    }

    if (region) {
      const { place, column } = placeAndColumn(item, columns);
      when(place.lt(region.count), () => hopTo(region.order.at(region.first.add(place)), column));
    } else withSiteAndPart(geometry, item, columns, hopTo);
  },
});
