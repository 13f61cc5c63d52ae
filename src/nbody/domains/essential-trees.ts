/**
 * Sends each other rank what it needs of this rank's tree, and joins what comes from them into one foreign tree.
 * Its first cells are a crown that is always opened. Below that are the ranks' roots, and then their parcels.
 */
import type { Device } from '../../compute/device.js';
import { kernel, reals, writes } from '../../compute/kernel.js';
import { Real } from '../../compute/language/index.js';
import { ELEMENT_BYTES, type Precision, REAL_TYPE } from '../../compute/program.js';
import { totalOf } from '../formats/batch.js';
import { allocateCells, cellBytes, cellCapacity, storeShape } from '../tree/cells.js';
import type { Cube } from '../tree/cube.js';
import type { Tree } from '../tree/tree.js';
import { storeFour, Vector } from '../vector.js';
import type { TreeArrays } from './consignment.js';
import { type Column, exchangeRows, startsOf } from './parcels.js';
import { type Physics, Pruner } from './pruning.js';
import { Room } from './room.js';
import type { Rows } from './rows.js';
import { Territories } from './territory.js';

/** Beyond any distance, and with a square that single precision holds. */
const BOUNDLESS = 1e19;

const makeCrown = kernel({
  name: 'makeCrown',
  parameters: { centres: writes(reals(4)), shapes: writes(reals(4)) },
  cost: () => ({ flops: 0, bytes: 80 }),
  body(cell, { centres, shapes }) {
    const [zero, none] = [Real.of(shapes.precision, 0), Vector.zero(shapes.precision)];
    const far = zero.like(BOUNDLESS);
    const reach = { opening: far, radius: far, leastSoftening: zero, mostSoftening: zero };
    storeFour(centres, cell, Vector.zero('double'), 1);
    storeShape(shapes, cell, reach, { moments: [none, none, none], trace: zero, softening: zero });
  },
});

/** The spans of a crown over `roots` cells that follow it, tier by tier from its top. */
function crownOver(roots: number): { spans: number[]; tiers: number } {
  const sizes = [roots];
  do sizes.unshift(Math.ceil((sizes[0] as number) / 8));
  while (sizes[0] !== 1);
  const starts = startsOf(sizes);
  const spans = sizes.slice(0, -1).flatMap((size, tier) =>
    Array.from({ length: size }, (_, cell) => {
      const children = Math.min(8, (sizes[tier + 1] as number) - 8 * cell);
      return [0, 1, 8 * ((starts[tier + 1] as number) + 8 * cell) + children - 1, 0];
    }).flat(),
  );
  return { spans, tiers: sizes.length - 1 };
}

/** Makes the spans of each rank's parcel count from the start of the joined arrays. */
function relocate(
  { values: spans, counts }: Column,
  firstCell: number,
  particleCounts: readonly number[],
): void {
  const [cellStarts, particleStarts] = [startsOf(counts), startsOf(particleCounts)];
  counts.forEach((count, rank) => {
    const [first, firstParticle] = [cellStarts[rank] as number, particleStarts[rank] as number];
    for (let at = 4 * first; at < 4 * (first + count); at += 4) {
      if (spans[at + 2] === 0) spans[at] = (spans[at] as number) + firstParticle;
      else spans[at + 2] = (spans[at + 2] as number) + 8 * (firstCell + first);
    }
  });
}

function rowsOf({ cells, bodies, softenings }: TreeArrays): { cells: Rows[]; particles: Rows[] } {
  return {
    cells: [cells.spans, cells.centres, cells.shapes].map((array) => ({
      array,
      width: array.length / cells.capacity,
    })),
    particles: [{ array: bodies, width: 4 }, ...(softenings ? [{ array: softenings, width: 1 }] : [])],
  };
}

/** In particles, with half as many cells. What is needed grows with a domain's surface. */
function usualSize(capacity: number): number {
  return Math.ceil(Math.min(capacity, 150 * capacity ** (2 / 3)));
}

export class EssentialTrees {
  private readonly territories: Territories;
  private readonly pruner: Pruner;
  /** For what is sent, and then for what has come. */
  private readonly room: Room<TreeArrays>;

  constructor(
    private readonly device: Device,
    capacity: number,
    precision: Precision,
    softeningsDiffer: boolean,
  ) {
    const size = usualSize(capacity);
    this.territories = new Territories(device);
    this.pruner = new Pruner(device, cellCapacity(size));
    this.room = new Room(size, (count) => ({
      cells: allocateCells(device, count, precision),
      bodies: device.array('f64', 4 * count),
      softenings: softeningsDiffer ? device.array(REAL_TYPE[precision], count) : undefined,
    }));
  }

  static bytes(capacity: number, ranks: number, precision: Precision, softeningsDiffer: boolean): number {
    const size = usualSize(capacity);
    const particles = size * (32 + (softeningsDiffer ? ELEMENT_BYTES[REAL_TYPE[precision]] : 0));
    return (
      Territories.bytes(ranks) +
      Pruner.bytes(cellCapacity(size), ranks) +
      cellBytes(size, precision) +
      particles
    );
  }

  private arraysFor(cells: number, particles: number): TreeArrays {
    return this.room.for(Math.max(2 * cells, particles));
  }

  /** Brings what the others need to the host. A rank with no particles has no `tree`. */
  async pack(tree: Tree | undefined, count: number, cube: Cube, physics: Physics): Promise<Column[]> {
    const { territories, pruner } = this;
    const wanting = await territories.exchange(tree, count, cube);
    const none = Array.from({ length: this.device.ranks.size }, () => 0);
    const consignment = tree && (await pruner.prune(tree, wanting, territories, physics));
    const counts = consignment ?? { cells: none, particles: none };
    const packed = this.arraysFor(totalOf(counts.cells), totalOf(counts.particles));
    consignment?.packInto(packed);

    const columns = [];
    for (const part of ['cells', 'particles'] as const) {
      for (const { array, width } of rowsOf(packed)[part]) {
        const values = await array.read(0, width * totalOf(counts[part]));
        columns.push({ type: array.type, width, values, counts: counts[part] });
      }
    }
    return columns;
  }

  /** It does not wait for the device. Gives no tree where nothing has come. `levels` is the most of any rank. */
  exchange(packed: readonly Column[], levels: number): Tree | undefined {
    const { device } = this;
    const columns = exchangeRows(device.ranks, packed);
    const [spans, , , bodies] = columns as [Column, Column, Column, Column];
    const roots = startsOf(spans.counts).filter((_, rank) => spans.counts[rank]);
    if (roots.length === 0) return undefined;

    const crown = crownOver(roots.length);
    const firstRoot = crown.spans.length / 4;
    const firstCell = firstRoot + roots.length;
    const cellCount = firstCell + totalOf(spans.counts);
    relocate(spans, firstCell, bodies.counts);

    const arrays = this.arraysFor(cellCount, totalOf(bodies.counts));
    const rows = rowsOf(arrays);
    arrays.cells.spans.write(crown.spans);
    device.launch(makeCrown, firstRoot, arrays.cells);
    rows.cells.forEach(({ array, width }, index) => {
      const { values } = columns[index] as Column;
      array.write(
        roots.flatMap((root) => [...values.subarray(width * root, width * (root + 1))]),
        width * firstRoot,
      );
      array.write(values, width * firstCell);
    });
    rows.particles.forEach(({ array }, index) =>
      array.write((columns[rows.cells.length + index] as Column).values),
    );
    return { ...arrays, cellCount, levels: levels + crown.tiers };
  }
}
