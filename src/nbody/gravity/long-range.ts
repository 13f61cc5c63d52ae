/** Turns the field of all clouds in a unit box into the long-range forces of a job. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { integers, kernel, optional, reads, real, reals } from '../../compute/kernel.js';
import type { Particles } from '../particles.js';
import { loadFour } from '../vector.js';
import { type Forces, outputParameter, outputTo, storeForce } from './solver.js';
import { type Cloud, cloudPolynomial, shortRangeIntegral } from './split.js';

/** On a mesh, or by a Fourier sum. */
export interface CloudField extends Cloud {
  /** For G = 1 and a unit box. The potential has zero mean, and includes each particle's own cloud. */
  evaluate(bodies: DeviceArray<'f64'>, count: number, box: number, forces: Forces): void | Promise<void>;
}

const completeField = kernel({
  name: 'completeField',
  parameters: {
    output: outputParameter(),
    bodies: reads(reals(4)),
    list: optional(reads(integers())),
    ownCloud: real(),
    background: real(),
  },
  cost: () => ({ flops: 7, bytes: 96 }),
  body(item, { output, bodies, list, ownCloud, background }) {
    const [acceleration, potential] = loadFour(output.forces, item);
    const [, mass] = loadFour(bodies, list?.at(item) ?? item);
    storeForce(output, item, [acceleration, mass.fma(ownCloud, potential).add(background)]);
  },
});

export interface PeriodicBox {
  G: number;
  box: number;
  /** In the particles' `massUnit`. */
  totalMass: number;
}

/**
 * Takes each particle's own cloud out of the potential, but not its images, and adds the constant that gives the
 * whole potential, with the short range, zero mean. Where there is a `list`, `forces` holds only its particles.
 */
export function completeLongRange(
  device: Device,
  { order, radius }: Cloud,
  { G, box, totalMass }: PeriodicBox,
  { particles, forces, list }: { particles: Particles; forces: Forces; list?: DeviceArray<'u32'> },
): void {
  device.launch(completeField, list?.length ?? particles.count, {
    output: outputTo(forces, G, particles, box),
    bodies: particles.bodies,
    list,
    ownCloud: cloudPolynomial(order, 0).reduce((sum, coefficient) => sum + coefficient) / radius,
    background: totalMass * shortRangeIntegral(order) * radius ** 2,
  });
}
