/**
 * A = 1 − κ c_sw Σ_{μ<ν} γ_μ γ_ν F_μν + 2iκμγ5, with c̃_t on the edges, held as even-odd preconditioning needs it:
 * its Hermitian part T on the even sites, and A⁻¹ = G + iN on the odd ones. Only a twisted mass gives an N.
 */
import type { DeviceArray } from '../../../compute/device-array.js';
import { HalfCopy } from '../../../compute/half-copy.js';
import type { RealArray } from '../../../compute/kernel.js';
import type { Precision, Storage } from '../../../compute/program.js';
import { EVEN, ODD } from '../../geometry.js';
import type { Momenta } from '../../hmc/momenta.js';
import type { QuarkLinks } from '../../quarks/links.js';
import type { EvenOddField } from '../../quarks/sea.js';
import { Rim } from '../../rim.js';
import type { WilsonQuark } from '../../theory.js';
import { paddedSites } from '../columns.js';
import { edgeDiagonal, type SiteMatrix, type SiteTerm } from '../site-matrix.js';
import { blockField, PLANE_COUNT, planeField } from './blocks.js';
import { insertionKick, insertOddBlocks, insertOuterProducts } from './force.js';
import {
  type Flaw,
  FLAWS,
  LARGEST_INVERSE,
  storeEvenBlocks,
  storeFieldStrength,
  storeOddInverses,
} from './kernels.js';

type Blocks = Record<Precision, RealArray> & { half: HalfCopy };

function arrayOf(blocks: Blocks, storage: Storage): RealArray {
  return storage === 'half' ? blocks.half.array : blocks[storage];
}

const NO_SITE = 2 ** 32 - 1;

const EXPLANATIONS: Record<Flaw, { fault: string; detail: string }> = {
  singular: {
    fault: 'is nearly singular',
    detail: `the norm of its inverse is above ${LARGEST_INVERSE.toExponential()}`,
  },
  negative: { fault: 'has a negative determinant', detail: 'an odd number of flavours cannot sample that' },
};

export class Clover implements SiteTerm {
  private readonly T: Blocks;
  private readonly G: Blocks;
  private readonly N: Blocks | undefined;
  /** Scratch: the field strength during an update, and Λ during a kick. */
  private readonly planes: RealArray;
  private readonly rim: Rim;
  private readonly firstSites: DeviceArray<'u32'>;
  private readonly twist: number;
  private found = { logDeterminant: NaN, singular: 0, negative: 0 };

  constructor(
    private readonly links: QuarkLinks,
    private readonly quark: WilsonQuark,
  ) {
    const { device, geometry } = links.gauge;
    function blocks(): Blocks {
      const allocate = (precision: Precision) =>
        blockField.allocate(device, precision, 2 * geometry.halfVolume);
      const single = allocate('single');
      return { half: new HalfCopy(blockField, single), single, double: allocate('double') };
    }
    this.twist = 2 * quark.kappa * quark.twistedMass;
    this.T = blocks();
    this.G = blocks();
    this.N = this.twist === 0 ? undefined : blocks();
    this.planes = planeField.allocate(device, 'double', PLANE_COUNT * geometry.storedVolume);
    this.rim = new Rim(device, geometry, planeField, PLANE_COUNT);
    this.firstSites = device.array('u32', FLAWS.length);
  }

  /** Σ ln|det A| over the odd sites. */
  get logDeterminant(): number {
    return this.found.logDeterminant;
  }

  prepareHalf(): void {
    for (const blocks of [this.T, this.G, this.N]) blocks?.half.prepare();
  }

