/**
 * How ranks share a grid. Each has some planes of cells across x, and the modes of some wave numbers along z. So the
 * rows along z are transformed on one side of a transposition, and the columns along y and x on the other. Those are the
 * passes of one rank in the same order, and give the same bits.
 */
import type { Device } from '../device.js';
import { constant, integer, kernel, type RealArray, reads, reals, writes } from '../kernel.js';
import { when } from '../language/index.js';
import { Exchange } from '../ranks/exchange.js';
import { keptModes } from './passes.js';

export interface Planes {
  first: number;
  count: number;
}

export class Slabs {
  /** The last ranks may have fewer, or none. */
  readonly planesEach: number;
  /** Wave numbers along z. Those past the last that is kept are padding. */
  readonly wavesEach: number;

  constructor(
    readonly side: number,
    readonly ranks: number,
  ) {
    // Rows are transformed in pairs, which must be the same ones however the planes are shared.
    const together = ranks > 1 && side % 2 === 1 ? 2 : 1;
    this.planesEach = together * Math.ceil(side / ranks / together);
    this.wavesEach = Math.ceil(keptModes(side) / ranks);
  }

  planesOf(rank: number): Planes {
    const first = Math.min(this.side, rank * this.planesEach);
    return { first, count: Math.min(this.planesEach, this.side - first) };
  }

  ownerOf(plane: number): number {
    return Math.floor(plane / this.planesEach);
  }

  /** Reals in a plane of cells, with its padding. */
  get planeLength(): number {
    return 2 * this.side * keptModes(this.side);
  }

  /** Reals that one rank sends another in a transposition. */
  get blockLength(): number {
    return 2 * this.planesEach * this.side * this.wavesEach;
  }
}

/** Between whole rows of modes, and a block for each rank with its part of every row. */
const cutRows = kernel({
  name: 'cutRows',
  parameters: {
    to: writes(reals(2)),
    from: reads(reals(2)),
    rows: integer(),
    rowsInBlock: integer(),
    kept: integer(),
    wavesEach: integer(),
    joins: constant<boolean>(),
  },
  cost: ({ to }) => ({ flops: 0, bytes: 4 * to.elementBytes }),
  body(inBlocks, { to, from, rows, rowsInBlock, kept, wavesEach, joins }) {
    const part = inBlocks.div(wavesEach);
    const [row, wave] = [
      part.rem(rowsInBlock),
      part.div(rowsInBlock).mul(wavesEach).add(inBlocks.rem(wavesEach)),
    ];
    const [inRows, isKept] = [row.mul(kept).add(wave), row.lt(rows).and(wave.lt(kept))];
    if (joins) when(isKept, () => to.store(inRows, from.load(inBlocks)));
    else
      when(
        isKept,
        () => to.store(inBlocks, from.load(inRows)),
        () => to.store(inBlocks, [0, 0]),
      );
  },
});

/** The blocks that a rank receives, end to end, are its modes in their order. */
export class Transposition {
  private readonly blocks: RealArray;
  private readonly out: Exchange;
  private readonly back: Exchange;

  constructor(
    private readonly device: Device,
    private readonly slabs: Slabs,
    private readonly values: RealArray,
  ) {
    const length = slabs.blockLength;
    this.blocks = device.array(values.type, slabs.ranks * length);
    // Two ranks must have each other at one place in their lists, which here is the sum of their numbers.
    const messages = Array.from({ length: slabs.ranks }, (_, place) => {
      const partner = (place + slabs.ranks - device.ranks.rank) % slabs.ranks;
      return { to: partner, from: partner, first: partner * length, length };
    });
    this.out = new Exchange(this.blocks, values, messages);
    this.back = new Exchange(values, this.blocks, messages);
  }

  toColumns(): void {
    this.move(this.blocks, this.values, false);
    this.out.start();
    this.out.finish();
  }

  toRows(): void {
    this.back.start();
    this.back.finish();
    this.move(this.values, this.blocks, true);
  }

  private move(to: RealArray, from: RealArray, joins: boolean): void {
    const { device, slabs } = this;
    const { side, planesEach, wavesEach } = slabs;
    const rows = { rows: slabs.planesOf(device.ranks.rank).count * side, rowsInBlock: planesEach * side };
    device.launch(cutRows, this.blocks.length / 2, {
      to,
      from,
      ...rows,
      kept: keptModes(side),
      wavesEach,
      joins,
    });
  }
}
