/**
 * The number w_μ(x) that multiplies each link in the staggered operator:
 *
 *   w_μ(x) = ½ η_μ(x) · exp(i a_μ(x)) · (−1 on the last time links of an antiperiodic quark),
 *
 * with η_x = 1, η_y = (−1)^x, η_z = (−1)^(x+y) and η_t = (−1)^(x+y+z). The angles are those of an imaginary chemical
 * potential and of a magnetic field along z, with b = 2π · 3 · charge · flux/(N_x N_y):
 *
 *   a_t = θ/N_t,   a_y = b x,   a_x = −b N_x y where x = N_x − 1, and 0 elsewhere.
 *
 * So every xy plaquette carries the angle b, and the one at the corner another −b N_x N_y, which is a multiple of 2π
 * for a whole number of quanta. Leaving η aside, w has only N_x + N_y + 3 values, which kernels look up in a table.
 */
import type { Device } from '../../compute/device.js';
import type { RealArray } from '../../compute/kernel.js';
import {
  type ArrayView,
  type Bool,
  choose,
  Complex,
  type Int,
  type Real,
  select,
  uint,
} from '../../compute/language/index.js';
import type { Precision } from '../../compute/program.js';
import { type Geometry, type Site, TIME } from '../geometry.js';
import type { StaggeredQuark } from '../theory.js';

/** The quanta of flux that a quark of charge 1 sees for each unit of `magneticFlux`. */
const QUANTA_PER_FLUX = 3;

/** What the angles depend on, and linearly. */
export interface Background {
  imaginaryMu: number;
  magneticFlux: number;
}

export type PhaseTable = Record<Precision, RealArray>;

/** Places in the table. The links along y follow these, by x, and then the last links along x, by y. */
const [PLAIN, IN_TIME, ROUND_TIME, ALONG_Y] = [0, 1, 2, 3];

/** a_y by x, and a_x on the last links along x, by y. */
export function magneticAngles({ global: [nx, ny] }: Geometry, charge: number, magneticFlux: number) {
  const b = (2 * Math.PI * QUANTA_PER_FLUX * charge * magneticFlux) / (nx * ny);
  return {
    alongY: Array.from({ length: nx }, (_, x) => b * x),
    roundX: Array.from({ length: ny }, (_, y) => -b * nx * y),
  };
}

function anglesOf(geometry: Geometry, charge: number, { imaginaryMu, magneticFlux }: Background): number[] {
  const inTime = imaginaryMu / geometry.global[TIME];
  const { alongY, roundX } = magneticAngles(geometry, charge, magneticFlux);
  return [0, inTime, inTime, ...alongY, ...roundX];
}

function placeOf(geometry: Geometry, site: Site, mu: Int): Int {
  const [nx] = geometry.global;
  const [x, y] = [site.coordinate(0), site.coordinate(1)];
  return choose(mu, [
    select(x.eq(nx - 1), y.add(ALONG_Y + nx), uint(PLAIN)),
    x.add(ALONG_Y),
    uint(PLAIN),
    select(site.wrapsInTime(TIME), uint(ROUND_TIME), uint(IN_TIME)),
  ]);
}

/** The table of w, or with `along`, of its derivative by that parameter. */
export function phaseTable(
  { device, geometry }: { device: Device; geometry: Geometry },
  { charge, imaginaryMu, timeBoundary }: StaggeredQuark,
  magneticFlux: number,
  along?: keyof Background,
): PhaseTable {
  const slopes = along && anglesOf(geometry, charge, { imaginaryMu: 0, magneticFlux: 0, [along]: 1 });
  const values = anglesOf(geometry, charge, { imaginaryMu, magneticFlux }).flatMap((angle, place) => {
    const size = place === ROUND_TIME && timeBoundary === 'antiperiodic' ? -0.5 : 0.5;
    const [re, im] = [size * Math.cos(angle), size * Math.sin(angle)];
    const slope = slopes?.[place];
    return slope === undefined ? [re, im] : [-slope * im, slope * re];
  });
  return {
    single: device.array('f32', values.length).write(values),
    double: device.array('f64', values.length).write(values),
  };
}

/** One of the eight links at a site. */
export interface Bond {
  mu: Int;
  /** Whether the link leaves the site. */
  forward: Bool;
  neighbour: Site;
  link: Int;
  /** The link's w. */
  phase: Complex;
}

/** `direction` is 2μ for the link ahead, and 2μ + 1 for the one behind. */
export function bondAt(geometry: Geometry, table: ArrayView<Real>, x: Site, direction: Int): Bond {
  const mu = direction.shr(1);
  const forward = direction.and(1).eq(0);
  const neighbour = x.step(mu, forward);
  const place = select(forward, placeOf(geometry, x, mu), placeOf(geometry, neighbour, mu));
  const w = Complex.interleaved(table.load(place), 0);

  // η_μ does not depend on the coordinate along μ, so it is the same at both ends.
  const [cx, cy, cz] = [x.coordinate(0), x.coordinate(1), x.coordinate(2)];
  const earlier = choose(mu, [uint(0), cx, cx.add(cy), cx.add(cy).add(cz)]);
  return {
    mu,
    forward,
    neighbour,
    link: select(forward, x.link(mu), neighbour.link(mu)),
    phase: select(earlier.and(1).eq(0), w, w.neg()),
  };
}
