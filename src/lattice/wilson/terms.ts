/** The terms of n degenerate Wilson quarks: det Mⁿ = det A_ooⁿ · det(M̂M̂†)^⌊n/2⌋, and det M̂ once more if n is odd. */
import { blockSizes } from '../../linalg/block-rows.js';
import { pairsOf } from '../hmc/shares.js';
import type { PlacedTerm } from '../hmc/term.js';
import type { Sea } from '../quarks/sea.js';
import type { RationalSettings } from '../rational/term.js';
import type { Flavours, WilsonQuark } from '../theory.js';
import { cloverDeterminant } from './clover/determinant.js';
import { flavourPairs, type Ladder, ladderOf } from './flavour-pairs.js';
import { oddFlavour } from './odd-flavour.js';
import { WilsonOperator } from './operator.js';

export type WilsonSeaQuark = Flavours<WilsonQuark> & {
  timeScale: number;
  /** Heavier operators M̂ + shift, by rising shift. */
  hasenbusch: readonly { shift: number; timeScale: number }[];
  /** For an odd flavour. */
  rational?: RationalSettings | undefined;
};

/** A group's part of the pairs of one quark. */
export interface Share {
  pairs: readonly number[];
  /** In place of the sea's. */
  onSolved: Sea['onSolved'];
}

/** One that `isShared` is only this group's part of a term. */
export type WilsonTerm = PlacedTerm & { isShared?: boolean };

/** A pair has the same random numbers whichever group solves it, and in whichever block. */
function pairTerms(M: WilsonOperator, quark: WilsonSeaQuark, sea: Sea, share?: Share): WilsonTerm[] {
  const pairs = pairsOf(quark);
  if (pairs === 0) return [];
  const sizes = blockSizes(share?.pairs.length ?? pairs);
  const shifts = quark.hasenbusch.map(({ shift }) => shift);
  const counted = share ? { ...sea, onSolved: share.onSolved } : sea;
  const ladders = new Map(
    [...new Set(sizes)].map((size) => [size, ladderOf(M.withColumns(size), shifts, counted)]),
  );
  return [quark, ...quark.hasenbusch].map(({ timeScale }, level) => {
    const ofAllPairs = Array.from({ length: pairs }, () => sea.nextPurpose());
    const left = ofAllPairs.filter((_, pair) => share?.pairs.includes(pair) ?? true);
    const blocks = sizes.map((size) => ({
      ladder: ladders.get(size) as Ladder,
      purposes: left.splice(0, size),
    }));
    return { timeScale, term: flavourPairs(M, blocks, level, sea), isShared: share !== undefined };
  });
}

function oddTerms(
  M: WilsonOperator,
  { flavours, rational, timeScale }: WilsonSeaQuark,
  sea: Sea,
): PlacedTerm[] {
  if (flavours % 2 === 0) return [];
  if (!rational) throw new TypeError('an odd flavour needs the settings of a rational approximation');
  return [{ timeScale, term: oddFlavour(M, rational, sea) }];
}

export function wilsonTerms(quark: WilsonSeaQuark, sea: Sea, share?: Share): WilsonTerm[] {
  const M = new WilsonOperator(sea.links, quark);
  const terms = [...pairTerms(M, quark, sea, share), ...oddTerms(M, quark, sea)];
  const determinant = cloverDeterminant(M, quark.flavours);
  // Its force needs no solve, so it goes on the finest of this quark's scales.
  const finest = Math.max(...terms.map(({ timeScale }) => timeScale));
  return determinant ? [...terms, { timeScale: finest, term: determinant }] : terms;
}
