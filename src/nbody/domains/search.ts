/** Binary search, in kernels. */
import { type Bool, breakIf, type Int, loop, select, variable } from '../../compute/language/index.js';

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
