/**
 * The Wilson operator M = A − κH in even-odd form. A stays on a site: it holds the 1, the clover term, the twisted
 * mass and the boundary weight. On the even sites, the Schur complement
 *
 *   M̂ = A_ee − κ² H A_oo⁻¹ H   has   det M = det A_oo · det M̂.
 *
 * Its vectors are blocks of `columns` quark fields. Sites on a boundary are cut off from all others.
 */
import type { Stream } from '../../compute/random.js';
import {
  type AdjointableOperator,
  type Operator,
  type Scratch,
  scratchIn,
  type Space,
  type Vector,
} from '../../linalg/operator.js';
import { EVEN, ODD, type Parity } from '../geometry.js';
import type { Momenta } from '../hmc/momenta.js';
import { inWholeLanes } from '../quarks/faces.js';
import { halosOf } from '../quarks/halo.js';
import type { QuarkLinks } from '../quarks/links.js';
import type { EvenOddField } from '../quarks/sea.js';
import type { WilsonQuark } from '../theory.js';
import { Clover } from './clover/clover.js';
import { paddedSites, quarkSpace } from './columns.js';
import { projectedHalo, type SpinorHalos } from './halo.js';
import { kickByHopping } from './hop-force.js';
import { hop, hoppingOf } from './hop.js';
import { applySiteMatrix, IDENTITY, scalarTerm, type SiteMatrix, type SiteTerm } from './site-matrix.js';
import { setNoise } from './noise.js';

export { quarkSpace };

/** outer · (factor · H source + added.matrix · added.field) */
interface Hop {
  outer?: SiteMatrix;
  factor: number;
  source: Vector;
  added?: { matrix: SiteMatrix; field: Vector } | undefined;
}

/** What operators that are derived from each other may have in common. */
interface Parts {
  A: SiteTerm;
  shift: number;
  /** Blocks on the odd sites. */
  scratch: readonly [Scratch, Scratch];
  /** A force needs two at once. */
  halos: readonly [SpinorHalos, SpinorHalos];
}

function workspaceFor({ gauge }: QuarkLinks, columns: number): Pick<Parts, 'scratch' | 'halos'> {
  const space = quarkSpace(gauge.device, gauge.geometry, columns);
  const halos = () => halosOf(gauge, projectedHalo, columns);
  return { scratch: [scratchIn(space), scratchIn(space)], halos: [halos(), halos()] };
}

/** M or M†, which has the opposite sign of γ_μ and of μ. */
export class WilsonBlocks implements Operator {
  readonly space: Space;

  constructor(
    readonly links: QuarkLinks,
    readonly quark: WilsonQuark,
    readonly columns: number,
    readonly parts: Parts,
    /** 1 for M, and −1 for M†. */
    readonly sign: number,
  ) {
    this.space = quarkSpace(links.gauge.device, links.gauge.geometry, columns);
  }

  get halos(): Parts['halos'] {
    return this.parts.halos;
  }

  private get items(): number {
    return this.columns * paddedSites(this.links.gauge.geometry, this.space.device.target);
  }

  readonly prepareHalf = (): void => {
    this.links.prepareHalf();
    this.parts.A.prepareHalf?.();
    this.parts.scratch[0]({ storage: 'half' });
  };

  /** On the sites of `parity`. */
  hop(result: Vector, parity: Parity, { outer, factor, source, added }: Hop): void {
    if ([result, source, added?.field].some((field) => field && field.length < this.space.length))
      throw new RangeError(`an operator on ${this.columns} columns was given a shorter block`);
    const { links, columns, space } = this;
    const gammaSign = -this.sign;
    const { geometry, links: V, timeSign, phases } = hoppingOf(links, this.quark, result.storage);
    this.halos[0][source.precision].hideBehind(links.siteOrder, parity, { source, gammaSign }, (region) => {
      const items = region ? columns * inWholeLanes(region.count, space.device.target) : this.items;
      // Spreading objects here would take the host longer than a small lattice's hop takes a GPU.
      const args = {
        geometry,
        links: V,
        timeSign,
        phases,
        columns,
        region,
        result,
        parity,
        outer,
        factor,
        source,
        added,
        gammaSign,
      };
      space.device.launch(hop, items, args);
    });
  }

  /** result = (M̂ + shift) source */
  apply(result: Vector, source: Vector): void {
    const { A, shift, scratch } = this.parts;
    const odd = scratch[0](source);
    this.completeOdd(odd, source);
    const added = { matrix: A.even(result.storage, this.sign, shift), field: source };
    this.hop(result, EVEN, { factor: -this.quark.kappa, source: odd, added });
  }

