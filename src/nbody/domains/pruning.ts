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
  optional,
  reads,
  real,
  reals,
  struct,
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
import { startsOf } from './parcels.js';
import { Room } from './room.js';
import { BUNCH, type Territories } from './territory.js';

type Words = DeviceArray<'u32'>;

/**
 * An entry of the queue is a cell, the rank that it is for, its place in that rank's parcel, and its fate: there the
 * place of its first particle or its `children`, or one of these. Only a root is dropped, if nothing of it is felt.
 */
type Entry = [cell: Int, rank: Int, slot: Int, fate: Int];
const [PRUNED, DROPPED] = [2 ** 32 - 1, 2 ** 32 - 2];

/** The tally has the length of the queue, and then for each rank its cells and its particles. */
const cellsFor = (rank: Int) => rank.mul(2).add(1);
const particlesFor = (rank: Int) => rank.mul(2).add(2);

const judgeCells = kernel({
  name: 'judgeCells',
  parameters: {
    queue: writes(integers(4)),
    tally: atomics(),
    firstEntry: integer(),
    capacity: integer(),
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
    { queue, tally, firstEntry, capacity, boxes, bunches, spans, centres, shapes, law, ...lengths },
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
      when(queued.add(size).le(capacity), () =>
        forRange({ below: size }, (k) => queue.store(queued.add(k), [from.add(k), rank, eldest.add(k), 0])),
      );
    }
    const reserveParticles = () => fate.set(tally.atomic('add', particlesFor(rank), count));
    when(isOpened.get(), () => when(children.eq(0), reserveParticles, queueChildren));
    when(fate.get().eq(DROPPED), () => tally.atomic('exchange', cellsFor(rank), 0));
    queue.store(entry, [cell, rank, slot, fate.get()]);
  },
});

const treeParameter = (access: typeof reads) =>
  struct({
    spans: access(integers(4)),
    centres: access(reals(4)),
    shapes: access(reals(4)),
    bodies: access(reals(4)),
    softenings: optional(access(reals())),
  });

const packCells = kernel({
  name: 'packCells',
  parameters: {
    to: treeParameter(writes),
    from: treeParameter(reads),
    queue: reads(integers(4)),
    /** Where each rank's cells and particles begin, laid out as the tally. */
    starts: reads(integers()),
  },
  cost: () => ({ flops: 0, bytes: 300 }),
  body(entry, { to, from, queue, starts }) {
    const [cell, rank, slot, fate] = queue.load(entry) as Entry;
    const { first, count, children, level } = spanAt(from.spans, cell);
    const packed = starts.at(cellsFor(rank)).add(slot);

    function packLeaf(): void {
      to.spans.store(packed, [fate, count, 0, level]);
      forRange({ below: count }, (k) => {
        const [place, source] = [starts.at(particlesFor(rank)).add(fate).add(k), first.add(k)];
        to.bodies.store(place, from.bodies.load(source));
        if (from.softenings) to.softenings?.set(place, from.softenings.at(source));
      });
    }

    when(fate.ne(DROPPED), () => {
      to.centres.store(packed, from.centres.load(cell));
      for (const part of [0, 1, 2])
        to.shapes.store(packed.mul(3).add(part), from.shapes.load(cell.mul(3).add(part)));
      const packOpened = () =>
        when(children.eq(0), packLeaf, () => to.spans.store(packed, [0, count, fate, level]));
      when(fate.eq(PRUNED), () => to.spans.store(packed, [0, 0, 0, level]), packOpened);
    });
  },
});

/** How much is bound for each rank. */
export interface Consignment {
  cells: number[];
  particles: number[];
  /** Writes it all, rank after rank. A rank's root comes first, and its spans count from its own stretch. */
  packInto(packed: Pick<Tree, 'cells' | 'bodies' | 'softenings'>): void;
}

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
    const capacity = queue.length / 4;
    const { boxes, bunches } = theirs;
    let counted: Uint32Array = new Uint32Array(tally.length);
    counted[0] = wanting.length;
    for (const rank of wanting) counted[2 * rank + 1] = 1;
    tally.write(counted);
    queue.write(wanting.flatMap((rank) => [0, rank, 0, 0]));

    let [firstEntry, length] = [0, wanting.length];
    while (firstEntry < length && length <= capacity) {
      const generation = { queue, tally, firstEntry, capacity };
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
    if (length > capacity) {
      this.expected = 2 * length;
      return this.prune(tree, wanting, theirs, physics);
    }
    this.expected = Math.ceil(1.25 * length);

    const byRank = (column: number) => [...counted.subarray(1).filter((_, at) => at % 2 === column)];
    const [cells, particles] = [byRank(0), byRank(1)];
    return {
      cells,
      particles,
      packInto(packed) {
        const [firstCells, firstParticles] = [startsOf(cells), startsOf(particles)];
        tally.write(
          cells.flatMap((_, rank) => [firstCells[rank], firstParticles[rank]] as number[]),
          1,
        );
        const [to, from] = [
          { ...packed, ...packed.cells },
          { ...tree, ...tree.cells },
        ];
        device.launch(packCells, length, { to, from, queue, starts: tally });
      },
    };
  }
}
