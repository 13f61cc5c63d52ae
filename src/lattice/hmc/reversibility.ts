/**
 * The accept step is exact only if a trajectory, followed back, ends where it began. Rounding and inexact solves
 * spoil that, and the chaos of the dynamics magnifies them.
 */
import { reads } from '../../compute/kernel.js';
import { reduction } from '../../compute/reduce.js';
import { volumeOf } from '../extents.js';
import { type GaugeField, LINK_BYTES, linkField } from '../gauge/field.js';
import { type Dynamics, type Energies, move } from './trajectory.js';

const linkDistances = reduction({
  name: 'linkDistances',
  terms: 1,
  parameters: { U: reads(linkField), V: reads(linkField) },
  cost: () => ({ flops: 54, bytes: 2 * LINK_BYTES }),
  body(link, { U, V }) {
    const difference = U.at(link).sub(V.at(link));
    return [difference.traceWith(difference.adjoint()).re];
  },
});

export interface Reversal {
  /** H after going there and back, less H at the start. */
  deltaH: number;
  /** The root mean square over links of the Frobenius norm of their change. */
  distance: number;
}

/** Gives the function that follows back the trajectory just made from `origin`, and then restores its end. */
export function reversibilityCheck(
  dynamics: Dynamics,
): (origin: GaugeField, start: Energies) => Promise<Reversal> {
  const { gauge, length } = dynamics;
  const { device, geometry } = gauge;
  const end = gauge.another();
  return async (origin, start) => {
    end.copyFrom(gauge);
    const deltaH = await move(dynamics, -length, start);
    const [sum = NaN] = await linkDistances.total(device, geometry.links, {
      U: gauge.links,
      V: origin.links,
    });
    gauge.copyFrom(end);
    return { deltaH, distance: Math.sqrt(sum / (4 * volumeOf(geometry.global))) };
  };
}
