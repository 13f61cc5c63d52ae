/** Formulas over a row: its terms, the numbers of its spec, and its kind's constants. */
import type { Formula } from '../../formula/formula.js';
import { exactly, linearized } from '../../formula/gradient.js';
import { parseWith } from '../../formula/parse.js';
import { blaming } from '../../io/input-error.js';
import { kindNamed } from '../../kinds/registry.js';
import type { Uncertain } from '../../stats/propagation.js';
import { scalarsOf } from '../campaigns/result-values.js';
import type { Place } from './places.js';
import { chainTraits } from '../ensembles/rows.js';

function numbersOf({ kind, spec }: Place): Map<string, number> {
  const settings = scalarsOf(spec).filter((entry): entry is [string, number] => typeof entry[1] === 'number');
  const constants = kindNamed(kind).chain ? chainTraits(kind).constants(spec) : {};
  return new Map([...Object.entries(constants), ...settings]);
}

export function parseOver(
  places: readonly Place[],
  termNames: readonly string[],
  text: string,
  field: string,
): Promise<Formula<string>> {
  const variables = new Set([...termNames, ...places.flatMap((place) => [...numbersOf(place).keys()])]);
  const listing = `here you can use ${[...variables].join(', ')}`;
  return blaming(field, () => Promise.resolve(parseWith(text, { variables, listing })));
}

/** NaN where the place lacks a number that others have. */
export function evaluateAt(
  place: Place,
  formula: Formula<string>,
  terms: ReadonlyMap<string, Uncertain> = new Map(),
): Uncertain {
  const numbers = numbersOf(place);
  return linearized(formula, (name) => terms.get(name) ?? exactly(numbers.get(name) ?? NaN));
}
