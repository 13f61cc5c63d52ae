/**
 * The staggered hopping term, from the sites of one parity to those of the other:
 *
 *   (Dψ)(x) = Σ_μ w_μ(x) U_μ(x) ψ(x + μ̂) − w_μ*(x − μ̂) U_μ†(x − μ̂) ψ(x − μ̂),
 *
 * which is anti-Hermitian. The kernel gives  a·Dψ + b·χ,  so each step of even-odd preconditioning is one pass over
 * memory. With the derivative of w in its table, it gives the derivative of D.
 */
import { integer, kernel, optional, reads, real, reals, struct, writes } from '../../compute/kernel.js';
import { Complex, forEachOf, select, variable } from '../../compute/language/index.js';
import type { Vector } from '../../linalg/operator.js';
import { EVEN, geometryParameter, ODD, type Parity } from '../geometry.js';
import { across, type Halos, halosOf, regionParameter } from '../quarks/halo.js';
import { bytesPerLink, type QuarkLinks, readsLinks } from '../quarks/links.js';
import type { EvenOddField } from '../quarks/sea.js';
import { ColourVector } from '../su3.js';
import { COLOUR_REALS, colourField, colourHalo } from './field.js';
import { bondAt, type PhaseTable } from './phases.js';

/** The count that the field has agreed on, which leaves out the phases and rebuilding the third rows. */
const STAGGERED_HOP_FLOPS = 570;

const hop = kernel({
  name: 'staggeredHop',
  parameters: {
    geometry: geometryParameter,
    links: readsLinks(),
    phases: reads(reals(2)),
    region: regionParameter(colourField),
    result: writes(colourField),
    column: integer(),
    /** Of the result's sites. */
    parity: integer(),
    source: reads(colourField),
    factor: real(),
    added: optional(struct({ field: reads(colourField), factor: real() })),
  },
  cost: ({ links, result, added }) => ({
    flops: STAGGERED_HOP_FLOPS + (added ? 2 * COLOUR_REALS : 0),
    bytes: 8 * bytesPerLink(links) + (added ? 3 : 2) * COLOUR_REALS * result.elementBytes,
  }),
  body(item, { geometry, links, phases, region, result, column, parity, source, factor, added }) {
    const { precision } = result;
    const index = region ? region.order.at(region.first.add(item)) : item;
    const x = geometry.site(parity, index);
    const zero = ColourVector.of(() => Complex.of(precision, 0));
    const sum = variable(zero);

    forEachOf(8, precision, (direction) => {
      const { mu, forward, neighbour: y, link, phase } = bondAt(geometry, phases, x, direction);
      const U = links.at(link);
      const transport = select(forward, U, U.adjoint());
      const psi = across({ geometry, x, mu, ahead: forward, y }, region?.halo, (there) => source.at(there));
      const moved = transport.apply(psi);
      sum.update((vector) => vector.plus(select(forward, phase, phase.conj().neg()), moved));
    });

    const start = added ? added.field.at(index).scale(added.factor.to(precision)) : zero;
    const place = column.mul(geometry.halfVolume).add(index);
    result.set(place, start.plus(new Complex(factor.to(precision)), sum.get()));
  },
});

export type Summand = readonly [factor: number, field: Vector];

/** D, or one of its derivatives, according to the table. */
export class Hopping {
  readonly halos: Halos<{ source: Vector; first: number }>;

  constructor(
    readonly links: QuarkLinks,
    readonly phases: PhaseTable,
  ) {
    this.halos = halosOf(links.gauge, colourHalo);
  }

  /** result = factor · D source + added, on the sites of `parity`. */
  hop(result: Vector, parity: Parity, source: Summand, added?: Summand): void {
    this.hopInto(result, 0, parity, source, added);
  }

  /** The same, where `result` holds several fields, with the sites of each after those of the last. */
  hopInto(result: Vector, column: number, parity: Parity, [factor, source]: Summand, added?: Summand): void {
    const { device, geometry } = this.links.gauge;
    const args = {
      geometry,
      links: this.links.in(result.precision),
      phases: this.phases[result.precision],
      result,
      column,
      parity,
      source,
      factor,
      added: added && { factor: added[0], field: added[1] },
    };
    this.halos[source.precision].hideBehind(this.links.siteOrder, parity, { source, first: 0 }, (region) =>
      device.launch(hop, region?.count ?? geometry.halfVolume, { ...args, region }),
    );
  }

  /** result = (mass + D) source, on the whole lattice. */
  apply(result: EvenOddField, source: EvenOddField, mass = 0): void {
    this.hop(result.even, EVEN, [1, source.odd], [mass, source.even]);
    this.hop(result.odd, ODD, [1, source.even], [mass, source.odd]);
  }
}
