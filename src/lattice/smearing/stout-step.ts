/**
 * One step of stout smearing (Morningstar and Peardon): U′ = exp(iQ) U, where Q is the traceless part of
 * −ρ (W − W†)/2i, and W = UΣ is the sum of the plaquettes that begin with U.
 */
import { constant, kernel, reads, real, writes } from '../../compute/kernel.js';
import { forRange, type Int, type Real, variable, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { AlgebraElement, EXPONENTIAL_FLOPS } from '../algebra.js';
import { type GaugeField, LINK_BYTES, linkField } from '../gauge/field.js';
import { Paths, Step } from '../gauge/paths.js';
import { plaquetteStaples, stapleFlops } from '../gauge/staples.js';
import { geometryParameter, type Site, TIME } from '../geometry.js';
import { ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../su3.js';

/** `spatial` smears within each time slice, and leaves the links in time as they are. */
export type SmearedDirections = 'all' | 'spatial';

/** Q */
export function stoutExponent(W: ColourMatrix, rho: Real): AlgebraElement {
  return AlgebraElement.forceFrom(W).scale(rho.mul(-2));
}

/** The four staples of a link in space that lie within its slice. */
function spatialStaples(paths: Paths, x: Site, i: Int): ColourMatrix {
  const sum = variable(ColourMatrix.scalar(paths.precision, 0));
  forRange({ below: 4 }, (side) => {
    const aside = new Step(i.add(side.shr(1)).add(1).rem(3), side.and(1).eq(0));
    sum.update((total) => total.add(paths.detour(x.plus(i), new Step(i).reversed, aside)));
  });
  return sum.get();
}

const smearLinks = kernel({
  name: 'stoutSmearing',
  parameters: {
    geometry: geometryParameter,
    precision: constant<Precision>(),
    directions: constant<SmearedDirections>(),
    U: reads(linkField),
    smeared: writes(linkField),
    rho: real(),
  },
  cost({ directions }) {
    const [links, staples] = directions === 'all' ? [1, 1] : [3 / 4, 4 / 6];
    const flops = staples * stapleFlops(false) + 2 * MATRIX_PRODUCT_FLOPS + EXPONENTIAL_FLOPS;
    return { flops: links * flops, bytes: 2 * LINK_BYTES };
  },
  body(item, { geometry, precision, directions, U, smeared, rho }) {
    const { x, mu } = geometry.linkOfItem(item);
    const link = x.link(mu);
    function smearWith(staplesOf: typeof spatialStaples): void {
      const staples = staplesOf(new Paths(U, precision), x, mu);
      const thin = U.at(link).to(precision);
      smeared.set(link, stoutExponent(thin.mul(staples), rho.to(precision)).exponential().mul(thin));
    }
    const keep = () => smeared.set(link, U.at(link));

    if (directions === 'all') smearWith(plaquetteStaples);
    else when(mu.eq(TIME), keep, () => smearWith(spatialStaples));
  },
});

export function stoutStep(
  from: GaugeField,
  to: GaugeField,
  step: { rho: number; precision: Precision; directions: SmearedDirections },
): void {
  const { device, geometry, links: U } = from;
  to.change((smeared) => device.launch(smearLinks, geometry.links, { geometry, U, smeared, ...step }));
}
