/**
 * Restricted additive Schwarz (Cai and Sarkis) for the even-odd Wilson operator:
 *
 *   z = Σ_blocks R̃ᵀ M̂_block⁻¹ R r,
 *
 * where R takes a block with its overlap, R̃ takes it without, and M_block has no hops out of it. The inverse is
 * approximated by a fixed number of Gauss-Seidel sweeps over the two parities, from x_e = A⁻¹r:
 *
 *   x_o ← A⁻¹ κH x_e,   x_e ← A⁻¹(r + w κH x_o).
 *
 * With w = 1 this is Horner's rule for the series Σ Kⁿ A⁻¹r, where K = (A⁻¹κH)². Cut off sharply, that leaves the error
 * Kⁿ, which is large for every eigenvalue near the unit circle. So the weights w taper its last half linearly.
 *
 * A sweep is two hops and nothing else. It has no sum, so z does not depend on which rank holds which block.
 */
import { type Operator, type Vector, vectorIn } from '../../linalg/operator.js';
import { EVEN, ODD, TIME } from '../geometry.js';
import { type LinkArray, twoRowField } from '../quarks/links.js';
import { paddedSites, quarkSpace } from '../wilson/columns.js';
import { hop, hoppingOf } from '../wilson/hop.js';
import type { WilsonBlocks } from '../wilson/operator.js';
import { applySiteMatrix, IDENTITY } from '../wilson/site-matrix.js';
import { restrictSpinors, spreadLinks, spreadSpinors } from './contents.js';
import { Fringe } from './fringe.js';
import { BlockLayout, type BlockSettings } from './layout.js';
import { siteInverses, type SiteInverses, type SiteMatrices } from './site-inverses.js';
import type { Mosaic } from './spread.js';

const LINKS_PER_SITE = 4;

function siteMatricesOf({ parts: { A, shift }, sign }: WilsonBlocks): SiteMatrices {
  return { even: A.even('single', sign, shift), oddInverse: A.oddInverse('single', sign) };
}

/** w: the ratio of two neighbouring coefficients of the series. The first sweep is for its last term. */
function weightOf(sweep: number, sweeps: number): number {
  const tapered = Math.ceil(sweeps / 2);
  return Math.min(sweep + 1, tapered) / Math.min(sweep + 2, tapered);
}

/** It serves an operator, its adjoint and their shifts, one at a time. */
export class AdditiveSchwarz {
  private readonly layout: BlockLayout;
  private readonly sweeps: number;
  private readonly links: LinkArray;
  private readonly inverses: SiteInverses;
  private readonly fields: Record<'r' | 'even' | 'odd', Vector>;
  private readonly spreadLinks;
  private readonly spreadSpinors;

  constructor(
    like: WilsonBlocks,
    settings: BlockSettings & { sweeps: number },
    storage: Mosaic['storage'] = 'single',
  ) {
    const { device, geometry: domain } = like.links.gauge;
    this.layout = new BlockLayout(domain, settings);
    this.sweeps = settings.sweeps;
    const { mosaic } = this.layout;
    const place = { device, domain, fringe: new Fringe(domain, this.layout), storage };
    const field = () => vectorIn(quarkSpace(device, mosaic, like.columns), storage);
    this.links = { array: twoRowField.allocate(device, storage, mosaic.links), format: twoRowField };
    this.inverses = siteInverses(place, siteMatricesOf(like));
    this.fields = { r: field(), even: field(), odd: field() };
    this.spreadLinks = spreadLinks(place, LINKS_PER_SITE);
    this.spreadSpinors = spreadSpinors(place, like.columns);
  }

  /** Copies the operator, as it now is, to the blocks. */
  load(M: WilsonBlocks): void {
    for (const parity of [EVEN, ODD] as const)
      this.spreadLinks(parity, { links: M.links.in('single') }, { links: this.links.array });
    this.inverses.load(siteMatricesOf(M));
  }

  /** To be applied while `M` is the one that was loaded last. */
  preconditionerOf(M: WilsonBlocks): Operator {
    const { device, geometry: domain } = M.links.gauge;
    const { layout, fields } = this;
    const { columns } = M;
    const timeSign = M.quark.timeBoundary === 'periodic' ? 1 : -1;
    const before = domain.origin[TIME] === 0 ? timeSign : 1;
    const after = domain.origin[TIME] + domain.local[TIME] === domain.global[TIME] ? timeSign : 1;
    return {
      space: M.space,
      apply: (result, source) => {
        this.spreadSpinors(EVEN, { field: source }, { field: fields.r, before, after });
        this.solveBlocks(M);
        const items = columns * paddedSites(domain, device.target);
        device.launch(restrictSpinors, items, { domain, layout, columns, result, source: fields.even });
      },
    };
  }

  private solveBlocks(M: WilsonBlocks): void {
    const { device } = M.space;
    const { mosaic: geometry, cuts } = this.layout;
    const { r, even, odd } = this.fields;
    const { columns } = M;
    const inverse = this.inverses.of(siteMatricesOf(M));
    const items = columns * paddedSites(geometry, device.target);
    const hopping = hoppingOf(M.links, M.quark, 'single');
    const common = {
      ...hopping,
      geometry,
      links: this.links,
      timeSign: cuts[TIME].isClosed ? hopping.timeSign : 1,
      columns,
      factor: M.quark.kappa,
      gammaSign: -M.sign,
      region: undefined,
    };
    const toOdd = { result: odd, parity: ODD, outer: inverse.odd, source: even, added: undefined };
    const added = { matrix: IDENTITY, field: r };
    const toEven = { result: even, parity: EVEN, outer: inverse.even, source: odd, added };

    const start = { geometry, columns, parity: EVEN, result: even, matrix: inverse.even, source: r };
    device.launch(applySiteMatrix, items, start);
    for (let sweep = 0; sweep < this.sweeps; sweep++) {
      device.launch(hop, items, { ...common, ...toOdd });
      device.launch(hop, items, {
        ...common,
        ...toEven,
        factor: common.factor * weightOf(sweep, this.sweeps),
      });
    }
  }
}
