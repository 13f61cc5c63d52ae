/** The particles whose forces are wanted, as a list in ascending order. */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { integer, integers, kernel, optional, reads, struct, writes } from '../../compute/kernel.js';
import { select, uint, when } from '../../compute/language/index.js';
import { scan } from '../../compute/scan.js';

type Words = DeviceArray<'u32'>;

/** Those on the rung `from` or a higher one. */
export interface Active {
  rungs: Words;
  from: number;
}

const markActive = kernel({
  name: 'markActive',
  parameters: {
    marks: writes(integers()),
    active: optional(struct({ rungs: reads(integers()), from: integer() })),
    order: optional(reads(integers())),
  },
  cost: ({ active }) => ({ flops: 0, bytes: active ? 12 : 4 }),
  body(item, { marks, active, order }) {
    marks.set(
      item,
      active ? select(active.rungs.at(order?.at(item) ?? item).ge(active.from), uint(1), uint(0)) : 1,
    );
  },
});

const listActive = kernel({
  name: 'listActive',
  parameters: { list: writes(integers()), ranks: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 8 }),
  body(item, { list, ranks }) {
    const rank = ranks.at(item);
    when(ranks.at(item.add(1)).gt(rank), () => list.set(rank, item));
  },
});

export class Selection {
  readonly list: Words;
  /** How many of the particles before each are in the list, and last how many are in all. */
  readonly ranks: Words;
  private count = 0;

  constructor(
    private readonly device: Device,
    private readonly capacity: number,
  ) {
    this.list = device.array('u32', capacity);
    this.ranks = device.array('u32', capacity + 1);
  }

  static bytes(count: number): number {
    return 4 * (2 * count + 1);
  }

  /** All, without `active`. With `order`, the list holds places in that order instead of the particles' own. */
  choose(active: Active | undefined, order?: Words, count = this.capacity): void {
    const { device, list, ranks } = this;
    this.count = count;
    device.launch(markActive, count, { marks: ranks, active, order });
    scan(ranks, count + 1);
    device.launch(listActive, count, { list, ranks });
  }

  async size(): Promise<number> {
    const [size = 0] = await this.ranks.read(this.count, 1);
    return size;
  }
}
