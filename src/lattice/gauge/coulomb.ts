/**
 * Coulomb gauge on one time slice: the rotations g(x) that maximise  Σ_x Σ_k Re tr g(x) U_k(x) g†(x + k̂).
 *
 * One g(x) enters as Re tr W, with W = g(x) Σ_k [U_k(x) g†(x + k̂) + U_k†(x − k̂) g†(x − k̂)]. The sites of each parity
 * in turn are overrelaxed, until no W has a traceless anti-Hermitian part. It is the whole step that is overrelaxed:
 * three reflections in the SU(2) subgroups would leave one diagonal generator where it was.
 * The search starts from g = 1, so the Gribov copy that it finds depends on the gauge of the links.
 * Where time is split, the ranks that lack the slice relax one of their own in step, and their part counts for nothing.
 */
import { integer, kernel, reads, real, type RealArray, type Views, writes } from '../../compute/kernel.js';
import { forRange, type Int, variable } from '../../compute/language/index.js';
import { reduction } from '../../compute/reduce.js';
import { AlgebraElement } from '../algebra.js';
import { sitesPerSlice } from '../formats/configuration.js';
import { EVEN, Geometry, geometryParameter, ODD, type Site, TIME } from '../geometry.js';
import { Rim } from '../rim.js';
import { ColourMatrix, type ColourVector, MATRIX_PRODUCT_FLOPS } from '../su3.js';
import { type GaugeField, LINK_BYTES, linkField } from './field.js';
import { Su2 } from './su2.js';

const OVERRELAXATION = 1.9;
/** Through the subgroups. One round goes an eighth past the maximum, which overrelaxation would make unstable. */
const ROUNDS = 2;
/** For the site mean of the squared divergence. */
const TOLERANCE = 1e-20;
const SWEEPS_BETWEEN_LOOKS = 20;
const MOST_SWEEPS = 100_000;

const SUBGROUPS = [
  [0, 1],
  [1, 2],
  [0, 2],
] as const;
type Subgroup = (typeof SUBGROUPS)[number];

/** One time slice of the domain, with its rim in space. */
function sliceOf({ global: [x, y, z], division }: Geometry): Geometry {
  const [dx, dy, dz] = division.domains;
  return new Geometry([x, y, z, 1], 'open', { ...division, domains: [dx, dy, dz, 1] });
}

/** Where the rotation of a site on the slice is stored. */
export function rotationIndex(geometry: Geometry, x: Site): Int {
  return x.projectedOn(sliceOf(geometry)).slot(1, 0);
}

const parameters = {
  geometry: geometryParameter,
  U: reads(linkField),
  g: writes(linkField),
  t: integer(),
};

function localSum(x: Site, { geometry, U, g }: Views<typeof parameters>): ColourMatrix {
  const inverseAt = (y: Site) => g.at(rotationIndex(geometry, y)).adjoint();
  const sum = variable(ColourMatrix.scalar('double', 0));
  forRange({ below: 3 }, (k) => {
    const ahead = U.at(x.link(k)).mul(inverseAt(x.plus(k)));
    const behind = U.at(x.minus(k).link(k))
      .adjoint()
      .mul(inverseAt(x.minus(k)));
    sum.update((partial) => partial.add(ahead).add(behind));
  });
  return g.at(rotationIndex(geometry, x)).mul(sum.get());
}

function rotated(matrix: ColourMatrix, [i, j]: Subgroup, step: Su2): ColourMatrix {
  const rows: [ColourVector, ColourVector, ColourVector] = [...matrix.rows];
  [rows[i], rows[j]] = step.mix(rows[i], rows[j]);
  return new ColourMatrix(rows);
}

/** r g, where r maximises Re tr rW in each subgroup in turn. */
function raised(g: ColourMatrix, W: ColourMatrix): ColourMatrix {
  const state = variable({ rotation: g, sum: W });
  forRange({ below: ROUNDS }, () => {
    for (const colours of SUBGROUPS) {
      state.update(({ rotation, sum }) => {
        const { V } = Su2.alignedWith((row, column) => sum.at(colours[row], colours[column]));
        return { rotation: rotated(rotation, colours, V), sum: rotated(sum, colours, V) };
      });
    }
  });
  return state.get().rotation;
}

const reset = kernel({
  name: 'resetRotations',
  parameters: { g: writes(linkField) },
  cost: () => ({ flops: 0, bytes: LINK_BYTES }),
  body: (item, { g }) => g.set(item, ColourMatrix.scalar('double', 1)),
});

const relax = kernel({
  name: 'relaxToCoulomb',
  parameters: { ...parameters, parity: integer() },
  cost: () => ({ flops: 12 * MATRIX_PRODUCT_FLOPS, bytes: 9 * LINK_BYTES }),
  body(item, views) {
    const { geometry, g, t, parity } = views;
    const x = geometry.site(parity, t.mul(geometry.sliceVolume / 2).add(item));
    const present = g.at(rotationIndex(geometry, x));
    const best = raised(present, localSum(x, views));
    const [first, second] = present.add(best.sub(present).scale(OVERRELAXATION)).rows;
    g.set(rotationIndex(geometry, x), ColourMatrix.orthonormalizing(first, second));
  },
});

const squaredDivergence = reduction({
  name: 'coulombDivergence',
  terms: 1,
  parameters: { ...parameters, weight: real() },
  cost: () => ({ flops: 7 * MATRIX_PRODUCT_FLOPS, bytes: 4 * LINK_BYTES }),
  body(item, views) {
    const { geometry, t, weight } = views;
    const x = geometry.siteInOrder(t.mul(geometry.sliceVolume).add(item));
    return [AlgebraElement.forceFrom(localSum(x, views)).norm2().mul(weight)];
  },
});

export class CoulombGauge {
  /** Of the slice that was last fixed. */
  readonly rotations: RealArray;
  private readonly rim: Rim<ColourMatrix>;

  constructor(private readonly gauge: GaugeField) {
    const slice = sliceOf(gauge.geometry);
    this.rotations = linkField.allocate(gauge.device, 'double', slice.storedVolume);
    this.rim = new Rim(gauge.device, slice, linkField, 1);
  }

  /** `t` counts on the whole lattice. */
  async fix(t: number): Promise<void> {
    const { device, geometry, links: U } = this.gauge;
    const { sliceVolume, local, origin } = geometry;
    const slice = { geometry, U, g: this.rotations, t: t % local[TIME] };
    const weight = Number(origin[TIME] + slice.t === t);
    device.launch(reset, sliceOf(geometry).storedVolume, slice);

    await device.scope(async () => {
      const sweeps = device.record(() => {
        for (let sweep = 0; sweep < SWEEPS_BETWEEN_LOOKS; sweep++) {
          for (const parity of [EVEN, ODD]) {
            device.launch(relax, sliceVolume / 2, { ...slice, parity });
            this.rim.fill(this.rotations);
          }
        }
      });
      for (let done = 0; done < MOST_SWEEPS; done += SWEEPS_BETWEEN_LOOKS) {
        const [divergence = NaN] = await squaredDivergence.total(device, sliceVolume, { ...slice, weight });
        if (divergence < TOLERANCE * sitesPerSlice(geometry.global)) return;
        sweeps.replay();
      }
      throw new Error(
        `the slice t = ${t} did not reach Coulomb gauge in ${MOST_SWEEPS} sweeps; a smeared source needs no gauge`,
      );
    });
  }
}
