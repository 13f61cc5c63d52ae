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

/** Those of `defectCorrection`, one more in double, and one more in the precision of the inner method. */
export const NULL_SPACE_VECTORS = DEFECT_CORRECTION_VECTORS + 2;

/** In double: what `deflated` keeps, and the most that it holds while it looks for its modes. */
export function deflationVectors(count: number): { kept: number; peak: number } {
  return { kept: count + 3, peak: 2 * count + 2 + SHORT_RECURRENCES.bicgstab2[0] };
}
