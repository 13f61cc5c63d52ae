/**
 * Turns the modes of the mass on a mesh into those of its potential. For the wave vector k = 2πm in a unit box,
 *
 *   G(k) = −4π S(kR) / (k · D(k)) · U²(k) / (Σ U²(k + aliases))²,
 *
 * where S, U and D are the transforms of the cloud, the footprint and the difference. That is Hockney and Eastwood's
 * optimal influence function, without the aliases of S, which are small, and with D taken as parallel to k.
 * As D vanishes at the Nyquist frequency, k · D is kept from falling below k²/2.
 */
import type { Device } from '../../compute/device.js';
import { type FourierGrid, modeAt } from '../../compute/fft.js';
import {
  constant,
  integer,
  kernel,
  reads,
  type RealArray,
  reals,
  struct,
  writes,
} from '../../compute/kernel.js';
import { Complex, type Real, uint } from '../../compute/language/index.js';
import { ELEMENT_BYTES, type Precision, REAL_TYPE } from '../../compute/program.js';
import { type Cloud, cloudTransform } from '../gravity/split.js';
import { aliasedFootprintPower, footprintTransform } from './footprint.js';
import { differenceTransform } from './interpolation.js';

const applyInfluence = kernel({
  name: 'applyInfluence',
  parameters: {
    modes: writes(reals(2)),
    radial: reads(reals()),
    axial: reads(reals(2)),
    side: constant<number>(),
    held: struct({ first: integer(), count: constant<number>() }),
  },
  cost: ({ modes }) => ({ flops: 10, bytes: 4 * modes.elementBytes }),
  body(item, { modes, radial, axial, side, held }) {
    const waves = modeAt(item, side, held);
    const squared = waves.reduce((sum, m) => sum.add(uint(m.mul(m))), uint(0));
    const factors = waves.map((m) => axial.load(m.max(m.neg())) as [Real, Real]);
    const [deconvolution, slope] = factors.reduce(([product, sum], [factor, term]) => [
      product.mul(factor),
      sum.add(term),
    ]);
    const leastSlope = squared.max(1).toReal(modes.precision).mul(0.5);
    const influence = radial.at(squared).mul(deconvolution).div(slope.max(leastSlope));
    modes.store(item, Complex.interleaved(modes.load(item), 0).scale(influence).parts);
  },
});

function tableLengths(side: number): { radial: number; axial: number } {
  const nyquist = Math.floor(side / 2);
  return { radial: 3 * nyquist ** 2 + 1, axial: nyquist + 1 };
}

export class Influence {
  /** −S/π by m², and zero for the mean. */
  private readonly radial: RealArray;
  /** By the size of a component of m: its factor of U² / (Σ U²)², and its term of k · D / 4π². */
  private readonly axial: RealArray;

  constructor(
    private readonly device: Device,
    private readonly mesh: FourierGrid,
    { order, radius }: Cloud,
  ) {
    const lengths = tableLengths(mesh.side);
    const radial = Float64Array.from({ length: lengths.radial }, (_, squared) =>
      squared === 0 ? 0 : -cloudTransform(order, 2 * Math.PI * Math.sqrt(squared) * radius) / Math.PI,
    );
    const step = (2 * Math.PI) / mesh.side;
    const axial = Array.from({ length: lengths.axial }, (_, m) => [
      (footprintTransform(m * step) / aliasedFootprintPower(m * step)) ** 2,
      (m * differenceTransform(m * step)) / step,
    ]).flat();
    this.radial = device.array(mesh.values.type, radial.length).write(radial);
    this.axial = device.array(mesh.values.type, axial.length).write(axial);
  }

  static bytes(side: number, precision: Precision): number {
    const { radial, axial } = tableLengths(side);
    return (radial + 2 * axial) * ELEMENT_BYTES[REAL_TYPE[precision]];
  }

  apply(): void {
    const { radial, axial } = this;
    const { values, side, modeCount, waves: held } = this.mesh;
    this.device.launch(applyInfluence, modeCount, { modes: values, radial, axial, side, held });
  }
}
