/** Aᵀ on the device. The entries are listed row by row and sorted by column, which keeps the rows ascending. */
import type { DeviceArray } from '../../compute/device-array.js';
import { atomics, integers, kernel, type RealArray, reads, reals, writes } from '../../compute/kernel.js';
import { variable } from '../../compute/language/index.js';
import { scan } from '../../compute/scan.js';
import { bitsFor, sortByKey } from '../../compute/sort.js';
import { SparseMatrix } from './matrix.js';
import { fillsPattern, Pattern, readsPattern } from './pattern.js';

const measureRows = kernel({
  name: 'measureRows',
  parameters: { lengths: writes(integers()), pattern: readsPattern() },
  cost: () => ({ flops: 0, bytes: 12 }),
  body: (row, { lengths, pattern }) => lengths.set(row, pattern.length(row)),
});

const listEntries = kernel({
  name: 'listEntries',
  parameters: {
    rows: writes(integers()),
    columns: writes(integers()),
    columnLengths: atomics(),
    rowStarts: reads(integers()),
    pattern: readsPattern(),
  },
  cost: ({ pattern }) => ({ flops: 0, bytes: 12 + 12 * pattern.meanLength }),
  body(row, { rows, columns, columnLengths, rowStarts, pattern }) {
    const entry = variable(rowStarts.at(row));
    pattern.forEachEntry(row, (_, column) => {
      rows.set(entry.get(), row);
      columns.set(entry.get(), column);
      columnLengths.atomic('add', column, 1);
      entry.update((last) => last.add(1));
    });
  },
});

const placeEntries = kernel({
  name: 'placeEntries',
  parameters: {
    transposed: fillsPattern(),
    origins: writes(integers()),
    rows: reads(integers()),
    columns: reads(integers()),
    columnStarts: reads(integers()),
    pattern: readsPattern(),
  },
  cost: () => ({ flops: 0, bytes: 20 }),
  body(entry, { transposed, origins, rows, columns, columnStarts, pattern }) {
    const [row, column] = [rows.at(entry), columns.at(entry)];
    const place = entry.sub(columnStarts.at(column));
    const slot = transposed.span(column).first.add(place.mul(transposed.stride));
    transposed.setColumn(slot, row);
    origins.set(slot, pattern.find(row, column));
  },
});

const gatherValues = kernel({
  name: 'gatherValues',
  parameters: { to: writes(reals()), from: reads(reals()), origins: reads(integers()) },
  cost: ({ to }) => ({ flops: 0, bytes: 4 + 2 * to.elementBytes }),
  body: (slot, { to, from, origins }) => to.set(slot, from.at(origins.at(slot))),
});

export class Transposition {
  private constructor(
    readonly matrix: SparseMatrix,
    private readonly originalValues: RealArray,
    /** For each slot of Aᵀ, the slot of A that it mirrors. */
    private readonly origins: DeviceArray<'u32'>,
  ) {}

  static async of({ pattern, values, components }: SparseMatrix): Promise<Transposition> {
    const { device, size } = pattern;
    const [rows, columns] = [device.array('u32', size.entries), device.array('u32', size.entries)];
    const [rowStarts, perColumn] = [device.array('u32', pattern.rows), device.array('u32', pattern.columns)];
    device.launch(measureRows, pattern.rows, { lengths: rowStarts, pattern });
    scan(rowStarts);
    device.launch(listEntries, pattern.rows, { rows, columns, columnLengths: perColumn, rowStarts, pattern });
    sortByKey(columns, rows, bitsFor(pattern.columns));

    const transposed = await Pattern.withLengths(perColumn, pattern.rows);
    const origins = device.array('u32', transposed.size.slots);
    scan(perColumn);
    const sorted = { rows, columns, columnStarts: perColumn };
    device.launch(placeEntries, size.entries, { transposed, origins, ...sorted, pattern });
    for (const array of [rows, columns, rowStarts, perColumn]) array.free();

    const matrix = SparseMatrix.zeros(transposed, values.precision, components);
    const transposition = new Transposition(matrix, values, origins);
    transposition.refresh();
    return transposition;
  }

  /** Follows a change in the values of A. It only launches kernels. */
  refresh(): void {
    const { originalValues: from, origins, matrix } = this;
    origins.device.launch(gatherValues, origins.length, { to: matrix.values, from, origins });
  }

  /** Frees what `refresh` needs, and leaves Aᵀ as it is. */
  detach(): SparseMatrix {
    this.origins.free();
    return this.matrix;
  }
}
