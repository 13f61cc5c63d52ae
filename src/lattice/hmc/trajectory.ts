/**
 * Hybrid Monte Carlo (Duane, Kennedy, Pendleton and Roweth): draw momenta and pseudofermions, follow Hamilton's
 * equations for H = Σ tr P² + S, and accept the end point with probability min(1, exp(−ΔH)).
 */
import { hostUniform } from '../../compute/random.js';
import type { GaugeField } from '../gauge/field.js';
import { PURPOSE } from '../random-purposes.js';
import { integrate, termsOf, type TimeScale } from './integrator.js';
import type { Momenta } from './momenta.js';
import type { Draw } from './term.js';

export interface Dynamics {
  /** The field that moves, and that the momenta and the terms are bound to. */
  gauge: GaugeField;
  momenta: Momenta;
  integrator: TimeScale;
  length: number;
}

/** Follows a trajectory from the gauge field as it stands, and gives ΔH. */
export async function followTrajectory(
  { gauge, momenta, integrator, length }: Dynamics,
  draw: Draw,
): Promise<number> {
  const terms = termsOf(integrator);
  await momenta.refresh(draw);
  const kineticBefore = await momenta.kineticEnergy();
  const actionsBefore = [];
  for (const term of terms) actionsBefore.push({ term, before: await term.refresh(draw) });

  await integrate(integrator, momenta, length);
  await gauge.device.phase('link update', () => gauge.reunitarize());

  // The parts of H are large and their changes small, so each is differenced on its own.
  let deltaH = (await momenta.kineticEnergy()) - kineticBefore;
  for (const { term, before } of actionsBefore) deltaH += (await term.action()) - before;
  if (!Number.isFinite(deltaH))
    throw new Error('the molecular dynamics overflowed; take more integrator steps');
  return deltaH;
}

export function metropolisAccepts(deltaH: number, draw: Draw): boolean {
  return hostUniform({ ...draw, purpose: PURPOSE.acceptance }) <= Math.exp(-deltaH);
}
