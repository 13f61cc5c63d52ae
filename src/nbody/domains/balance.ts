/** Cuts a row of bins into domains of equal work, none of which has more than so many particles. */
import { startsOf } from './parcels.js';
import { firstAbove } from './search.js';

export interface Bins {
  /** Particles in each. */
  counts: Float64Array;
  work: Float64Array;
}

/** The first bin of each domain, and last the number of bins. */
export type Cuts = readonly number[];

/** Whether these are cuts of these bins into as many domains, and none has more than `most` particles. */
export function cutsFit(cuts: Cuts, { counts }: Bins, domains: number, most: number): boolean {
  if (cuts.length !== domains + 1 || cuts[0] !== 0 || cuts.at(-1) !== counts.length) return false;
  const before = startsOf(counts);
  const sizes = cuts.slice(1).map((end, domain) => (before[end] ?? NaN) - (before[cuts[domain] ?? 0] ?? NaN));
  return sizes.every((size) => size >= 0 && size <= most);
}

/** The cuts whose busiest domain has the least work. It bisects that work, and fills each domain in turn up to it. */
export function balancedCuts({ counts, work }: Bins, domains: number, most: number): Cuts {
  const [particlesBefore, workBefore] = [startsOf(counts), startsOf(work)];
  function filledTo(limit: number): Cuts {
    const cuts = [0];
    for (let first = 0; cuts.length <= domains; cuts.push(first)) {
      const byWork = firstAbove(workBefore, (workBefore[first] as number) + limit);
      first = Math.min(byWork, firstAbove(particlesBefore, (particlesBefore[first] as number) + most)) - 1;
    }
    return cuts;
  }
  const isEnough = (limit: number) => filledTo(limit).at(-1) === counts.length;

  let [tooLittle, enough] = [0, workBefore.at(-1) as number];
  if (!isEnough(enough))
    throw new Error(`the particles cannot be cut into ${domains} domains of at most ${most}`);
  while (enough - tooLittle > 1e-6 * enough) {
    const middle = (tooLittle + enough) / 2;
    if (isEnough(middle)) enough = middle;
    else tooLittle = middle;
  }
  return filledTo(enough);
}
