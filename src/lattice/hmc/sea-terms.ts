/** The terms of the sea quarks. Quarks that feel the same field share its links, and its smearing. */
import type { Communicator } from '../../compute/ranks/communicator.js';
import type { GaugeField } from '../gauge/field.js';
import { QuarkLinks } from '../quarks/links.js';
import type { Sea } from '../quarks/sea.js';
import { StoutSmearing } from '../smearing/stout.js';
import { type StaggeredSeaQuark, staggeredTerms } from '../staggered/terms.js';
import type { Stout } from '../theory.js';
import { type WilsonSeaQuark, type WilsonTerm, wilsonTerms } from '../wilson/terms.js';
import { GroupSum } from './group-sum.js';
import { pairsOf, sharesOf } from './shares.js';
import { type PlacedTerm, sumOfTerms, type Term } from './term.js';

export type SeaQuark = WilsonSeaQuark | StaggeredSeaQuark;

function stoutOf(quark: SeaQuark): Stout | undefined {
  return quark.action === 'staggered' ? quark.stout : undefined;
}

function sortedBy<T>(items: readonly T[], keyOf: (item: T) => unknown): [T, ...T[]][] {
  const byKey = new Map<unknown, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    byKey.set(key, [...(byKey.get(key) ?? []), item] as [T, ...T[]]);
  }
  return [...byKey.values()];
}

/** Adds up the terms of each time scale first, so that what `wrap` does to their force is done once. */
function wrappedByScale(terms: readonly PlacedTerm[], wrap: (sum: Term) => Term): PlacedTerm[] {
  return sortedBy(terms, ({ timeScale }) => timeScale).map((placed) => ({
    timeScale: placed[0].timeScale,
    term: wrap(sumOfTerms(placed.map(({ term }) => term))),
  }));
}

function termsOn(
  field: GaugeField,
  quarks: readonly SeaQuark[],
  shared: Omit<Sea, 'links'>,
  across?: Communicator,
): PlacedTerm[] {
  const sea = { ...shared, links: new QuarkLinks(field, { unitary: true }) };
  const isDivided = across && across.size > 1 && quarks.some((quark) => pairsOf(quark) > 0);
  const sum = isDivided ? new GroupSum(field, across, (count) => sea.onSolved(count)) : undefined;
  const shares =
    sum && across && sharesOf(quarks, across).map((pairs) => ({ pairs, onSolved: sum.onSolved }));
  const terms = quarks.flatMap((quark, index): WilsonTerm[] =>
    quark.action === 'wilson' ? wilsonTerms(quark, sea, shares?.[index]) : staggeredTerms(quark, sea),
  );
  if (!sum) return terms;
  const parts = terms.filter(({ isShared }) => isShared);
  return [...wrappedByScale(parts, (part) => sum.of(part)), ...terms.filter(({ isShared }) => !isShared)];
}

/** With `across`, the ranks that hold this domain in all the groups, each group solves its share of the pairs. */
export function seaTerms(
  gauge: GaugeField,
  quarks: readonly SeaQuark[],
  shared: Omit<Sea, 'links'>,
  across?: Communicator,
): PlacedTerm[] {
  return sortedBy(quarks, (quark) => JSON.stringify(stoutOf(quark))).flatMap((alike) => {
    const stout = stoutOf(alike[0]);
    if (!stout) return termsOn(gauge, alike, shared, across);
    const smearing = new StoutSmearing(gauge, stout);
    return wrappedByScale(termsOn(smearing.smeared, alike, shared), (sum) => smearing.pullBack(sum));
  });
}
