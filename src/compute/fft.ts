/**
 * The Fourier transform of real values on a cube of side n, in place and in FFTW's padded layout. With
 * h = ⌊n/2⌋ + 1, cell (i, j, k) is real element (i·n + j)·2h + k, and mode (i, j, k) is complex element (i·n + j)·h + k.
 * One of several ranks counts a cell's i from its first plane. It counts a mode's k from its first wave number, with
 * the number of those in place of h.
 */
import type { Device } from './device.js';
import {
  columnTiles,
  keptModes,
  modesToRows,
  rowsToModes,
  rowTiles,
  transformColumns,
} from './fft/passes.js';
import { isFourierSize, Plan } from './fft/plan.js';
import { type Planes, Slabs, Transposition } from './fft/slabs.js';
import { integer, type RealArray, struct } from './kernel.js';
import { type Index, type Int, select, uint } from './language/index.js';
import { ELEMENT_BYTES, type Precision, REAL_TYPE } from './program.js';

export { isFourierSize, Slabs };

/** The smallest side from `least` on that has no prime factor above 5. */
export function fourierSizeFrom(least: number): number {
  if (!(least < 2 ** 32)) throw new RangeError(`no grid has a side of ${least}`);
  let side = Math.max(2, Math.ceil(least));
  while (!isFourierSize(side)) side++;
  return side;
}

/** The complex numbers that a grid holds. */
export function modeCount(side: number): number {
  return side * side * keptModes(side);
}

/** A rank's `values` hold its modes, and its cells with so many spare planes after them. */
function valuesLength({ ranks, blockLength, planesEach, planeLength }: Slabs, sparePlanes: number): number {
  return Math.max(ranks * blockLength, (planesEach + sparePlanes) * planeLength);
}

/** Of a rank's values, and what it transposes them through. The table of twiddle factors adds only one line's worth. */
export function fourierGridBytes(side: number, precision: Precision, ranks = 1, sparePlanes = 0): number {
  const slabs = new Slabs(side, ranks);
  const blocks = ranks > 1 ? ranks * slabs.blockLength : 0;
  return (valuesLength(slabs, sparePlanes) + blocks) * ELEMENT_BYTES[REAL_TYPE[precision]];
}

/** In a kernel, the real element that holds a cell. Each coordinate is below `side`. */
export function cellElement(i: Index, j: Index, k: Index, side: Index): Int {
  const pitch = uint(side).div(2).add(1).mul(2);
  return uint(i).mul(uint(side)).add(uint(j)).mul(pitch).add(uint(k));
}

/** The wave numbers along z that a rank has modes for. */
export const wavesParameter = () => struct({ first: integer(), count: integer() });
export type HeldWaves = { first: Int; count: Index };

/**
 * In a kernel, the wave vector of a complex element, as three i32 in (−n/2, n/2]. The last is never negative.
 * A rank's padding repeats the highest.
 */
export function modeAt(item: Index, side: Index, waves?: HeldWaves): [Int, Int, Int] {
  const n = uint(side);
  const kept = n.div(2).add(1);
  const held = uint(waves?.count ?? kept);
  const row = uint(item).div(held);
  const signed = (index: Int) => select(index.lt(kept), index, index.sub(n)).as('i32');
  const alongZ = uint(item)
    .rem(held)
    .add(waves?.first ?? 0)
    .min(kept.sub(1));
  return [signed(row.div(n)), signed(row.rem(n)), alongZ.as('i32')];
}

/**
 * Neither direction is normalised, so one after the other multiplies by n³. Both only launch kernels, and on several
 * ranks, all of which must call them, make one exchange.
 */
export class FourierGrid {
  readonly values: RealArray;
  readonly slabs: Slabs;
  /** This rank's. */
  readonly planes: Planes;
  readonly waves: Planes;
  private readonly grid: { plan: Plan; twiddles: RealArray; values: RealArray };
  private readonly transposition: Transposition | undefined;

  constructor(
    private readonly device: Device,
    readonly side: number,
    precision: Precision,
    sparePlanes = 0,
  ) {
    if (!isFourierSize(side)) {
      throw new RangeError(`the side of a Fourier grid must be a product of 2, 3 and 5, not ${side}`);
    }
    const { rank, size } = device.ranks;
    const slabs = (this.slabs = new Slabs(side, size));
    this.planes = slabs.planesOf(rank);
    this.waves = { first: rank * slabs.wavesEach, count: slabs.wavesEach };
    this.values = device.array(REAL_TYPE[precision], valuesLength(slabs, sparePlanes));
    if (size > 1) this.transposition = new Transposition(device, slabs, this.values);
    const plan = new Plan(device, side, precision);
    const table = plan.twiddles();
    const twiddles = device.array(REAL_TYPE[precision], table.length).write(table);
    this.grid = { plan, twiddles, values: this.values };
  }

  /** The complex numbers that this rank holds. */
  get modeCount(): number {
    return this.side ** 2 * this.waves.count;
  }

  /** From cells to modes, with e^(−ik·x). */
  forward(): void {
    this.alongZ(rowsToModes);
    this.transposition?.toColumns();
    this.alongYAndX(1);
  }

  /** From modes to cells, with e^(ik·x). It leaves the padding undefined. */
  inverse(): void {
    this.alongYAndX(-1);
    this.transposition?.toRows();
    this.alongZ(modesToRows);
  }

  private alongZ(pass: typeof rowsToModes): void {
    const { device, grid } = this;
    const rows = this.planes.count * this.side;
    device.launch(pass, rowTiles(grid.plan, rows), { ...grid, rows });
  }

  private alongYAndX(imaginarySign: number): void {
    const { device, grid, side, waves } = this;
    const count = side * waves.count;
    for (const run of [waves.count, count]) {
      device.launch(transformColumns, columnTiles(grid.plan, count, run), {
        ...grid,
        count,
        run,
        imaginarySign,
      });
    }
  }
}
