/** How many iterations the host queues before it looks at a solve again. No result depends on that. */
import type { Device } from '../compute/device.js';

export const LARGEST_BATCH = 64;

export interface Outlook {
  done: number;
  /** The iterations that seem to be left, at the mean rate so far. */
  byThisSolve: number | undefined;
  /** The same at the rate of the last solve, which in a chain is much alike. */
  byLastSolve: number | undefined;
}

export type Pace = (outlook: Outlook) => number;

/** A prediction from a few iterations is wild, so a batch at most doubles their number. */
function cautious(first: number, most: number): Pace {
  return ({ done, byThisSolve = Infinity }) => Math.min(0.5 * byThisSolve, Math.max(first, done), most);
}

/** A look idles a GPU for about as long as a light iteration takes, so it pays to go most of the way at once. */
const bold: Pace = (outlook) =>
  outlook.byLastSolve === undefined ? cautious(4, 32)(outlook) : Math.max(2, 0.85 * outlook.byLastSolve);

/** Where iterations are dear, one too many costs far more than another look. On `cpu` a look costs nothing. */
export function paceFor(device: Device, areDear: boolean): Pace {
  if (device.info.backend === 'cpu') return () => 1;
  return areDear || device.ranks.size > 1 ? cautious(1, 8) : bold;
}
