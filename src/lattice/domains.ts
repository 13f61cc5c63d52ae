/** The ways to split a lattice into equal domains. Their extents are even, so that a site's parity is the same on every rank. */
import { DIRECTIONS, type Extents, volumeOf } from './extents.js';

export const WHOLE: Extents = [1, 1, 1, 1];

/** The numbers of domains that fit along one extent. */
export function partsOf(extent: number): number[] {
  const counts = Array.from({ length: extent }, (_, k) => k + 1);
  return counts.filter((count) => count === 1 || extent % (2 * count) === 0);
}

/** Those that split the later directions more come first. */
function allDivisions(slices: Extents): Extents[] {
  const [xs = [], ys = [], zs = [], ts = []] = slices.map(partsOf);
  return xs.flatMap((x) => ys.flatMap((y) => zs.flatMap((z) => ts.map((t) => [x, y, z, t] as const))));
}

/** The numbers of domains that a lattice can be split into, in rising order. */
export function domainCounts(slices: Extents): number[] {
  return [...new Set(allDivisions(slices).map(volumeOf))].sort((a, b) => a - b);
}

/** The sites on a domain's faces, in units of twice its volume. */
function surface(slices: Extents, domains: Extents): number {
  return DIRECTIONS.reduce<number>((sum, d) => sum + (domains[d] > 1 ? domains[d] / slices[d] : 0), 0);
}

/** Surfaces that differ by less are equal but for rounding. */
const ROUNDING = 1e-12;

/**
 * The `stated` split if it makes `count` domains, or else that of least surface. Among equals it takes the fewest
 * directions, which need the fewest messages, and then the last ones, whose faces are contiguous in memory.
 */
export function chooseDomains(slices: Extents, count: number, stated?: Extents): Extents | undefined {
  const fitting =
    count === 1 ? [WHOLE] : allDivisions(slices).filter((domains) => volumeOf(domains) === count);
  const least = Math.min(...fitting.map((domains) => surface(slices, domains)));
  const directions = (domains: Extents) => domains.filter((parts) => parts > 1).length;
  const [best] = fitting
    .filter((domains) => surface(slices, domains) < least + ROUNDING)
    .sort((a, b) => directions(a) - directions(b));
  return fitting.find((domains) => domains.join() === stated?.join()) ?? best;
}
