/** Plain words for what a schema expects and what it was given. */
import type { DefinedError, ErrorObject } from 'ajv';
import { distance } from 'fastest-levenshtein';
import { printable, quoted } from '../io/quoted.js';
import { WORD } from './schema.js';

/** The keywords of JSON Schema that messages draw on. */
export interface Schema {
  type?: string;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  minItems?: number;
  maxItems?: number;
}

export interface Fault {
  path: string[];
  message: string;
  /** For a misspelt key, the key that was meant. */
  meant?: string;
  missing?: boolean;
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  integer: 'a whole number',
  null: 'null',
  number: 'a number',
  object: 'an object',
  string: 'a string',
};

const COMPARISONS = { '<': 'less than', '<=': 'at most', '>': 'greater than', '>=': 'at least' };

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Empty unless the schema lists its values. */
export function allowedValues(schema: Schema): unknown[] {
  return 'const' in schema ? [schema.const] : (schema.enum ?? []);
}

/** The fault behind an error of ajv's, with its path counted from the value that the error is about. */
export function faultOf(ajvError: ErrorObject): Fault {
  const error = ajvError as DefinedError;
  const schema = error.parentSchema as Schema;
  if (error.keyword === 'additionalProperties') return unknownKey(error.params.additionalProperty, schema);
  if (error.keyword !== 'required') return { path: [], message: complaint(error, schema) };
  const key = error.params.missingProperty;
  return { path: [key], message: mismatch(schema.properties?.[key] ?? {}, undefined), missing: true };
}

function unknownKey(key: string, schema: Schema): Fault {
  const known = Object.keys(schema.properties ?? {});
  const meant = nearest(key, known);
  if (meant) return { path: [key], message: `is not a known key; did you mean "${meant}"?`, meant };
  const hint = known.length > 0 ? `the keys here are ${listed(known, 'and')}` : 'no key belongs here';
  return { path: [key], message: `is not a known key; ${hint}` };
}

function complaint(error: DefinedError, schema: Schema): string {
  const value: unknown = error.data;
  const given = shown(value);
  switch (error.keyword) {
    case 'type':
    case 'enum':
    case 'const':
      return mismatch(schema, value);
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return `must be ${COMPARISONS[error.params.comparison]} ${error.params.limit}, not ${given}`;
    case 'multipleOf': {
      const { multipleOf } = error.params;
      return `must be ${multipleOf === 2 ? 'even' : `a multiple of ${multipleOf}`}, not ${given}`;
    }
    case 'minItems':
    case 'maxItems': {
      const bound = schema.minItems === schema.maxItems ? 'exactly' : boundOf(error.keyword);
      const items = counted(error.params.limit, 'item');
      return `must have ${bound} ${items}, but ${given} has ${(value as unknown[]).length}`;
    }
    case 'minLength':
    case 'maxLength':
      if (value === '') return 'must not be empty';
      return `must have ${boundOf(error.keyword)} ${counted(error.params.limit, 'character')}, not ${given}`;
    case 'pattern': {
      const { pattern } = error.params;
      if (pattern.includes('\\p{Cc}')) return `must not hold control characters, as ${given} does`;
      if (pattern === WORD) return `must be a letter, and then letters, digits and _.@-, not ${given}`;
      return `must match ${pattern}, not ${given}`;
    }
    default:
      return `${error.message ?? 'is not valid'}, not ${given}`;
  }
}

/** For a value that is absent, of the wrong type, or none of those allowed. */
export function mismatch(schema: Schema, value: unknown): string {
  const branches = schema.anyOf ?? [schema];
  const expected = listed([...new Set(branches.flatMap(alternatives))], 'or');
  if (value === undefined) return expected ? `is required, and must be ${expected}` : 'is required';

  const message = `must be ${expected}, not ${shown(value)}`;
  if (typeof value !== 'string') return message;
  const names = branches.flatMap(allowedValues).filter((allowed) => typeof allowed === 'string');
  const meant = nearest(value, names);
  if (meant) return `${message}; did you mean "${meant}"?`;
  const wantsNumber = branches.some(({ type }) => type === 'number' || type === 'integer');
  const isNumeric = value.trim() !== '' && Number.isFinite(Number(value));
  return wantsNumber && isNumeric ? `${message}; leave out the quotes` : message;
}

function alternatives(schema: Schema): string[] {
  if (schema.anyOf) return schema.anyOf.flatMap(alternatives);
  const allowed = allowedValues(schema);
  if (allowed.length > 0) return allowed.map(shown);
  if (schema.required?.length) return [`an object with ${listed(schema.required.map(quoted), 'and')}`];
  return schema.type === undefined ? [] : [TYPE_NAMES[schema.type] ?? schema.type];
}

/** The known name that `given` most likely misspells or abbreviates, if any. */
function nearest(given: string, known: string[]): string | undefined {
  const plain = (name: string) => name.toLowerCase().replace(/[-_\s]/g, '');
  const letters = (name: string) => Array.from(name).sort().join('');
  const typed = plain(given.slice(0, 100));

  const close = known.flatMap((name) => {
    const candidate = plain(name);
    const edits = distance(typed, candidate);
    const shorter = Math.min(typed.length, candidate.length);
    const isSlip = edits <= Math.floor(Math.max(typed.length, candidate.length) / 3);
    const isTransposed = edits === 2 && letters(typed) === letters(candidate);
    const isPrefix = shorter >= 4 && typed.slice(0, shorter) === candidate.slice(0, shorter);
    return isSlip || isTransposed || isPrefix ? [{ name, edits }] : [];
  });
  return close.sort((a, b) => a.edits - b.edits)[0]?.name;
}

function shown(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (typeof value !== 'object' || value === null) return printable(String(value));
  return printable(
    JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? Number(item) : item)),
  );
}

function listed(words: string[], conjunction: 'and' | 'or'): string {
  if (words.length <= 1) return words.join('');
  return `${words.slice(0, -1).join(', ')} ${conjunction} ${words.slice(-1).join('')}`;
}

function boundOf(keyword: string): string {
  return keyword.startsWith('min') ? 'at least' : 'at most';
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
