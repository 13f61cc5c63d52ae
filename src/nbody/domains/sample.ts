/** A few particles, chosen by their numbers, of which every rank learns wherever they are held. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { constant, integer, integers, kernel, optional, reads, reals, writes } from '../../compute/kernel.js';
import { uint, when } from '../../compute/language/index.js';
import type { Particles } from '../particles.js';
import { firstPlace } from './search.js';

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

/** One from each of equal stretches, at places that fall into no step with a lattice. */
export function spreadNumbers(total: number, size: number): number[] {
  return Array.from({ length: size }, (_, stretch) => {
    const [first, end] = [Math.floor((stretch * total) / size), Math.floor(((stretch + 1) * total) / size)];
    return first + Math.floor(((stretch * GOLDEN_RATIO) % 1) * (end - first));
  });
}

/** It leaves zeros for a particle that another rank holds. */
const pickRows = kernel({
  name: 'pickRows',
  parameters: {
    picked: writes(reals()),
    rows: reads(reals()),
    width: constant<number>(),
    wanted: reads(integers()),
    numbers: optional(reads(integers())),
    count: integer(),
  },
  cost: ({ width }) => ({ flops: 0, bytes: 4 + 16 * width }),
  body(item, { picked, rows, width, wanted, numbers, count }) {
    const number = wanted.at(item);
    const place = numbers ? firstPlace(uint(0), count, (at) => numbers.at(at).ge(number)) : number;
    const isHeld = place.lt(count).and((numbers?.at(place) ?? place).eq(number));
    for (let column = 0; column < width; column++) {
      const to = item.mul(width).add(column);
      picked.set(to, 0);
      when(isHeld, () => picked.set(to, rows.at(place.mul(width).add(column))));
    }
  },
});

const WIDEST = 4;

export class Sample {
  readonly numbers: DeviceArray<'u32'>;
  private readonly picked: DeviceArray<'f64'>;

  constructor(
    private readonly device: Device,
    private readonly particles: Pick<Particles, 'count' | 'share'>,
    numbers: readonly number[],
  ) {
    this.numbers = device.array('u32', numbers.length).write(numbers);
    this.picked = device.array('f64', WIDEST * numbers.length);
  }

  static bytes(size: number): number {
    return (4 + 8 * WIDEST) * size;
  }

  get size(): number {
    return this.numbers.length;
  }

  /** From an array with `width` values for each particle. */
  async of(rows: DeviceArray<'f64'>, width = WIDEST): Promise<Float64Array> {
    const { device, picked, size } = this;
    const { count, share } = this.particles;
    const from = { rows, width, numbers: share?.numbers, count };
    device.launch(pickRows, size, { picked, wanted: this.numbers, ...from });
    return device.ranks.sum(await picked.read(0, width * size));
  }
}
