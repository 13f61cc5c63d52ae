/**
 * The chiral condensate and the quark number of one field, for each site on which it lives:
 *
 *   condensate = (1/V) ∂ ln det M/∂m = tr M⁻¹/V,     number = (1/V) ∂ ln det M/∂(aμ) = −i (N_t/V) tr(M⁻¹ ∂M/∂θ),
 *
 * as aμ = iθ/N_t. The first equality is for staggered quarks; Wilson's M is normalised as 1 − κH.
 */
import type { Stream } from '../../compute/random.js';
import type { Goal } from '../../linalg/solver.js';
import type { GaugeField } from '../gauge/field.js';
import { type Geometry, TIME } from '../geometry.js';
import { QuarkLinks } from '../quarks/links.js';
import type { SolverChoice } from '../quarks/sea.js';
import { StaggeredOperator } from '../staggered/operator.js';
import { feltLinks } from '../staggered/valence.js';
import type { Quark } from '../theory.js';
import { WilsonOperator } from '../wilson/operator.js';
import { evenOdd, schurSolver } from '../wilson/solvers.js';
import { setNoise } from '../wilson/noise.js';
import { staggeredTraces } from './staggered-traces.js';
import { type Estimator, noiseTraces, type TracedQuark } from './traces.js';
import { wilsonCurrent } from './wilson-current.js';

export interface CondensateSettings {
  quark: Quark;
  magneticFlux: number;
  solver: SolverChoice;
  goal: Goal;
}

/** One number for each noise vector. */
export type CondensateSamples = Record<'condensate' | 'numberRe' | 'numberIm', number[]>;

/** The sites that are on no boundary. */
export function quarkVolume({ boundary, global: [nx, ny, nz, nt] }: Geometry): number {
  return nx * ny * nz * (boundary === 'periodic' ? nt : nt - 2);
}

function tracesOf(
  gauge: GaugeField,
  { quark, magneticFlux, solver, goal }: CondensateSettings,
): { update: () => Promise<void> | void; estimate: Estimator } {
  if (quark.action === 'staggered') {
    const { links, update } = feltLinks(gauge, quark.stout);
    const K = new StaggeredOperator(links, quark, magneticFlux);
    return { update, estimate: staggeredTraces(K, K.derivative('imaginaryMu'), solver, goal) };
  }
  const M = new WilsonOperator(new QuarkLinks(gauge), quark);
  const traced: TracedQuark = {
    space: M.space,
    inverse: evenOdd(schurSolver(solver))(M),
    setNoise: (eta, parity, random) => setNoise(eta, gauge.geometry, parity, random),
  };
  return { update: () => M.update(), estimate: noiseTraces(traced, wilsonCurrent(M), goal) };
}

/** Allocates, and gives the function that measures on the links as they then are. */
export function condensateByNoise(
  gauge: GaugeField,
  settings: CondensateSettings,
): (streams: readonly Stream[]) => Promise<CondensateSamples> {
  const { update, estimate } = tracesOf(gauge, settings);
  const V = quarkVolume(gauge.geometry);
  const nt = gauge.geometry.global[TIME];

  return async (streams) => {
    await update();
    const estimates = await estimate(streams);
    return {
      condensate: estimates.map(({ plain }) => plain.re / V),
      numberRe: estimates.map(({ inserted }) => (nt * inserted.im) / V),
      numberIm: estimates.map(({ inserted }) => (-nt * inserted.re) / V),
    };
  };
}
