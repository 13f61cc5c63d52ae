/**
 * The momenta of the links. The kinetic energy is Σ tr P², and the links move by dU/dτ = iPU.
 * Forces kick every link alike. It is only here that the links which a boundary fixes are left out.
 */
import type { Device } from '../../compute/device.js';
import { fieldOf } from '../../compute/field.js';
import { constant, kernel, reads, real, type RealArray, writes } from '../../compute/kernel.js';
import { select, when } from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { randomStream } from '../../compute/random.js';
import { reduction } from '../../compute/reduce.js';
import { AlgebraElement, EXPONENTIAL_FLOPS } from '../algebra.js';
import { type GaugeField, LINK_BYTES, linkField } from '../gauge/field.js';
import { geometryParameter } from '../geometry.js';
import { type Draw, PURPOSE } from '../random-purposes.js';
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
  parameters: { geometry: geometryParameter, P: writes(momentumField), random: randomStream() },
  cost: () => ({ flops: 0, bytes: MOMENTUM_BYTES }),
  body(item, { geometry, P, random }) {
    const { x, mu } = geometry.linkOfItem(item);
    P.set(x.link(mu), new AlgebraElement(random.normals(x.globalIndex.mul(4).add(mu), GENERATORS)));
  },
});

const moveLinks = kernel({
  name: 'moveLinks',
  parameters: {
    geometry: geometryParameter,
    precision: constant<Precision>(),
    U: writes(linkField),
    P: reads(momentumField),
    duration: real(),
  },
  cost: () => ({ flops: MATRIX_PRODUCT_FLOPS + EXPONENTIAL_FLOPS, bytes: 2 * LINK_BYTES + MOMENTUM_BYTES }),
  body(item, { geometry, precision, U, P, duration }) {
    const { x, mu } = geometry.linkOfItem(item);
    const link = x.link(mu);
    when(x.linkMoves(mu), () => {
      const rotation = P.at(link).scale(duration).to(precision).exponential();
      U.set(link, rotation.mul(U.at(link).to(precision)));
    });
  },
});

const kineticEnergies = reduction({
  name: 'kineticEnergy',
  terms: 1,
  parameters: { geometry: geometryParameter, P: reads(momentumField) },
  cost: () => ({ flops: 2 * GENERATORS, bytes: MOMENTUM_BYTES }),
  body(item, { geometry, P }) {
    const { x, mu } = geometry.linkOfItem(item);
    const energy = P.at(x.link(mu)).norm2();
    return [select(x.linkMoves(mu), energy, energy.like(0))];
  },
});

export class Momenta {
  readonly array: RealArray;
  private readonly device: Device;

  /** `precision` is that in which forces and link updates are computed. The momenta add up in double. */
  constructor(
    private readonly gauge: GaugeField,
    public precision: Precision = 'double',
  ) {
    this.device = gauge.device;
    this.array = momentumField.allocate(gauge.device, 'double', gauge.geometry.links);
  }

  /** From exp(−tr P²), so each pᵃ has variance 1. */
  refresh(draw: Draw): Promise<void> {
    const { geometry } = this.gauge;
    const random = { ...draw, purpose: PURPOSE.momenta };
    return this.device.phase('refresh', () => {
      this.device.launch(drawMomenta, geometry.links, { geometry, P: this.array, random });
    });
  }

  kineticEnergy(): Promise<number> {
    const { geometry } = this.gauge;
    return this.device.phase('energy', async () => {
      const [energy = NaN] = await kineticEnergies.total(this.device, geometry.links, {
        geometry,
        P: this.array,
      });
      return energy;
    });
  }

  /** U ← exp(i · duration · P) U */
  drift(duration: number): Promise<void> {
    const { device, gauge, precision, array: P } = this;
    const { geometry } = gauge;
    return device.phase('link update', () =>
      gauge.change((U) => device.launch(moveLinks, geometry.links, { geometry, precision, U, P, duration })),
    );
  }
}
