/**
 * The links that a boundary in time decides. Those that would leave the last slice are zero. The Schrödinger functional
 * fixes the spatial links of the slices 0 and T at the values of its classical field,
 *
 *   U_k(t) = diag exp(i [(T − t) φ + t φ′] / (T L_k)),   U_t = 1,
 *
 * where φ and φ′ are the `first` and `last` phases.
 */
import { constant, kernel, real, struct, type Views, writes } from '../../compute/kernel.js';
import { choose, Complex, type Int, Real, select, when } from '../../compute/language/index.js';
import { type Geometry, geometryParameter, type Site, TIME } from '../geometry.js';
import { ColourMatrix } from '../su3.js';
import type { GaugeAction } from '../theory.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';

const triple = struct({ 0: real(), 1: real(), 2: real() });
const parameters = { geometry: geometryParameter, first: triple, last: triple };

function argumentsOf({ geometry }: GaugeField, { phases }: GaugeAction) {
  const byColour = ([a = 0, b = 0, c = 0]: readonly number[] = []) => ({ 0: a, 1: b, 2: c });
  return { geometry, first: byColour(phases?.first), last: byColour(phases?.last) };
}

function classicalLink({ geometry, first, last }: Views<typeof parameters>, x: Site, mu: Int): ColourMatrix {
  if (geometry.boundary !== 'schrodinger') return ColourMatrix.scalar('double', 1);
  const T = geometry.global[TIME] - 1;
  const t = x.coordinate(TIME).toReal('double');
  const shares = geometry.global.map((L, direction) =>
    Real.of('double', direction === TIME ? 0 : 1 / (T * L)),
  );
  const share = choose(mu, shares);
  return ColourMatrix.of((a, b) => {
    if (a !== b) return Complex.of('double', 0);
    const angle = first[a].mul(t.neg().add(T)).add(last[a].mul(t)).mul(share);
    return new Complex(angle.cos(), angle.sin());
  });
}

const setLinks = kernel({
  name: 'classicalLinks',
  parameters: { ...parameters, U: writes(linkField), which: constant<'all' | 'fixed'>() },
  cost: ({ geometry, which }) => ({
    flops: 0,
    bytes: which === 'all' ? LINK_BYTES : LINK_BYTES / geometry.global[TIME],
  }),
  body(item, { U, which, ...field }) {
    const { x, mu } = field.geometry.linkOfItem(item);
    const zero = ColourMatrix.scalar('double', 0);
    const set = () => U.set(x.link(mu), select(x.linkExists(mu), classicalLink(field, x, mu), zero));
    if (which === 'all') set();
    else when(x.linkMoves(mu).not(), set);
  },
});

/** Zeroes the links that do not exist, and sets those that the Schrödinger functional fixes. */
export function imposeBoundaries(gauge: GaugeField, action: GaugeAction): void {
  const { device, geometry } = gauge;
  if (geometry.boundary === 'periodic') return;
  gauge.change((U) =>
    device.launch(setLinks, geometry.links, { ...argumentsOf(gauge, action), U, which: 'fixed' }),
  );
}

/** The field of least action: unit links, or the Schrödinger functional's classical field. */
export function setClassical(gauge: GaugeField, action: GaugeAction): void {
  const { device, geometry } = gauge;
  gauge.change((U) =>
    device.launch(setLinks, geometry.links, { ...argumentsOf(gauge, action), U, which: 'all' }),
  );
}

/** Visits the three spatial links of each site of the domain's first and last slice. */
export function boundaryLinkOfItem(geometry: Geometry, item: Int): { x: Site; mu: Int } {
  const { sliceVolume, volume } = geometry;
  const block = item.div(sliceVolume);
  const place = block
    .div(TIME)
    .mul(volume - sliceVolume)
    .add(item.rem(sliceVolume));
  return { x: geometry.siteInOrder(place), mu: block.rem(TIME) };
}

export function boundaryLinks({ sliceVolume }: Geometry): number {
  return 2 * TIME * sliceVolume;
}
