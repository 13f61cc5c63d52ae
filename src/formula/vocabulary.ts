/** The names that a formula may use, besides the operations that all formulas share. */
import type { InputError } from '../io/input-error.js';
import { quoted } from '../io/quoted.js';
import type { Formula } from './formula.js';
import { FUNCTIONS } from './operations.js';
import { suggestion } from './suggestion.js';
import { faultAt, type Token } from './tokens.js';

export const CONSTANTS = new Map(Object.entries({ pi: Math.PI, e: Math.E }));

/** A function that stands for a formula of its operands. `fault` makes an error that points at the call. */
export type Macro<Name extends string> = (
  operands: Formula<Name>[],
  fault: (problem: string) => InputError,
) => Formula<Name>;

export interface Vocabulary<Name extends string> {
  variables: ReadonlySet<Name>;
  macros?: ReadonlyMap<string, Macro<Name>>;
  /** Names that mean something in other formulas of the same job. */
  reserved?: readonly string[];
  /** Says which variables there are, after any error about an unknown one. */
  listing?: string;
}

/** A job can measure a hundred thousand observables. */
const LONGEST_LISTING = 2000;

function shortened(listing: string): string {
  if (listing.length <= LONGEST_LISTING) return listing;
  return `${listing.slice(0, listing.lastIndexOf(', ', LONGEST_LISTING))}, …`;
}

export function unknownName<Name extends string>(
  source: string,
  token: Token,
  { variables, macros, reserved, listing }: Vocabulary<Name>,
  isCall: boolean,
): InputError {
  const { text } = token;
  const functions = [...(macros?.keys() ?? []), ...Object.keys(FUNCTIONS)];
  const known = isCall ? functions : [...variables, ...CONSTANTS.keys()];
  const meant = suggestion(text, known);
  const guess = meant && `did you mean "${meant}"?`;
  const hint =
    listing && !isCall
      ? [guess, shortened(listing)].filter(Boolean).join(' ')
      : (guess ?? `here you can use ${known.join(', ')}`);
  const problem = reserved?.includes(text)
    ? `${text} has no meaning`
    : `unknown ${isCall ? 'function' : 'name'} ${quoted(text)}`;
  return faultAt(source, token, problem, hint);
}
