/**
 * Two-point functions of hadrons at zero momentum, all from one propagator for each position of the source.
 *
 * On a periodic lattice a correlator's index is the time since the source, and the nucleon is the mean of the one
 * that runs forward and the one that runs backward. With boundaries the index is the slice.
 */
import { TIME } from '../geometry.js';
import { staggeredMesons, staggeredNucleon } from '../staggered/hadrons.js';
import { wilsonMesons } from '../wilson/mesons.js';
import { wilsonNucleon } from '../wilson/nucleon.js';
import type { Contraction } from './contractions.js';
import { Densities } from './densities.js';
import { Propagator } from './propagator.js';
import { COLOURS } from './quark-field.js';
import { smearerOf, type Smearing } from './smearing.js';
import { type Position, Source, type SourceShape } from './sources.js';
import type { Effort, Valence } from './valence.js';

export const CONTRACTIONS = {
  wilson: { mesons: wilsonMesons, nucleon: wilsonNucleon },
  staggered: { mesons: staggeredMesons, nucleon: staggeredNucleon },
};

export interface HadronOptions {
  source: SourceShape;
  /** Their correlators are averaged. */
  positions: readonly Position[];
  /** Without it the sink is a point. */
  sink: Smearing | undefined;
  hasNucleon: boolean;
}

export interface Hadrons extends Effort {
  /** By channel. */
  correlators: Record<string, number[]>;
  /** Where the propagator is smaller than the solves' error, so that a correlator may be wrong in every digit. */
  unresolved: number[];
}

export class HadronCorrelators {
  private readonly source: Source;
  private readonly smearSink: (() => void) | undefined;
  private readonly propagator: Propagator;
  private readonly densities: Densities;
  private readonly slices: number;
  private readonly isPeriodic: boolean;

  constructor(
    private readonly valence: Valence,
    private readonly options: HadronOptions,
  ) {
    const { gauge, quark, source, solution } = valence;
    this.source = new Source(options.source, source, solution);
    this.smearSink = options.sink && smearerOf(solution, source, options.sink);
    this.propagator = new Propagator(gauge, source.spins);
    this.densities = new Densities(gauge, CONTRACTIONS[quark.action].mesons.channels.length);
    this.slices = gauge.geometry.global[TIME];
    this.isPeriodic = gauge.geometry.boundary === 'periodic';
  }

  /** On the links as they now are. */
  async measure(): Promise<Hadrons> {
    const { positions, hasNucleon } = this.options;
    const correlators: Record<string, number[]> = {};
    await this.valence.update();
    for (const position of positions) {
      await this.solveFrom(position);
      const found = await this.mesons(position[TIME]);
      if (hasNucleon) found.set('nucleon', await this.nucleon(position[TIME]));
      for (const [channel, series] of found)
        correlators[channel] = series.map(
          (value, t) => (correlators[channel]?.[t] ?? 0) + value / positions.length,
        );
    }
    return { correlators, ...this.valence.effort, unresolved: this.unresolvedIn(correlators.pion ?? []) };
  }

  private async solveFrom(position: Position): Promise<void> {
    const { valence, propagator } = this;
    const setColumn = await this.source.at(position);
    for (let spin = 0; spin < propagator.spins; spin++) {
      for (let colour = 0; colour < COLOURS; colour++) {
        setColumn(spin, colour);
        await valence.solve();
        this.smearSink?.();
        propagator.setColumn(spin, colour, valence.solution);
      }
    }
  }

  private contract(kernel: Contraction): Promise<number[][]> {
    const { propagator, densities } = this;
    const { device, geometry } = this.valence.gauge;
    device.launch(kernel, geometry.volume, { geometry, propagator, densities });
    return densities.sliceSums();
  }

  private async mesons(sourceSlice: number): Promise<Map<string, number[]>> {
    const { channels, kernel } = CONTRACTIONS[this.valence.quark.action].mesons;
    const sums = await this.contract(kernel);
    const first = this.isPeriodic ? sourceSlice : 0;
    const fromFirst = (series: number[] = []) => [...series.slice(first), ...series.slice(0, first)];
    return new Map(channels.map((channel, k) => [channel, fromFirst(sums[k])]));
  }

  private async nucleon(sourceSlice: number): Promise<number[]> {
    const { slices } = this;
    const { action, timeBoundary } = this.valence.quark;
    const { nucleon } = CONTRACTIONS[action];
    const [forward = [], backward = []] = await this.contract(nucleon.kernel);

    // Three antiperiodic quarks change sign round the end of time.
    const continued = (series: number[], t: number) => {
      const flips = timeBoundary === 'antiperiodic' && (t < 0 || t >= slices);
      return (flips ? -1 : 1) * (series[(t + slices) % slices] ?? NaN);
    };
    const after = (distance: number) => continued(forward, sourceSlice + distance);
    const before = (distance: number) =>
      nucleon.backwardSign(distance) * continued(backward, sourceSlice - distance);

    return Array.from({ length: slices }, (_, t) => {
      if (this.isPeriodic) return (after(t) + before(t)) / 2;
      return t < sourceSlice ? before(sourceSlice - t) : after(t - sourceSlice);
    });
  }

  /** The error of a solution is about the tolerance times its norm. On a boundary the quarks vanish exactly. */
  private unresolvedIn(pion: readonly number[]): number[] {
    const noise = this.valence.goal.tolerance ** 2 * pion.reduce((sum, value) => sum + value);
    const hasQuarks = (t: number) => this.isPeriodic || (t > 0 && t < this.slices - 1);
    return pion.flatMap((value, t) => (hasQuarks(t) && value < noise ? [t] : []));
  }
}