  /** x_o = A⁻¹(b_o + κH x_e): the odd part of the solution of Mx = b, given its even part. */
  completeOdd(xOdd: Vector, xEven: Vector, bOdd?: Vector): void {
    this.hop(xOdd, ODD, {
      outer: this.parts.A.oddInverse(xOdd.storage, this.sign),
      factor: this.quark.kappa,
      source: xEven,
      added: bOdd && { matrix: IDENTITY, field: bOdd },
    });
  }

  /** b̂ = b_e + κH A⁻¹ b_o: the source for which M̂ x_e = b̂. */
  reduceSource(result: Vector, b: EvenOddField): void {
    const { device, geometry } = this.links.gauge;
    const odd = this.parts.scratch[0](result);
    device.launch(applySiteMatrix, this.items, {
      geometry,
      columns: this.columns,
      parity: ODD,
      result: odd,
      matrix: this.parts.A.oddInverse(result.storage, this.sign),
      source: b.odd,
    });
    const added = { matrix: IDENTITY, field: b.even };
    this.hop(result, EVEN, { factor: this.quark.kappa, source: odd, added });
  }
}

/** δS = −2 · factor · Re X†(δM̂)Y, summed over the columns. The factor includes the duration of the kick. */
export interface Variation {
  X: Vector;
  Y: Vector;
  factor: number;
}

export class WilsonOperator extends WilsonBlocks implements AdjointableOperator {
  readonly adjoint: WilsonBlocks;
  readonly clover: Clover | undefined;

  /** `parts` is for `withColumns` and `shifted`. */
  constructor(
    links: QuarkLinks,
    quark: WilsonQuark,
    columns = 1,
    parts: Parts = {
      A: quark.csw ? new Clover(links, quark) : scalarTerm(links.gauge.geometry, quark),
      shift: 0,
      ...workspaceFor(links, columns),
    },
  ) {
    super(links, quark, columns, parts, 1);
    this.adjoint = new WilsonBlocks(links, quark, columns, parts, -1);
    this.clover = parts.A instanceof Clover ? parts.A : undefined;
  }

  /** The same operator for blocks of another width. It shares the clover term, so one update serves both. */
  withColumns(columns: number): WilsonOperator {
    if (columns === this.columns) return this;
    const workspace = workspaceFor(this.links, columns);
    return new WilsonOperator(this.links, this.quark, columns, { ...this.parts, ...workspace });
  }

  /** This operator plus ρ. It allocates nothing, and one update serves both. */
  shifted(rho: number): WilsonOperator {
    const shift = this.parts.shift + rho;
    return new WilsonOperator(this.links, this.quark, this.columns, { ...this.parts, shift });
  }

  /** Must follow every change of the gauge field. It throws where a clover block is nearly singular. */
  update(): Promise<void> {
    this.links.update();
    return this.parts.A.update();
  }

  /** Draws each column of η from exp(−η†η), with its own stream. */
  setNoise(eta: Vector, streams: readonly Stream[]): void {
    if (streams.length !== this.columns)
      throw new RangeError(`${this.columns} columns of noise were given ${streams.length} streams`);
    streams.forEach((stream, column) => setNoise(eta, this.links.gauge.geometry, EVEN, stream, column));
  }

  /** By one `Variation`. */
  kick(momenta: Momenta, X: Vector, Y: Vector, factor: number): void {
    this.kickBySum(momenta, [{ X, Y, factor }]);
  }

  /**
   * With X and Y completed to the odd sites, X†(δM̂)Y = X†(δA − κ δH)Y. The clover term's force, which is the dearer,
   * is found once for the whole sum. A generator may apply the operator, and reuse its vectors, between variations.
   */
  kickBySum(momenta: Momenta, variations: Iterable<Variation>): void {
    const { clover, columns } = this;
    let hasGathered = false;
    for (const variation of variations) {
      const { factor } = variation;
      const X = { even: variation.X, odd: this.parts.scratch[0](variation.X) };
      const Y = { even: variation.Y, odd: this.parts.scratch[1](variation.Y) };
      this.adjoint.completeOdd(X.odd, X.even);
      this.completeOdd(Y.odd, Y.even);
      kickByHopping(momenta, this, X, Y, 2 * this.quark.kappa * factor);
      clover?.gather(X, Y, { columns, factor, adds: hasGathered });
      hasGathered = true;
    }
    if (hasGathered) clover?.kick(momenta);
  }
}
