/** The momenta of the links. The kinetic energy is Σ tr P², and the links move by dU/dτ = iPU. */
import type { Device } from '../../compute/device.js';
import { fieldOf } from '../../compute/field.js';
import { constant, kernel, reads, real, type RealArray, writes } from '../../compute/kernel.js';
import { randomStream } from '../../compute/random.js';
import { norm2 } from '../../linalg/vectors.js';
import { AlgebraElement } from '../algebra.js';
import { type GaugeField, LINK_BYTES, linkField } from '../gauge/field.js';
import type { Geometry } from '../geometry.js';
import { PURPOSE } from '../random-purposes.js';
import { MATRIX_PRODUCT_FLOPS } from '../su3.js';

const GENERATORS = 8;
export const MOMENTUM_BYTES = 8 * GENERATORS;

export const momentumField = fieldOf({
  reals: GENERATORS,
  fromReals: (values) => new AlgebraElement(values),
  toReals: (momentum) => momentum.components,
});

const drawMomenta = kernel({
  name: 'drawMomenta',
  parameters: { geometry: constant<Geometry>(), P: writes(momentumField), random: randomStream() },
  cost: () => ({ flops: 0, bytes: MOMENTUM_BYTES }),
  body(item, { geometry, P, random }) {
    const { x, mu } = geometry.linkOfItem(item);
    P.set(x.link(mu), new AlgebraElement(random.normals(x.globalIndex.mul(4).add(mu), GENERATORS)));
  },
});

const moveLinks = kernel({
  name: 'moveLinks',
  parameters: { U: writes(linkField), P: reads(momentumField), duration: real() },
  cost: () => ({ flops: 2 * MATRIX_PRODUCT_FLOPS + 400, bytes: 2 * LINK_BYTES + MOMENTUM_BYTES }),
  body(link, { U, P, duration }) {
    U.set(link, P.at(link).scale(duration).exponential().mul(U.at(link)));
  },
});

export class Momenta {
  readonly array: RealArray;
  private readonly device: Device;

  constructor(private readonly gauge: GaugeField) {
    this.device = gauge.device;
    this.array = momentumField.allocate(gauge.device, 'double', gauge.geometry.links);
  }

  /** From exp(−tr P²), so each pᵃ has variance 1. */
  refresh(draw: { seed: number; step: number }): Promise<void> {
    const { geometry } = this.gauge;
    const random = { ...draw, purpose: PURPOSE.momenta };
    return this.device.phase('refresh', () => {
      this.device.launch(drawMomenta, geometry.links, { geometry, P: this.array, random });
    });
  }

  kineticEnergy(): Promise<number> {
    return this.device.phase('energy', async () => (await norm2(this.array)) / 2);
  }

  /** U ← exp(i · duration · P) U */
  drift(duration: number): Promise<void> {
    const { geometry, links: U } = this.gauge;
    return this.device.phase('link update', () => {
      this.device.launch(moveLinks, geometry.links, { U, P: this.array, duration });
    });
  }
}
