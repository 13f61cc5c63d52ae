/** Kernels that sum over the entries of each row, written once for every layout: products, residuals, smoothers. */
import {
  type Arguments,
  constant,
  cooperativeKernel,
  type Cost,
  type Parameters,
  struct,
  type Views,
} from '../../compute/kernel.js';
import {
  forRange,
  type Int,
  type Real,
  select,
  shuffle,
  target,
  variable,
  when,
} from '../../compute/language/index.js';
import { type Pattern, readsPattern } from './pattern.js';

/** Entries whose loads a GPU thread has under way together. One at a time does not keep the memory busy. */
const ENTRIES_IN_FLIGHT = 4;

export interface Entry {
  row: Int;
  column: Int;
  slot: Int;
}

export interface RowDefinition<P extends Parameters> {
  name: string;
  parameters: P;
  /** Beside the pattern's own bytes. */
  cost: (args: Arguments<P>) => { row: Cost; entry: Cost };
  /** As many zeros as there are sums, in their precision. */
  zeros: (views: Views<P>) => Real[];
  /** The sums with one more entry's terms. It must not write, as it may be run twice for an entry. */
  add: (sums: Real[], entry: Entry, views: Views<P>) => Real[];
  finish: (row: Int, sums: Real[], views: Views<P>) => void;
}

export type RowKernel<Args> = (pattern: Pattern, args: Args) => void;

export function rowKernel<P extends Parameters>(definition: RowDefinition<P>): RowKernel<Arguments<P>> {
  const overRows = cooperativeKernel({
    name: definition.name,
    parameters: { pattern: readsPattern(), threads: constant<number>(), args: struct(definition.parameters) },
    cost({ pattern: { meanLength }, threads, args }) {
      const { row, entry } = definition.cost(args);
      return {
        flops: (row.flops + meanLength * entry.flops) / threads,
        bytes: (4 + row.bytes + meanLength * (4 + entry.bytes)) / threads,
      };
    },
    body({ group, member, size, lane, items }, { pattern, threads, args }) {
      const item = group.mul(size).add(member);
      const [row, place] = [item.div(threads), item.rem(threads)];
      const zeros = definition.zeros(args);
      const sums = variable(zeros);
      const { lanes, unrolls } = target();
      const unrolled = lanes > 1 && zeros.every(({ precision }) => unrolls.includes(precision));
      const batch = unrolled ? ENTRIES_IN_FLIGHT : 1;

      when(item.lt(items), () => {
        const { first, end } = pattern.span(row);
        const step = pattern.stride.mul(threads);
        const added = (to: Real[], slot: Int) =>
          definition.add(to, { row, slot, column: pattern.column(slot) }, args);
        forRange(
          { from: first.add(place.mul(pattern.stride)), below: end, step: step.mul(batch) },
          (slot) => {
            let total = added(sums.get(), slot);
            for (let ahead = 1; ahead < batch; ahead++) {
              // With no branch between them, the loads overlap. Past the row's end they repeat the first.
              const next = slot.add(step.mul(ahead));
              const exists = next.lt(end);
              total = select(exists, added(total, select(exists, next, slot)), total);
            }
            sums.set(total);
          },
        );
      });

      let totals = sums.get();
      for (let distance = threads / 2; distance >= 1; distance /= 2) {
        totals = totals.map((total) => total.add(shuffle(total, lane.xor(distance))));
      }
      when(item.lt(items).and(place.eq(0)), () => definition.finish(row, totals, args));
    },
  });

  return (pattern, args) => {
    const threads = pattern.layout.threadsPerRow;
    pattern.device.launch(overRows, pattern.rows * threads, { pattern, threads, args });
  };
}
