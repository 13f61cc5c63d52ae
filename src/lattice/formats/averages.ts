/** The plaquette and link trace of a field that passes by one time slice at a time. */
import { pacer } from '../../io/pace.js';
import { type Extents, volumeOf } from '../extents.js';
import { type Averages, NUMBERS_PER_LINK, NUMBERS_PER_SITE } from './configuration.js';
import { multiply, overlap, realTrace } from './links.js';

const TIME = 3;
const SITES_PER_PAUSE = 1024;

/** Keeps copies of the first slice and the latest, so the caller may reuse what it passes in. */
export class RunningAverages {
  private first: Float64Array | undefined;
  private latest = new Float64Array();
  private plaquettes = 0;
  private traces = 0;

  constructor(private readonly lattice: Extents) {}

  async add(slice: Float64Array): Promise<void> {
    if (this.first) {
      this.plaquettes += await plaquetteSum(this.lattice, this.latest, slice);
      this.latest.set(slice);
    } else {
      this.first = slice.slice();
      this.latest = slice.slice();
    }
    for (let link = 0; link < slice.length; link += NUMBERS_PER_LINK) this.traces += realTrace(slice, link);
  }

  /** Once every slice has been added. */
  async result(): Promise<Averages> {
    const volume = volumeOf(this.lattice);
    const closing = await plaquetteSum(this.lattice, this.latest, this.first ?? this.latest);
    return { plaquette: (this.plaquettes + closing) / (18 * volume), linkTrace: this.traces / (12 * volume) };
  }
}

/** Σ Re tr [U_μ(x) U_ν(x+μ)] [U_ν(x) U_μ(x+ν)]† over μ < ν and the sites of `slice`. */
async function plaquetteSum([nx, ny, nz]: Extents, slice: Float64Array, next: Float64Array): Promise<number> {
  const pace = pacer();
  const muFirst = new Float64Array(NUMBERS_PER_LINK);
  const nuFirst = new Float64Array(NUMBERS_PER_LINK);
  const ahead = new Int32Array(4);
  const link = (site: number, direction: number) => site * NUMBERS_PER_SITE + direction * NUMBERS_PER_LINK;
  const step = (coordinate: number, extent: number) => (coordinate + 1 < extent ? 1 : 1 - extent);

  let sum = 0;
  for (let site = 0; site < nx * ny * nz; site++) {
    if (site % SITES_PER_PAUSE === 0) await pace();
    ahead[0] = site + step(site % nx, nx);
    ahead[1] = site + step(Math.floor(site / nx) % ny, ny) * nx;
    ahead[2] = site + step(Math.floor(site / (nx * ny)), nz) * nx * ny;
    ahead[TIME] = site;
    let siteSum = 0;
    for (let nu = 1; nu <= TIME; nu++) {
      for (let mu = 0; mu < nu; mu++) {
        multiply(muFirst, slice, link(site, mu), slice, link(ahead[mu] as number, nu));
        multiply(nuFirst, slice, link(site, nu), nu === TIME ? next : slice, link(ahead[nu] as number, mu));
        siteSum += overlap(muFirst, nuFirst);
      }
    }
    sum += siteSum;
  }
  return sum;
}
