/**
 * Where a sparse matrix has its entries. Any number of arrays of values can share one pattern.
 *
 * The entries of a row are in the slots first, first + stride, … below end, with ascending columns. With a stride of 1
 * that is CSR. In the sliced layout the k-th entries of `stride` consecutive rows lie side by side, so that a GPU with
 * one thread a row reads whole cache lines; slots that shorter rows leave over are never visited.
 */
import type { DeviceArray } from '../../compute/device-array.js';
import type { Device } from '../../compute/device.js';
import { atomics, integer, integers, kernel, reads, writes } from '../../compute/kernel.js';
import { forRange, type Int, uint, variable, when } from '../../compute/language/index.js';
import { scanToTotal } from '../../compute/scan.js';
import { patternParameter, type PatternView } from './pattern-view.js';

type Indices = DeviceArray<'u32'>;

export interface Layout {
  /** 1 for CSR, or else the number of rows in a slice, a power of two. */
  stride: number;
  /** A power of two, up to the size of a subgroup. */
  threadsPerRow: number;
}

/** With fewer rows, one thread a row leaves a GPU idle. */
const FEWEST_SLICED_ROWS = 50_000;
/** Slots for each entry. Beyond that, the threads of a slice wait too long for its longest row. */
export const MOST_PADDING = 1.4;
/** What each thread of a row should have to do: in a typical row, and at the most. */
const ENTRIES_PER_THREAD = { typical: 4, most: 512 };

function threadsFor(meanLength: number, longestRow: number, subgroupSize: number): number {
  const wanted = Math.max(1, meanLength / ENTRIES_PER_THREAD.typical, longestRow / ENTRIES_PER_THREAD.most);
  return Math.min(2 ** Math.ceil(Math.log2(wanted)), subgroupSize);
}

const measureSlices = kernel({
  name: 'measureSlices',
  parameters: {
    slots: writes(integers()),
    longest: atomics(),
    lengths: reads(integers()),
    rows: integer(),
    height: integer(),
  },
  cost: ({ height }) => ({ flops: 0, bytes: 4 * (height + 1) }),
  body(slice, { slots, longest, lengths, rows, height }) {
    const width = variable(uint(0));
    const from = slice.mul(height);
    forRange({ from, below: from.add(height).min(rows) }, (row) =>
      width.update((most) => most.max(lengths.at(row))),
    );
    slots.set(slice, width.get().mul(height));
    longest.atomic('max', 0, width.get());
  },
});

const copyLengths = kernel({
  name: 'copyLengths',
  parameters: { to: writes(integers()), lengths: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 8 }),
  body: (row, { to, lengths }) => to.set(row, lengths.at(row)),
});

const placeRows = kernel({
  name: 'placeRows',
  parameters: {
    spans: writes(integers(2)),
    starts: reads(integers()),
    lengths: reads(integers()),
    stride: integer(),
  },
  cost: () => ({ flops: 0, bytes: 16 }),
  body(row, { spans, starts, lengths, stride }) {
    const first = starts.at(row.div(stride)).add(row.rem(stride));
    spans.store(row, [first, first.add(lengths.at(row).mul(stride))]);
  },
});

const maskRows = kernel({
  name: 'maskRows',
  parameters: { spans: writes(integers(2)), all: reads(integers(2)), mask: reads(integers(2)) },
  cost: () => ({ flops: 0, bytes: 24 }),
  body(row, { spans, all, mask }) {
    const [first, end] = mask.load(row) as [Int, Int];
    when(first.lt(end), () => spans.store(row, all.load(row)));
  },
});

export class Pattern {
  readonly device: Device;
  readonly rows: number;

  private constructor(
    /** The first and the end of each row. */
    readonly spans: Indices,
    readonly columns: number,
    readonly layout: Layout,
    readonly size: { entries: number; slots: number; longestRow: number },
    /** The column of the entry in each slot. */
    readonly column: Indices = spans.device.array('u32', size.slots),
  ) {
    this.device = spans.device;
    this.rows = spans.length / 2;
  }

  /** Makes room for rows of these lengths, in the layout that suits them. The caller fills in the columns. */
  static async withLengths(lengths: Indices, columns: number, forced?: Layout): Promise<Pattern> {
    const { device, length: rows } = lengths;
    const { lanes, subgroupSize } = device.target;
    const spans = device.array('u32', 2 * rows);
    const height = Math.max(lanes, forced?.stride ?? 1);

    const { layout, size } = await device.scope(async () => {
      const slices = Math.ceil(rows / height);
      const [rowStarts, sliceStarts] = [device.array('u32', rows + 1), device.array('u32', slices + 1)];
      const longest = device.array('u32', 1);
      device.launch(copyLengths, rows, { to: rowStarts, lengths });
      device.launch(measureSlices, slices, { slots: sliceStarts, longest, lengths, rows, height });
      const [entries, padded] = [await scanToTotal(rowStarts), await scanToTotal(sliceStarts)];
      const [longestRow = 0] = await longest.read();

      const slicingPays = rows >= FEWEST_SLICED_ROWS && padded <= MOST_PADDING * entries;
      const chosen = slicingPays
        ? { stride: height, threadsPerRow: 1 }
        : { stride: 1, threadsPerRow: threadsFor(entries / Math.max(1, rows), longestRow, subgroupSize) };
      const layout = forced ?? chosen;
      const [starts, slots] = layout.stride === 1 ? [rowStarts, entries] : [sliceStarts, padded];
      device.launch(placeRows, rows, { spans, starts, lengths, stride: layout.stride });
      return { layout, size: { entries, slots, longestRow } };
    });
    return new Pattern(spans, columns, layout, size);
  }

  /** The same slots, where a row is empty if that of `other` is. Only its `spans` are its own, to be freed. */
  onlyRowsOf(other: Pattern): Pattern {
    const spans = this.device.array('u32', this.spans.length);
    this.device.launch(maskRows, this.rows, { spans, all: this.spans, mask: other.spans });
    return new Pattern(spans, this.columns, this.layout, this.size, this.column);
  }

  get meanLength(): number {
    return this.size.entries / Math.max(1, this.rows);
  }

  free(): void {
    this.spans.free();
    this.column.free();
  }
}

export type { PatternView };
export const readsPattern = () => patternParameter<Pattern>(reads);
export const fillsPattern = () => patternParameter<Pattern>(writes);
