/** Binary search, on the host and in kernels. */
import { type Bool, breakIf, type Int, loop, select, variable } from '../../compute/language/index.js';

/** The first of the rising `values` that is above `limit`, or their number. */
export function firstAbove(values: readonly number[], limit: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((values[middle] as number) > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The first place from `from` on where `holds`, which must stay true from there to `below`. */
export function firstPlace(from: Int, below: Int, holds: (place: Int) => Bool): Int {
  const bounds = variable([from, below] as const);
  loop(() => {
    const [low, high] = bounds.get();
    breakIf(low.ge(high));
    const middle = low.add(high.sub(low).shr(1));
    bounds.set(select(holds(middle), [low, middle] as const, [middle.add(1), high] as const));
  });
  return bounds.get()[0];
}
