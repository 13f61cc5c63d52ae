/** How many vectors a solver allocates, for estimates of memory. They are in its own precision; x and b come on top. */

/** Without a preconditioner, and with one. */
const SHORT_RECURRENCES = {
  cg: [3, 4],
  bicgstab: [5, 7],
  bicg: [6, 6],
  bicgstab2: [10, 10],
  qmr: [8, 8],
  tfqmr: [8, 8],
} as const;

export type MethodName = keyof typeof SHORT_RECURRENCES | 'gmres';

/** Only GMRES looks at `restart`. */
export function vectorsHeldBy(
  method: MethodName,
  options: { preconditioned: boolean; restart: number },
): number {
  const { preconditioned, restart } = options;
  if (method === 'gmres') return preconditioned ? 2 * restart + 3 : restart + 2;
  return SHORT_RECURRENCES[method][preconditioned ? 1 : 0];
}

/** One is in double, and two are in the precision of the inner method. */
export const DEFECT_CORRECTION_VECTORS = 3;
