/**
 * The energy density and the topological charge, from the traceless clover field strength:
 *
 *   E = −Σ_{μ<ν} tr F_μν²,   Q = −(1/4π²) Σ_x tr(F_yz F_xt + F_zx F_yt + F_xy F_zt).
 */
import { integer, reads } from '../../compute/kernel.js';
import { forRange, type Index, Real, variable, when } from '../../compute/language/index.js';
import { reduction } from '../../compute/reduce.js';
import { AlgebraElement } from '../algebra.js';
import { volumeOf } from '../extents.js';
import { geometryParameter, TIME } from '../geometry.js';
import { FIELD_STRENGTH_FLOPS, fieldStrength } from './field-strength.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';

export interface FieldDensities {
  /** The mean of E over sites, from the three planes with time in them. */
  temporalEnergy: number;
  spatialEnergy: number;
  charge: number;
}

const densitySums = reduction({
  name: 'energyAndCharge',
  terms: 3,
  parameters: { geometry: geometryParameter, U: reads(linkField), margin: integer() },
  cost: () => ({ flops: 6 * FIELD_STRENGTH_FLOPS + 9 * 16, bytes: 4 * LINK_BYTES }),
  body(item, { geometry, U, margin }) {
    const x = geometry.siteOfItem(item);
    /** The traceless part of F/i. */
    const strength = (mu: Index, nu: Index) => AlgebraElement.forceFrom(fieldStrength(U, x, mu, nu)).scale(2);
    const zero = Real.of('double', 0);
    const sums = variable({ EE: zero, BB: zero, EB: zero });
    when(x.isInside(margin), () => {
      forRange({ below: 3 }, (i) => {
        const E = strength(i, TIME);
        const B = strength(i.add(1).rem(3), i.add(2).rem(3));
        sums.update(({ EE, BB, EB }) => ({
          EE: EE.add(E.norm2()),
          BB: BB.add(B.norm2()),
          EB: EB.add(E.traceWith(B)),
        }));
      });
    });
    const { EE, BB, EB } = sums.get();
    return [EE, BB, EB];
  },
});

/** Leaves out `margin` slices at each end of time. With boundaries that is at least 1, as their clovers are cut. */
export async function fieldDensities(
  { device, geometry, links: U }: GaugeField,
  margin = 0,
): Promise<FieldDensities> {
  const [EE = NaN, BB = NaN, EB = NaN] = await densitySums.total(device, geometry.volume, {
    geometry,
    U,
    margin,
  });
  const [nx, ny, nz, nt] = geometry.global;
  const sites = volumeOf([nx, ny, nz, nt - 2 * margin]);
  return { temporalEnergy: EE / sites, spatialEnergy: BB / sites, charge: EB / (4 * Math.PI ** 2) };
}
