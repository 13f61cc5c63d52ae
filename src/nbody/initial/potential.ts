/** Derivatives of the potential φ of a periodic field, ∇²φ = field, where lengths are in units of box/2π. */
import type { Device } from '../../compute/device.js';
import { type FourierGrid, wavesParameter } from '../../compute/fft.js';
import { integer, kernel, reads, reals, writes } from '../../compute/kernel.js';
import { choose, Complex, type Int, select } from '../../compute/language/index.js';
import { waveOf } from './density-modes.js';

export const AXES = [0, 1, 2] as const;
type Axis = (typeof AXES)[number];
const NO_AXIS = 3;

/** φₖ = −fieldₖ/n², and each derivative brings a factor of i nₐ. */
const differentiate = kernel({
  name: 'differentiatePotential',
  parameters: {
    side: integer(),
    waves: wavesParameter(),
    first: integer(),
    second: integer(),
    field: reads(reals(2)),
    result: writes(reals(2)),
  },
  cost: ({ field }) => ({ flops: 7, bytes: 4 * field.elementBytes }),
  body(mode, { side, waves, first, second, field, result }) {
    const { precision } = field;
    const { n, squared } = waveOf(mode, side, waves);
    const along = (axis: Int, value: Complex) => value.timesI().scale(choose(axis, n).toReal(precision));
    const potential = Complex.interleaved(field.load(mode), 0)
      .neg()
      .div(new Complex(squared.max(1).toReal(precision)));
    const gradient = along(first, potential);
    const derivative = select(second.eq(NO_AXIS), gradient, along(second, gradient));
    result.store(mode, select(squared.eq(0), Complex.of(precision, 0), derivative).parts);
  },
});

/** From the modes of `field` to the cells of `result`, along one axis or two. */
export function potentialDerivative(
  device: Device,
  field: FourierGrid,
  [first, second]: readonly [Axis, Axis?],
  result: FourierGrid,
): void {
  const { side, waves } = field;
  const axes = { first, second: second ?? NO_AXIS };
  device.launch(differentiate, field.modeCount, {
    side,
    waves,
    ...axes,
    field: field.values,
    result: result.values,
  });
  result.inverse();
}
