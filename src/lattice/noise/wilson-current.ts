/**
 * The derivative of Wilson's operator by an imaginary chemical potential θ, at θ = 0. That would put exp(iθ/N_t) on
 * every time link V, so
 *
 *   (∂M/∂θ ψ)(x) = −(κ/N_t) [ i (1 − γ_t) V(x) ψ(x + t̂) − i (1 + γ_t) V†(x − t̂) ψ(x − t̂) ].
 */
import { integer, kernel, optional, reads, real, writes } from '../../compute/kernel.js';
import { Bool, Real, uint } from '../../compute/language/index.js';
import { EVEN, ODD, type Site, TIME } from '../geometry.js';
import { opposite } from '../quarks/even-odd.js';
import { across } from '../quarks/halo.js';
import { bytesPerLink } from '../quarks/links.js';
import { halfSpinorField } from '../wilson/halo.js';
import { HOP_FLOPS, hoppingOf, hoppingParameters, linkFactor } from '../wilson/hop.js';
import type { WilsonOperator } from '../wilson/operator.js';
import { eachSpin, Spinor, SPINOR_REALS, spinorField } from '../wilson/spinor.js';
import type { Insertion } from './traces.js';

const hopInTime = kernel({
  name: 'wilsonCurrent',
  parameters: {
    ...hoppingParameters,
    result: writes(spinorField),
    parity: integer(),
    source: reads(spinorField),
    halo: optional(reads(halfSpinorField)),
    factor: real(),
  },
  cost: ({ links }) => ({ flops: HOP_FLOPS / 4, bytes: 2 * (bytesPerLink(links) + 8 * SPINOR_REALS) }),
  body(item, { result, parity, source, halo, factor, ...hopping }) {
    const { geometry } = hopping;
    const t = uint(TIME);
    const x = geometry.site(parity, item);
    const linkFrom = (tail: Site) =>
      hopping.links.at(tail.link(t)).times(linkFactor(hopping, tail, t).timesI().scale(factor));
    const hops = [
      { ahead: Bool.of(true), sign: Real.of('double', -1), transport: linkFrom(x) },
      { ahead: Bool.of(false), sign: Real.of('double', 1), transport: linkFrom(x.minus(t)).adjoint() },
    ];
    const sum = hops.reduce((spinor, { ahead, sign, transport }) => {
      const half = across({ geometry, x, mu: t, ahead }, halo, (there) => source.at(there).project(t, sign));
      const moved = eachSpin((spin) => transport.apply(half[spin]));
      return spinor.addProjected(t, sign, moved);
    }, Spinor.zero('double'));
    result.set(item, sum);
  },
});

export function wilsonCurrent({ links, quark, halos }: WilsonOperator): Insertion {
  const { device, geometry } = links.gauge;
  const common = { ...hoppingOf(links, quark, 'double'), factor: -quark.kappa / geometry.global[TIME] };
  return {
    apply(result, source) {
      for (const half of [
        { result: result.even, parity: EVEN, source: source.odd },
        { result: result.odd, parity: ODD, source: source.even },
      ] as const) {
        const halo = halos[0].double.fetch(opposite(half.parity), { source: half.source, gammaSign: -1 });
        device.launch(hopInTime, geometry.halfVolume, { ...common, ...half, halo });
      }
    },
  };
}
