/** A pattern as the parameter of a kernel. */
import { integer, integers, type Parameter, reads, struct } from '../../compute/kernel.js';
import { breakIf, forRange, type Int, loop, select, variable, when } from '../../compute/language/index.js';
import type { DeviceArray } from '../../compute/device-array.js';

interface StoredPattern {
  spans: DeviceArray<'u32'>;
  column: DeviceArray<'u32'>;
  layout: { stride: number };
}

export interface PatternView {
  stride: Int;
  span(row: Int): { first: Int; end: Int };
  length(row: Int): Int;
  column(slot: Int): Int;
  /** Only through `fillsPattern`. */
  setColumn(slot: Int, column: Int): void;
  forEachEntry(row: Int, visit: (slot: Int, column: Int) => void): void;
  /** The slot of the row's first entry at or past this column, which is its `end` if there is none. */
  find(row: Int, column: Int): Int;
  /** Runs `use` if there is such an entry. */
  withEntry(row: Int, column: Int, use: (slot: Int) => void): void;
}

export function patternParameter<P extends StoredPattern>(access: typeof reads): Parameter<P, PatternView> {
  const parts = struct({ spans: reads(integers(2)), column: access(integers()), stride: integer() });
  const partsOf = ({ spans, column, layout }: StoredPattern) => ({ spans, column, stride: layout.stride });
  return {
    variant: () => '',
    bind: (pattern, bindings) => parts.bind(partsOf(pattern), bindings),
    declare(pattern) {
      const { spans, column, stride } = parts.declare(partsOf(pattern));
      function span(row: Int) {
        const [first, end] = spans.load(row) as [Int, Int];
        return { first, end };
      }
      function length(row: Int) {
        const { first, end } = span(row);
        // A stride is a power of two, and a shift costs far less than a division.
        return end.sub(first).shr(stride.sub(1).popCount());
      }
      function find(row: Int, wanted: Int) {
        const left = variable({ first: span(row).first, count: length(row) });
        loop(() => {
          const range = left.get();
          breakIf(range.count.eq(0));
          const half = range.count.shr(1);
          const middle = range.first.add(half.mul(stride));
          const upper = { first: middle.add(stride), count: range.count.sub(half).sub(1) };
          left.set(select(column.at(middle).lt(wanted), upper, { first: range.first, count: half }));
        });
        return left.get().first;
      }
      return {
        stride,
        span,
        length,
        column: (slot) => column.at(slot),
        setColumn: (slot, value) => column.set(slot, value),
        forEachEntry(row, visit) {
          const { first, end } = span(row);
          forRange({ from: first, below: end, step: stride }, (slot) => visit(slot, column.at(slot)));
        },
        find,
        withEntry(row, wanted, use) {
          const slot = find(row, wanted);
          when(slot.lt(span(row).end), () => when(column.at(slot).eq(wanted), () => use(slot)));
        },
      };
    },
  };
}
