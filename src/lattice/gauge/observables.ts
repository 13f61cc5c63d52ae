/** The plaquette and the link trace, as means of Re tr/3, and the Polyakov loop, as the mean of tr/3. */
import {
  type Cost,
  kernel,
  optional,
  reads,
  type RealArray,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, Real, variable } from '../../compute/language/index.js';
import { reduction } from '../../compute/reduce.js';
import { volumeOf } from '../extents.js';
import { type Geometry, geometryParameter, TIME } from '../geometry.js';
import { ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';
import { relayBuffers } from './relay.js';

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

/** The links of the domain along time, from a place in its first slice. */
function timeLine({ geometry, U }: Views<typeof parameters>, place: Int): ColourMatrix {
  const line = variable(ColourMatrix.scalar('double', 1));
  forRange({ below: geometry.local[TIME] }, (t) => {
    const x = geometry.siteInOrder(t.mul(geometry.sliceVolume).add(place));
    line.update((product) => product.mul(U.at(x.link(TIME))));
  });
  return line.get();
}

function timeLineCost({ geometry }: { geometry: Geometry }): Cost {
  return { flops: geometry.local[TIME] * MATRIX_PRODUCT_FLOPS, bytes: geometry.local[TIME] * LINK_BYTES };
}

const storeTimeLines = kernel({
  name: 'storeTimeLines',
  parameters: { ...parameters, own: writes(linkField) },
  cost: timeLineCost,
  body: (place, { own, ...views }) => own.set(place, timeLine(views, place)),
});

const joinLines = kernel({
  name: 'joinLines',
  parameters: { earlier: reads(linkField), own: reads(linkField), joined: writes(linkField) },
  cost: () => ({ flops: MATRIX_PRODUCT_FLOPS, bytes: 3 * LINK_BYTES }),
  body: (place, { earlier, own, joined }) => joined.set(place, earlier.at(place).mul(own.at(place))),
});

/** The links of all the other domains along time, which every rank gets by passing its product on round the ring. */
function linesElsewhere(gauge: GaugeField): RealArray {
  const { device, geometry, links: U } = gauge;
  const { outgoing, incoming, pass } = relayBuffers(gauge, TIME, geometry.sliceVolume);
  const own = linkField.allocate(device, 'double', geometry.sliceVolume);
  device.launch(storeTimeLines, geometry.sliceVolume, { geometry, U, own });
  outgoing.copyFrom(own);
  pass();
  for (let domains = 2; domains < geometry.domains[TIME]; domains++) {
    device.launch(joinLines, geometry.sliceVolume, { earlier: incoming, own, joined: outgoing });
    pass();
  }
  return incoming;
}

const polyakovLoops = reduction({
  name: 'polyakovLoops',
  terms: 2,
  parameters: { ...parameters, elsewhere: optional(reads(linkField)) },
  cost: timeLineCost,
  body(place, { elsewhere, ...views }) {
    const own = timeLine(views, place);
    return (elsewhere ? elsewhere.at(place).traceWith(own) : own.trace()).parts;
  },
});

/** Where time is split, each of its domains closes every loop. */
export function polyakovLoop(gauge: GaugeField): Promise<[re: number, im: number]> {
  const { device, geometry, links: U } = gauge;
  return device.scope(async () => {
    const elsewhere = geometry.split.includes(TIME) ? linesElsewhere(gauge) : undefined;
    const [re = NaN, im = NaN] = await polyakovLoops.total(device, geometry.sliceVolume, {
      geometry,
      U,
      elsewhere,
    });
    const count = (3 * volumeOf(geometry.global)) / geometry.local[TIME];
    return [re / count, im / count];
  });
}
