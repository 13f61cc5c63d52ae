/** The cells and particles that pruning has chosen for other ranks, and how they are packed. */
import type { DeviceArray } from '../../compute/device-array.js';
import { integers, kernel, optional, reads, reals, struct, writes } from '../../compute/kernel.js';
import { forRange, type Int, when } from '../../compute/language/index.js';
import { spanAt } from '../tree/cells.js';
import type { Tree } from '../tree/tree.js';
import { startsOf } from './parcels.js';

export type TreeArrays = Pick<Tree, 'cells' | 'bodies' | 'softenings'>;

/**
 * An entry of the queue is a cell, the rank that it is for, its place in that rank's parcel, and its fate: there the
 * place of its first particle or its `children`, or one of these. Only a root is dropped, if nothing of it is felt.
 */
export type Entry = [cell: Int, rank: Int, slot: Int, fate: Int];
export const [PRUNED, DROPPED] = [2 ** 32 - 1, 2 ** 32 - 2];

/** The tally has the length of the queue, and then for each rank its cells and its particles. */
export const cellsFor = (rank: Int) => rank.mul(2).add(1);
export const particlesFor = (rank: Int) => rank.mul(2).add(2);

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

/** It holds until the next pruning. */
export class Consignment {
  /** Bound for each rank. */
  readonly cells: number[];
  readonly particles: number[];

  /** `counted` is what the `tally` ended with. */
  constructor(
    private readonly tree: Tree,
    private readonly queue: DeviceArray<'u32'>,
    private readonly tally: DeviceArray<'u32'>,
    private readonly counted: Uint32Array,
  ) {
    const byRank = (column: number) => [...counted.subarray(1).filter((_, at) => at % 2 === column)];
    [this.cells, this.particles] = [byRank(0), byRank(1)];
  }

  /** Writes it all, rank after rank. A rank's root comes first, and its spans count from its own stretch. */
  packInto(packed: TreeArrays): void {
    const { tree, queue, tally: starts } = this;
    const [firstCells, firstParticles] = [startsOf(this.cells), startsOf(this.particles)];
    starts.write(
      this.cells.flatMap((_, rank) => [firstCells[rank], firstParticles[rank]] as number[]),
      1,
    );
    const [to, from] = [
      { ...packed, ...packed.cells },
      { ...tree, ...tree.cells },
    ];
    queue.device.launch(packCells, this.counted[0] ?? 0, { to, from, queue, starts });
  }
}
