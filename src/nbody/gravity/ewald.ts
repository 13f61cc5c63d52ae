/**
 * The long-range part of periodic gravity as a plain Fourier sum, which with direct summation of the rest is Ewald's
 * method. With S(k) = Σ m e^(−ikx) and the cloud's transform F, φ(x) = −Σ 4π F(kR) / k² · Re[S(k) e^(ikx)].
 * The cloud is as wide as the box allows and very smooth, so few modes are needed. They are taken in columns along z.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { integer, integers, kernel, optional, reads, real, reals, writes } from '../../compute/kernel.js';
import { Complex, forRange, type Int, privateArray, Real, variable } from '../../compute/language/index.js';
import { sumOverRanks } from '../../compute/ranks/sum.js';
import { loadFour, storeFour, Vector } from '../vector.js';
import type { Forces } from './solver.js';
import { cloudTransform } from './split.js';

export const EWALD_CLOUD = { order: 7, radius: 0.5 };

/** Wave numbers reach this far along each axis. Along x only those from 0 up are kept, as S(−k) = S(k)*. */
const REACH = 8;
const WIDTH = 2 * REACH + 1;
const COLUMNS = (REACH + 1) * WIDTH;
const MODES = COLUMNS * WIDTH;

const MOST_STRETCHES = 512;
const SHORTEST_STRETCH = 256;

const phasor = (turns: Real) => new Complex(turns.mul(2 * Math.PI).cos(), turns.mul(2 * Math.PI).sin());

/** Gives `visit` each mode of a column: its place in the column, its wave numbers, and e^(ikx). */
function forEachMode(
  column: Int,
  x: Vector,
  visit: (place: Int, numbers: Vector, wave: Complex) => void,
): void {
  const signed = (place: Int) => place.toReal('double').sub(REACH);
  const lowest = new Vector(column.div(WIDTH).toReal('double'), signed(column.rem(WIDTH)), x.z.like(-REACH));
  const [wave, next] = [variable(phasor(lowest.dot(x))), phasor(x.z)];
  forRange({ below: WIDTH }, (place) => {
    visit(place, new Vector(lowest.x, lowest.y, signed(place)), wave.get());
    wave.update((value) => value.mul(next));
  });
}

const sumWaves = kernel({
  name: 'sumWaves',
  parameters: {
    partials: writes(reals(2)),
    bodies: reads(reals(4)),
    count: integer(),
    stretch: integer(),
    box: real(),
  },
  cost: ({ stretch }) => ({ flops: stretch * (10 * WIDTH + 80), bytes: (stretch * 32) / COLUMNS }),
  body(item, { partials, bodies, count, stretch, box }) {
    const [re, im] = [privateArray('f64', WIDTH), privateArray('f64', WIDTH)];
    forRange({ below: WIDTH }, (place) => [re, im].forEach((sums) => sums.set(place, 0)));
    const first = item.div(COLUMNS).mul(stretch);
    const scale = box.like(1).div(box);
    forRange({ from: first, below: first.add(stretch).min(count) }, (particle) => {
      const [position, mass] = loadFour(bodies, particle);
      forEachMode(item.rem(COLUMNS), position.times(scale), (place, _, wave) => {
        re.set(place, wave.re.fma(mass, re.at(place)));
        im.set(place, wave.im.fma(mass.neg(), im.at(place)));
      });
    });
    forRange({ below: WIDTH }, (place) =>
      partials.store(item.mul(WIDTH).add(place), [re.at(place), im.at(place)]),
    );
  },
});

const weighModes = kernel({
  name: 'weighModes',
  parameters: {
    modes: writes(reals(2)),
    partials: reads(reals(2)),
    green: reads(reals()),
    stretches: integer(),
  },
  cost: ({ stretches }) => ({ flops: 2 * stretches, bytes: 16 * stretches }),
  body(mode, { modes, partials, green, stretches }) {
    const sum = variable(new Complex(Real.of('double', 0), Real.of('double', 0)));
    forRange({ below: stretches }, (stretch) => {
      const [re, im] = partials.load(stretch.mul(MODES).add(mode)) as [Real, Real];
      sum.update((value) => value.add(new Complex(re, im)));
    });
    modes.store(mode, [sum.get().re.mul(green.at(mode)), sum.get().im.mul(green.at(mode))]);
  },
});

const sumModes = kernel({
  name: 'sumModes',
  parameters: {
    forces: writes(reals(4)),
    modes: reads(reals(2)),
    bodies: reads(reals(4)),
    list: optional(reads(integers())),
    box: real(),
  },
  cost: () => ({ flops: COLUMNS * (20 * WIDTH + 80), bytes: 64 }),
  body(item, { forces, modes, bodies, list, box }) {
    const x = loadFour(bodies, list?.at(item) ?? item)[0].times(box.like(1).div(box));
    const [acceleration, potential] = [variable(Vector.zero('double')), variable(Real.of('double', 0))];
    forRange({ below: COLUMNS }, (column) =>
      forEachMode(column, x, (place, numbers, wave) => {
        const [re, im] = modes.load(column.mul(WIDTH).add(place)) as [Real, Real];
        const term = new Complex(re, im).mul(wave);
        potential.update((sum) => sum.add(term.re));
        acceleration.update((sum) => numbers.fma(term.im.mul(2 * Math.PI), sum));
      }),
    );
    storeFour(forces, item, acceleration.get(), potential.get());
  },
});

function greenFunction(): number[] {
  return Array.from({ length: MODES }, (_, mode) => {
    const nx = Math.floor(mode / WIDTH ** 2);
    const k =
      2 * Math.PI * Math.hypot(nx, (Math.floor(mode / WIDTH) % WIDTH) - REACH, (mode % WIDTH) - REACH);
    const copies = nx === 0 ? 1 : 2;
    return k === 0
      ? 0
      : (-4 * Math.PI * copies * cloudTransform(EWALD_CLOUD.order, k * EWALD_CLOUD.radius)) / k ** 2;
  });
}

const stretchesFor = (count: number) => Math.min(MOST_STRETCHES, Math.ceil(count / SHORTEST_STRETCH));

export class FourierSum {
  readonly order = EWALD_CLOUD.order;
  readonly radius = EWALD_CLOUD.radius;
  private readonly green: DeviceArray<'f64'>;
  private readonly partials: DeviceArray<'f64'>;
  private readonly modes: DeviceArray<'f64'>;

  constructor(
    private readonly device: Device,
    count: number,
  ) {
    this.green = device.array('f64', MODES).write(greenFunction());
    this.partials = device.array('f64', 2 * MODES * stretchesFor(count));
    this.modes = device.array('f64', 2 * MODES);
  }

  static bytes(count: number): number {
    return MODES * (24 + 16 * stretchesFor(count));
  }

  /** For G = 1 and a unit box: at every particle, or packed at those of `list`. All ranks' particles are its sources. */
  evaluate(
    bodies: DeviceArray<'f64'>,
    count: number,
    box: number,
    forces: Forces,
    list?: DeviceArray<'u32'>,
  ): void {
    const { device, green, partials, modes } = this;
    const stretches = stretchesFor(count);
    device.launch(sumWaves, stretches * COLUMNS, {
      partials,
      bodies,
      count,
      stretch: Math.ceil(count / stretches),
      box,
    });
    device.launch(weighModes, MODES, { modes, partials, green, stretches });
    sumOverRanks(modes);
    device.launch(sumModes, list?.length ?? count, { forces, modes, bodies, list, box });
  }
}
