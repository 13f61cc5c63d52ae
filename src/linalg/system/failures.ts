/** Why a system was not solved, and what to do about it, in the words of a job. */
import type { Report } from '../solver.js';
import type { Attempt } from './plan.js';
import type { LinearSystem } from './system.js';
import type { Request } from './task.js';

/** A backward error below this is the rounding of x itself. */
const ROUNDING = 1e-15;

export interface Shortfall extends Attempt, Report {
  backwardError: number;
}

export function nameOf({ solver, preconditioner }: Attempt): string {
  return `${solver} with ${preconditioner === 'none' ? 'no preconditioner' : preconditioner}`;
}

const STOPS = {
  converged: 'converged',
  'iteration limit': 'did not converge within the iteration limit',
  inconsistent: 'found the system inconsistent',
  stagnation: 'did not converge, as it stagnated',
  breakdown: 'did not converge, as it met a breakdown',
};

export function describe(outcome: Attempt & Report): string {
  const { stop, cause, residual, iterations } = outcome;
  const why = cause ? ` (${cause})` : '';
  return `${nameOf(outcome)} ${STOPS[stop]}${why}: the residual is ${residual.toExponential(2)} after ${iterations} iterations`;
}

function remedy(shortfall: Shortfall, request: Request, { traits }: LinearSystem): string {
  const { solver, preconditioner, stop, residual, backwardError } = shortfall;
  if (backwardError < ROUNDING && residual < 1) {
    const attainable = 10 ** Math.ceil(Math.log10(2 * residual));
    return `Double precision allows no better for so ill-conditioned a matrix: set tolerance to ${attainable.toExponential(0)}`;
  }
  if (solver === 'cg' && stop === 'breakdown')
    return 'CG needs a positive definite matrix, and this one seems not to be: try gmres';
  const remedies = [];
  if (stop === 'iteration limit') remedies.push('raise maxIterations');
  if (solver === 'gmres' && stop !== 'breakdown') remedies.push('raise restart');
  if (!['auto', 'cg', 'gmres'].includes(request.solver)) remedies.push('use the solver gmres');
  if (request.preconditioner === 'auto') remedies.push('scale the rows and columns to similar sizes');
  else if (preconditioner !== 'none' && preconditioner !== 'jacobi')
    remedies.push('use another preconditioner');
  else remedies.push(`use a stronger preconditioner, such as ${traits.mayBeDefinite ? 'amg' : 'ilu1'}`);
  return `To mend it, ${remedies.join(', or ')}`;
}

export function explain(shortfall: Shortfall, request: Request, system: LinearSystem): string {
  const asked = `where ${request.tolerance.toExponential()} was asked`;
  return `${describe(shortfall)}, ${asked}. ${remedy(shortfall, request, system)}`;
}
