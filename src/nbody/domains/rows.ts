/** Arrays with a row for each particle, and how their rows are put in another order. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  constant,
  type Format,
  integer,
  integers,
  kernel,
  reads,
  reals,
  writes,
} from '../../compute/kernel.js';
import { ArrayView, type Int, type Real, uint } from '../../compute/language/index.js';
import { bitsFor, PairSorter } from '../../compute/sort.js';
import { countUp } from '../particles.js';
import { firstPlace } from './search.js';

type Words = DeviceArray<'u32'>;

export interface Rows {
  array: DeviceArray;
  width: number;
}

const elements: Format<DeviceArray, ArrayView<Real | Int>> = {
  width: 1,
  view: (declaration) => new ArrayView(declaration),
};

/** Row i comes from row order[first + i]. */
export const gatherRows = kernel({
  name: 'gatherRows',
  parameters: {
    to: writes(elements),
    from: reads(elements),
    width: constant<number>(),
    order: reads(integers()),
    first: integer(),
  },
  cost: ({ to, width }) => ({ flops: 0, bytes: 4 + 2 * width * to.elementBytes }),
  body(row, { to, from, width, order, first }) {
    const source = order.at(first.add(row)).mul(width);
    for (let column = 0; column < width; column++)
      to.set(row.mul(width).add(column), from.at(source.add(column)));
  },
});

/** Force i is that on particle order[first + i], or a part of it to be added. */
export const scatterForces = kernel({
  name: 'scatterForces',
  parameters: {
    to: writes(reals(4)),
    from: reads(reals(4)),
    order: reads(integers()),
    first: integer(),
    adds: constant<boolean>(),
  },
  cost: ({ adds }) => ({ flops: adds ? 4 : 0, bytes: adds ? 100 : 68 }),
  body(row, { to, from, order, first, adds }) {
    const [particle, force] = [order.at(first.add(row)), from.load(row)];
    to.store(particle, adds ? to.load(particle).map((sum, k) => sum.add(force[k] as Real)) : force);
  },
});

/** A new array of 0, 1, 2, … */
export function countingUp(device: Device, count: number) {
  const numbers = device.array('u32', count);
  device.launch(countUp, count, { numbers, first: 0 });
  return numbers;
}

const findStarts = kernel({
  name: 'findStarts',
  parameters: { starts: writes(integers()), labels: reads(integers()), count: integer() },
  cost: () => ({ flops: 0, bytes: 100 }),
  body: (label, { starts, labels, count }) =>
    starts.set(
      label,
      firstPlace(uint(0), count, (place) => labels.at(place).ge(label)),
    ),
});

/** Sorts a rank's particles by a label, such as the rank that each goes to. Those with equal labels keep their order. */
export class Labelling {
  /** For the caller to fill. */
  readonly labels: Words;
  /** After a sort, the particle at each place. */
  readonly order: Words;
  private readonly starts: Words;
  private readonly sorter: PairSorter;

  constructor(
    private readonly device: Device,
    capacity: number,
    mostLabels: number,
  ) {
    this.labels = device.array('u32', capacity);
    this.order = device.array('u32', capacity);
    this.starts = device.array('u32', mostLabels + 1);
    this.sorter = new PairSorter(device, capacity);
  }

  static bytes(capacity: number): number {
    return 8 * capacity + PairSorter.bytes(capacity);
  }

  /** The labels are below `limit`. */
  sort(count: number, limit: number): void {
    this.device.launch(countUp, count, { numbers: this.order, first: 0 });
    this.sorter.sort(this.labels, this.order, bitsFor(limit), count);
  }

  /** Sorts, and gives the place where each label begins, and last the count. */
  async group(count: number): Promise<Uint32Array> {
    const { device, starts, labels } = this;
    this.sort(count, starts.length - 1);
    device.launch(findStarts, starts.length, { starts, labels, count });
    return starts.read();
  }
}
