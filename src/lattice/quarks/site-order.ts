/** The sites of a domain in the order in which a hop takes them: the interior, which needs no halo, and then the rest. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { type Geometry, type Parity } from '../geometry.js';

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

  constructor(device: Device, { local, split, volume, halfVolume }: Geometry) {
    const inner = local.map((extent, mu) => (split.some((cut) => cut === mu) ? extent - 2 : extent));
    this.halfVolume = halfVolume;
    this.inside = inner.reduce((product, extent) => product * extent) / 2;

    const order = new Uint32Array(volume);
    const next = Uint32Array.of(0, this.inside, halfVolume, halfVolume + this.inside);
    const [nx, ny, nz] = local;
    for (let place = 0; place < volume; place++) {
      const row = Math.floor(place / nx);
      const site = [place % nx, row % ny, Math.floor(row / ny) % nz, Math.floor(row / (ny * nz))] as const;
      const parity = (site[0] + site[1] + site[2] + site[3]) % 2;
      const isOutermost = split.some((mu) => site[mu] === 0 || site[mu] === local[mu] - 1);
      order[(next[2 * parity + Number(isOutermost)] as number)++] = place >>> 1;
    }
    this.order = device.array('u32', volume).write(order);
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
