/**
 * Aggregates grow from the roots of an independent set. Twice over, a row that is in none yet joins that of its
 * strongest connection which is. The tentative prolongator has tᵢₖ = 1 where row i is in aggregate k.
 */
import { integers, kernel, reads, writes } from '../../compute/kernel.js';
import { Real, select, uint, variable, when } from '../../compute/language/index.js';
import { scanToTotal } from '../../compute/scan.js';
import { fillsMatrix, readsMatrix, SparseMatrix } from '../sparse/matrix.js';
import { Pattern } from '../sparse/pattern.js';
import { independentSet, ROOT } from './independent-set.js';

const NO_AGGREGATE = 2 ** 32 - 1;

const countRoots = kernel({
  name: 'countRoots',
  parameters: { counts: writes(integers()), states: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 8 }),
  body: (row, { counts, states }) => counts.set(row, select(states.at(row).eq(ROOT), uint(1), uint(0))),
});

const seed = kernel({
  name: 'seedAggregates',
  parameters: { aggregates: writes(integers()), states: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 8 }),
  body: (row, { aggregates, states }) =>
    when(states.at(row).ne(ROOT), () => aggregates.set(row, NO_AGGREGATE)),
});

const grow = kernel({
  name: 'growAggregates',
  parameters: { after: writes(integers()), before: reads(integers()), J: readsMatrix() },
  cost: ({ J }) => ({ flops: 0, bytes: 16 + 8 * J.pattern.meanLength }),
  body(row, { after, before, J }) {
    const best = variable({ aggregate: before.at(row), strength: Real.of(J.values.precision, 0) });
    when(best.get().aggregate.eq(NO_AGGREGATE), () =>
      J.forEachEntry(row, (slot, column) => {
        const offer = { aggregate: before.at(column), strength: J.values.at(slot) };
        const isBetter = offer.aggregate.ne(NO_AGGREGATE).and(offer.strength.gt(best.get().strength));
        best.set(select(isBetter, offer, best.get()));
      }),
    );
    after.set(row, best.get().aggregate);
  },
});

const countMemberships = kernel({
  name: 'countMemberships',
  parameters: { lengths: writes(integers()), aggregates: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 8 }),
  body: (row, { lengths, aggregates }) =>
    lengths.set(row, select(aggregates.at(row).eq(NO_AGGREGATE), uint(0), uint(1))),
});

const fillTentative = kernel({
  name: 'fillTentative',
  parameters: { T: fillsMatrix(), aggregates: reads(integers()) },
  cost: () => ({ flops: 0, bytes: 20 }),
  body: (row, { T, aggregates }) =>
    T.forEachEntry(row, (slot) => {
      T.setColumn(slot, aggregates.at(row));
      T.values.set(slot, 1);
    }),
});

/** T, from the strong connections in `filteredJacobiStep`. Its row is empty where that of J is. */
export async function tentativeProlongator(J: SparseMatrix): Promise<SparseMatrix> {
  const { device, rows } = J.pattern;
  const states = await independentSet(J.pattern);
  const aggregates = device.array('u32', rows + 1);
  device.launch(countRoots, rows, { counts: aggregates, states });
  const count = await scanToTotal(aggregates);
  device.launch(seed, rows, { aggregates, states });

  const spare = states;
  device.launch(grow, rows, { after: spare, before: aggregates, J });
  device.launch(grow, rows, { after: aggregates, before: spare, J });
  device.launch(countMemberships, rows, { lengths: spare, aggregates });
  const T = SparseMatrix.zeros(await Pattern.withLengths(spare, count), J.values.precision);
  device.launch(fillTentative, rows, { T, aggregates });
  spare.free();
  aggregates.free();
  return T;
}
