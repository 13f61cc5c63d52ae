/** The Polyakov loop, as the mean of tr/3. Where time is split, each of its domains closes every loop. */
import {
  type Cost,
  kernel,
  optional,
  reads,
  type RealArray,
  type Views,
  writes,
} from '../../compute/kernel.js';
import { forRange, type Int, variable } from '../../compute/language/index.js';
import { reduction } from '../../compute/reduce.js';
import { volumeOf } from '../extents.js';
import { type Geometry, geometryParameter, TIME } from '../geometry.js';
import { ColourMatrix, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';
import { relayBuffers } from './relay.js';

const parameters = { geometry: geometryParameter, U: reads(linkField) };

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

/** Gives the function that finds the lines through all the other domains along time, by passing products round their ring. */
function linesElsewhere(gauge: GaugeField): () => RealArray {
  const { device, geometry, links: U } = gauge;
  const { outgoing, incoming, pass } = relayBuffers(gauge, TIME, geometry.sliceVolume);
  const own = linkField.allocate(device, 'double', geometry.sliceVolume);
  return () => {
    device.launch(storeTimeLines, geometry.sliceVolume, { geometry, U, own });
    outgoing.copyFrom(own);
    pass();
    for (let domains = 2; domains < geometry.domains[TIME]; domains++) {
      device.launch(joinLines, geometry.sliceVolume, { earlier: incoming, own, joined: outgoing });
      pass();
    }
    return incoming;
  };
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

/** Allocates, and gives the function that measures. */
export function polyakovMeter(gauge: GaugeField): () => Promise<[re: number, im: number]> {
  const { device, geometry, links: U } = gauge;
  const findLines = geometry.split.includes(TIME) ? linesElsewhere(gauge) : undefined;
  const count = (3 * volumeOf(geometry.global)) / geometry.local[TIME];
  return async () => {
    const fields = { geometry, U, elsewhere: findLines?.() };
    const [re = NaN, im = NaN] = await polyakovLoops.total(device, geometry.sliceVolume, fields);
    return [re / count, im / count];
  };
}

export function polyakovLoop(gauge: GaugeField): Promise<[re: number, im: number]> {
  return gauge.device.scope(() => polyakovMeter(gauge)());
}