  async update(): Promise<void> {
    const { T, G, N, planes: f, firstSites, twist, quark } = this;
    const { device, geometry } = this.links.gauge;
    const ingredients = {
      geometry,
      f,
      coefficient: -quark.kappa * quark.csw,
      edgeDiagonal: edgeDiagonal(geometry, quark),
    };

    const [logDeterminant = NaN, singular = 0, negative = 0] = await device.phase('clover', () => {
      const items = PLANE_COUNT * paddedSites(geometry, device.target);
      for (const parity of [EVEN, ODD]) {
        device.launch(storeFieldStrength, items, { geometry, links: this.links.in('double'), parity, f });
      }
      device.launch(storeEvenBlocks, geometry.halfVolume, { ...ingredients, T });
      firstSites.write(FLAWS.map(() => NO_SITE));
      const twisted = N && { twist, N };
      return storeOddInverses.total(device, geometry.halfVolume, { ...ingredients, G, twisted, firstSites });
    });
    for (const blocks of [T, G, N]) blocks?.half.update();
    this.found = { logDeterminant, singular, negative };
    await this.refuse('singular');
  }

  /** Throws if the last update found the flaw at any site. */
  async refuse(flaw: Flaw): Promise<void> {
    const count = this.found[flaw];
    if (count === 0) return;
    const { device, geometry } = this.links.gauge;
    const [index = 0] = device.ranks.min(await this.firstSites.read(FLAWS.indexOf(flaw), 1));
    const [nx, ny, nz, nt] = geometry.global;
    const strides = [1, nx, nx * ny, nx * ny * nz];
    const site = [nx, ny, nz, nt].map((extent, mu) => Math.floor(index / (strides[mu] as number)) % extent);
    const others = count > 1 ? ` and ${count - 1} more` : '';
    const { fault, detail } = EXPLANATIONS[flaw];
    const { kappa, csw } = this.quark;
    throw new Error(
      `the clover term ${fault} at the site (${site.join(', ')})${others}: ${detail}. ` +
        `The gauge field is too rough for kappa = ${kappa} with csw = ${csw}; ` +
        'lower one of them, or start from a smoother field',
    );
  }

  even(storage: Storage, sign: number, shift: number): SiteMatrix {
    const scalar = { re: shift, im: sign * this.twist };
    return {
      scalar: { bulk: scalar, edge: scalar },
      blocks: { hermitian: arrayOf(this.T, storage), skew: undefined },
    };
  }

  oddInverse(storage: Storage, sign: number): SiteMatrix {
    const skew = this.N && { field: arrayOf(this.N, storage), sign };
    return { scalar: undefined, blocks: { hermitian: arrayOf(this.G, storage), skew } };
  }

  /** Gathers δS = −2 · factor · Re X†(δA)Y for the next `kick`, in place of what was gathered unless it `adds`. */
  gather(
    X: EvenOddField,
    Y: EvenOddField,
    options: { columns: number; factor: number; adds: boolean },
  ): void {
    const { device, geometry } = this.links.gauge;
    const { columns, factor, adds } = options;
    const common = { geometry, Lambda: this.planes, weight: -factor, adds: Number(adds), columns };
    device.launch(insertOuterProducts, geometry.halfVolume, {
      ...common,
      parity: EVEN,
      X: X.even,
      Y: Y.even,
    });
    device.launch(insertOuterProducts, geometry.halfVolume, { ...common, parity: ODD, X: X.odd, Y: Y.odd });
  }

  /** Gathers δS = factor · δ Σ ln|det A|, which is factor · Σ tr(G δT), for the next `kick`. */
  gatherDeterminant(factor: number, precision: Precision): void {
    const { device, geometry } = this.links.gauge;
    const G = this.G[precision];
    device.launch(insertOddBlocks, geometry.halfVolume, { geometry, Lambda: this.planes, weight: factor, G });
  }

  /** By what has been gathered since the last update. */
  kick(momenta: Momenta): void {
    const { device, geometry } = this.links.gauge;
    this.rim.fill(this.planes);
    device.launch(insertionKick, geometry.links, {
      geometry,
      links: this.links.in(momenta.precision),
      Lambda: this.planes,
      P: momenta.array,
      factor: (-this.quark.kappa * this.quark.csw) / 4,
    });
  }
}
