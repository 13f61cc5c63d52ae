/** The sites of a domain in the order in which a hop takes them: the interior, which needs no halo, and then the rest. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { integers, kernel, writes } from '../../compute/kernel.js';
import { Bool, select, uint } from '../../compute/language/index.js';
import { eachDirection, type Extents, volumeOf } from '../extents.js';
import { DIRECTIONS, type Geometry, geometryParameter, type Parity } from '../geometry.js';

function interiorOf({ local, split }: Geometry): Extents {
  return eachDirection((mu) => local[mu] - (split.includes(mu) ? 2 : 0));
}

/** Each part keeps the order of the field. The interior's rows are even, so each parity has half of any before a site. */
const sortSites = kernel({
  name: 'sortSites',
  parameters: { geometry: geometryParameter, order: writes(integers()) },
  cost: () => ({ flops: 0, bytes: 4 }),
  body(item, { geometry, order }) {
    const x = geometry.siteOfItem(item);
    const interior = interiorOf(geometry);
    let [earlier, isInside] = [uint(0), Bool.of(true)];
    for (const mu of DIRECTIONS.toReversed()) {
      const margin = (geometry.local[mu] - interior[mu]) / 2;
      const layers = x.local[mu].max(margin).sub(margin);
      earlier = earlier.mul(interior[mu]).add(select(isInside, layers, uint(0)));
      if (margin > 0) isInside = isInside.and(x.local[mu].gt(0)).and(layers.lt(interior[mu]));
    }
    const before = earlier.shr(1);
    const place = select(isInside, before, x.index.sub(before).add(volumeOf(interior) / 2));
    order.set(x.parity.mul(geometry.halfVolume).add(place), x.index);
  },
});

/** A stretch of the order. */
export interface Sites {
  order: DeviceArray<'u32'>;
  first: number;
  count: number;
}

export class SiteOrder {
  /** Indices in a quark field: those of the even sites, and then those of the odd ones. */
  private readonly order: DeviceArray<'u32'>;
  private readonly halfVolume: number;
  /** For each parity. */
  private readonly inside: number;

  constructor(device: Device, geometry: Geometry) {
    this.halfVolume = geometry.halfVolume;
    this.inside = volumeOf(interiorOf(geometry)) / 2;
    this.order = device.array('u32', geometry.volume);
    device.launch(sortSites, geometry.volume, { geometry, order: this.order });
  }

  interior(parity: Parity): Sites {
    return { order: this.order, first: parity * this.halfVolume, count: this.inside };
  }

  /** Those with a neighbour in another domain. */
  surface(parity: Parity): Sites {
    const { order, halfVolume, inside } = this;
    return { order, first: parity * halfVolume + inside, count: halfVolume - inside };
  }
}
