import { closest, distance } from 'fastest-levenshtein';

/** The known name nearest to `given`, whatever the case, unless over half its letters would have to change. */
export function suggestion(given: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const typed = given.slice(0, 100).toLowerCase();
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = closest(typed, lowered);
  const isNear = 2 * distance(typed, nearest) <= Math.max(typed.length, nearest.length);
  return isNear ? known[lowered.indexOf(nearest)] : undefined;
}
