/** The plaquette and the link trace, as means of Re tr/3. */
import { reads } from '../../compute/kernel.js';
import { forRange, Real, variable } from '../../compute/language/index.js';
import { reduction } from '../../compute/reduce.js';
import { volumeOf } from '../extents.js';
import { geometryParameter } from '../geometry.js';
import { MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';

const parameters = { geometry: geometryParameter, U: reads(linkField) };

const plaquetteDeficits = reduction({
  name: 'plaquettes',
  terms: 1,
  parameters,
  cost: () => ({ flops: 6 * (2 * MATRIX_PRODUCT_FLOPS + 36), bytes: 4 * LINK_BYTES }),
  body(item, { geometry, U }) {
    const x = geometry.siteOfItem(item);
    const sum = variable(Real.of('double', 0));
    forRange({ from: 1, below: 4 }, (mu) => {
      forRange({ below: mu }, (nu) => {
        const muFirst = U.at(x.link(mu)).mul(U.at(x.plus(mu).link(nu)));
        const nuFirst = U.at(x.link(nu)).mul(U.at(x.plus(nu).link(mu)));
        sum.update((value) => value.sub(muFirst.traceWith(nuFirst.adjoint()).re.sub(3)));
      });
    });
    return [sum.get()];
  },
});

/** Over six plaquettes for every stored site. Those that would cross a boundary count as zero, as in openQCD's files. */
export async function plaquette({ device, geometry, links: U }: GaugeField): Promise<number> {
  const [deficit = NaN] = await plaquetteDeficits.total(device, geometry.volume, { geometry, U });
  return 1 - deficit / 3 / (6 * volumeOf(geometry.global));
}

const linkTraces = reduction({
  name: 'linkTraces',
  terms: 1,
  parameters: { U: reads(linkField) },
  cost: () => ({ flops: 3, bytes: LINK_BYTES / 3 }),
  body: (link, { U }) => [U.at(link).trace().re],
});

export async function linkTrace({ device, geometry, links: U }: GaugeField): Promise<number> {
  const [sum = NaN] = await linkTraces.total(device, geometry.links, { U });
  return sum / (3 * 4 * volumeOf(geometry.global));
}
