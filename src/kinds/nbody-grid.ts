/** The mesh of a periodic run. */
import { fourierSizeFrom } from '../compute/fft.js';
import { EWALD_CLOUD } from '../nbody/gravity/ewald.js';
import { SPLINE_SUPPORT } from '../nbody/gravity/law.js';
import type { Softening } from '../nbody/gravity/solver.js';
import { CLOUD_RADIUS_IN_CELLS, SMALLEST_GRID } from '../nbody/mesh/long-range.js';
import { type EvolveSpec, LARGEST_GRID } from './nbody-evolve-spec.js';
import { type Plan, refuse } from './nbody-plan.js';

/** In softening lengths. Plummer's kernel never ends, but beyond this it is within 1% of Newton's force. */
const REACH = { spline: SPLINE_SUPPORT, plummer: 12 };

/** What the indices of one rank reach. A default does not depend on the ranks, as a run may go on with any number. */
const ONE_RANK = { particles: 2 ** 30, grid: 1536 };

/** Twice as fine as the lattice on which the commonest type began, or halves of that: any other mesh would beat against it. */
function defaultGrid({ survey, count }: Plan, finest: number): number {
  const perSide = Math.max(1, Math.round(Math.cbrt(Math.max(...survey.counts))));
  const largest = count < ONE_RANK.particles ? ONE_RANK.grid : LARGEST_GRID;
  let grid = 2 * perSide;
  while (grid < SMALLEST_GRID) grid += perSide;
  while (grid > SMALLEST_GRID && fourierSizeFrom(grid) > Math.min(finest, largest)) grid /= 2;
  return fourierSizeFrom(Math.max(SMALLEST_GRID, grid));
}

function cloudRadius(method: Plan['method'], box: number, grid: number): number {
  return box * (method === 'direct' ? EWALD_CLOUD.radius : CLOUD_RADIUS_IN_CELLS / grid);
}

export function notesOnGrid(
  { box, method }: Plan,
  grid: number | undefined,
  { kernel, length }: Softening,
): string[] {
  if (box === undefined || grid === undefined) return [];
  const radius = cloudRadius(method, box, grid);
  if (REACH[kernel] * length <= radius) return [];
  const jump = (100 * ((1 + (length / radius) ** 2) ** 1.5 - 1)).toPrecision(2);
  return [
    `Plummer softening ends at a distance of ${radius.toPrecision(3)} in this box, where the force jumps by ${jump}%: the spline has no such jump`,
  ];
}

/** Beyond a cloud's radius gravity is Newtonian, so the softening must end within that. The direct method ignores the mesh. */
export function gridOf(spec: EvolveSpec, plan: Plan, largestSoftening: number): number | undefined {
  const { box, method, softening } = plan;
  if (box === undefined) return undefined;
  const finest = (CLOUD_RADIUS_IN_CELLS * box) / (REACH[softening.kernel] * largestSoftening);
  const grid = spec.pmGrid ?? defaultGrid(plan, finest);

  const radius = cloudRadius(method, box, grid);
  if (SPLINE_SUPPORT * largestSoftening > radius) {
    const remedy = grid > SMALLEST_GRID && method === 'treepm' ? ', or the pmGrid coarser' : '';
    const most = Number((radius / SPLINE_SUPPORT).toPrecision(3));
    refuse(
      'gravity.softening.length',
      `is ${largestSoftening}, and in this box must be below ${most}${remedy}`,
    );
  }
  return grid;
}
