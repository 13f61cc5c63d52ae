/** Whether a cell's multipole may stand for its particles, as seen from a box of targets. */
import { Bool, type Int, type Real } from '../../compute/language/index.js';
import { type Law, SPLINE_SUPPORT } from '../gravity/law.js';
import type { Reach } from './cells.js';

/** So few particles cost less than a quadrupole. */
const FEWEST_IN_MULTIPOLE = 3;

/**
 * The short-range force changes over this share of its range, however far a cell is. Multipoles of larger cells would
 * leave errors far above the net force on an early lattice.
 */
const SHORT_RANGE_SCALE = 0.5;

/** The length over which the force of a source at this distance changes. */
export function scaleAt({ cloudOrder }: Law, distance: Real): Real {
  return cloudOrder === undefined ? distance : distance.min(SHORT_RANGE_SCALE);
}

export interface Onlookers {
  /** The largest of the targets'. */
  targetSoftening: Real;
  /** Within this distance from their box, rounded positions will not do. */
  blur: Real;
}

/** Beyond this distance from the box, a source of that softening is a plain point mass to every target. */
export function closeRange({ kernel }: Law, softening: Real, { targetSoftening, blur }: Onlookers): Real {
  return kernel === 'spline' ? softening.max(targetSoftening).mul(SPLINE_SUPPORT).max(blur) : blur;
}

export interface Sighting extends Onlookers {
  /** From the box to the centre of mass. */
  distance: Real;
  reach: Reach;
  mass: Real;
  count: Int;
  /** Whether the cell came without its children and particles, so that it cannot be opened. */
  isPruned?: Bool | undefined;
}

/** A cell that has no mass, or is out of range, is neither. */
export function verdictOn(law: Law, sighting: Sighting): { isAccepted: Bool; isOpened: Bool } {
  const { distance, reach, mass, count, isPruned = Bool.of(false) } = sighting;
  const isInRange = law.cloudOrder === undefined ? Bool.of(true) : distance.lt(reach.radius.add(1));
  const matters = isInRange.and(mass.gt(0));
  const least = reach.opening.max(closeRange(law, reach.mostSoftening, sighting).add(reach.radius));
  const suffices = scaleAt(law, distance).gt(least).and(count.ge(FEWEST_IN_MULTIPOLE)).or(isPruned);
  return { isAccepted: matters.and(suffices), isOpened: matters.and(suffices.not()) };
}
