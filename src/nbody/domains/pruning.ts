/**
 * Finds what each other rank needs of this rank's tree: its locally essential tree (Salmon; Bédorf et al. 2014). From the
 * root down, a cell is opened for a rank if a target anywhere in that rank's boxes might open it, and else it is pruned.
 * Threads race for the places of cells and particles in a rank's parcel, but the order of a walk does not depend on them.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import {
  atomics,
  constant,
  integer,
  integers,
  kernel,
  reads,
  real,
  reals,
  writes,
} from '../../compute/kernel.js';
import {
  Bool,
  breakIf,
  forRange,
  type Int,
  select,
  uint,
  variable,
  when,
} from '../../compute/language/index.js';
import type { Law } from '../gravity/law.js';
import { childrenOf, reachAt, spanAt } from '../tree/cells.js';
import type { Tree } from '../tree/tree.js';
import { verdictOn } from '../tree/verdict.js';
import { loadFour } from '../vector.js';
import { cellsFor, Consignment, DROPPED, type Entry, particlesFor, PRUNED } from './consignment.js';
import { Room } from './room.js';
import { BUNCH, type Territories } from './territory.js';

type Words = DeviceArray<'u32'>;

const judgeCells = kernel({
  name: 'judgeCells',
  parameters: {
    queue: writes(integers(4)),
    tally: atomics(),
    firstEntry: integer(),
    mostEntries: integer(),
    boxes: reads(reals(4)),
    bunches: reads(integers()),
    spans: reads(integers(4)),
    centres: reads(reals(4)),
    shapes: reads(reals(4)),
    law: constant<Law>(),
    softening: real(),
    period: real(),
  },
  cost: () => ({ flops: 600, bytes: 100 }),
  body(
    item,
    { queue, tally, firstEntry, mostEntries, boxes, bunches, spans, centres, shapes, law, ...lengths },
  ) {
    const { softening, period } = lengths;
    const entry = firstEntry.add(item);
    const [cell, rank, slot] = queue.load(entry) as Entry;
    const { count, children } = spanAt(spans, cell);
    const [centre, mass] = loadFour(centres, cell);
    const reach = reachAt(shapes, cell);

    function verdictFrom(box: Int) {
      const [low, softest] = loadFour(boxes, box.mul(2));
      const [high] = loadFour(boxes, box.mul(2).add(1));
      const offset = centre.sub(low.add(high).times(0.5));
      // What suffices for the nearest image does for the others too.
      const nearest =
        law.cloudOrder === undefined ? offset : offset.map((x) => x.abs().min(period.sub(x.abs())));
      const gap = nearest.zip(high.sub(low), (x, side) => side.fma(-0.5, x.abs()).max(0));
      const distance = gap.to(law.precision).length();
      const targetSoftening = softest.max(softening).to(law.precision);
      return verdictOn(law, { distance, reach, mass, count, targetSoftening, blur: distance.like(0) });
    }

    const [isOpened, isFelt] = [variable(Bool.of(false)), variable(Bool.of(false))];
    forRange({ from: bunches.at(rank), below: bunches.at(rank.add(1)) }, (bunch) => {
      const first = bunch.mul(BUNCH + 1);
      const roughly = verdictFrom(first);
      isFelt.update((felt) => felt.or(roughly.isAccepted).or(roughly.isOpened));
      when(roughly.isOpened, () =>
        forRange({ from: first.add(1), below: first.add(BUNCH + 1) }, (box) => {
          isOpened.set(verdictFrom(box).isOpened);
          breakIf(isOpened.get());
        }),
      );
      breakIf(isOpened.get());
    });

    const fate = variable(select(isFelt.get().or(slot.ne(0)), uint(PRUNED), uint(DROPPED)));
    function queueChildren(): void {
      const { from, below } = childrenOf(children);
      const size = below.sub(from);
      const [eldest, queued] = [tally.atomic('add', cellsFor(rank), size), tally.atomic('add', 0, size)];
      fate.set(eldest.shl(3).or(children.and(7)));
      when(queued.add(size).le(mostEntries), () =>
        forRange({ below: size }, (k) => queue.store(queued.add(k), [from.add(k), rank, eldest.add(k), 0])),
      );
    }
    const reserveParticles = () => fate.set(tally.atomic('add', particlesFor(rank), count));
    when(isOpened.get(), () => when(children.eq(0), reserveParticles, queueChildren));
    when(fate.get().eq(DROPPED), () => tally.atomic('exchange', cellsFor(rank), 0));
    queue.store(entry, [cell, rank, slot, fate.get()]);
  },
});

export interface Physics {
  law: Law;
  /** In the frame. The softening is that of all particles, or 0 where they differ. */
  softening: number;
  period: number;
}

export class Pruner {
  private readonly queues: Room<Words>;
  private readonly tally: Words;
  /** Of the last queue, which spares the next one a false start. */
  private expected = 0;

  constructor(
    private readonly device: Device,
    cells: number,
  ) {
    this.queues = new Room(cells, (size) => device.array('u32', 4 * size));
    this.tally = device.array('u32', 2 * device.ranks.size + 1);
  }

  static bytes(cells: number, ranks: number): number {
    return 16 * cells + 8 * ranks + 4;
  }

  /** For the `wanting` ranks. */
  async prune(
    tree: Tree,
    wanting: readonly number[],
    theirs: Territories,
    physics: Physics,
  ): Promise<Consignment> {
    const { device, tally } = this;
    const queue = this.queues.for(Math.max(this.expected, wanting.length));
    const mostEntries = queue.length / 4;
    const { boxes, bunches } = theirs;
    let counted: Uint32Array = new Uint32Array(tally.length);
    counted[0] = wanting.length;
    for (const rank of wanting) counted[2 * rank + 1] = 1;
    tally.write(counted);
    queue.write(wanting.flatMap((rank) => [0, rank, 0, 0]));

    let [firstEntry, length] = [0, wanting.length];
    while (firstEntry < length && length <= mostEntries) {
      const generation = { queue, tally, firstEntry, mostEntries };
      device.launch(judgeCells, length - firstEntry, {
        ...generation,
        boxes,
        bunches,
        ...tree.cells,
        ...physics,
      });
      counted = await tally.read();
      [firstEntry, length] = [length, counted[0] ?? 0];
    }
    if (length > mostEntries) {
      this.expected = 2 * length;
      return this.prune(tree, wanting, theirs, physics);
    }
    this.expected = Math.ceil(1.25 * length);
    return new Consignment(tree, queue, tally, counted);
  }
}
