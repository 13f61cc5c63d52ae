/** Checks a document against a schema, and says what is wrong in the user's terms. */
import { Ajv, type ErrorObject, type SchemaValidateFunction } from 'ajv';
import type { Static, TSchema } from 'typebox';
import { InputError, type Problem } from '../io/input-error.js';
import { printable } from '../io/quoted.js';
import {
  allowedValues,
  type Fault,
  faultOf,
  isObject,
  mismatch,
  type Schema,
} from './validation-messages.js';

const MOST_PROBLEMS = 20;
/** Several errors can stand for one fault, so more are looked at than will be shown. */
const MOST_ERRORS = 10 * MOST_PROBLEMS;
const DEEPEST_NESTING = 32;

// The meta-schema is left out because it needs the `anyOf` that is replaced below.
const ajv = new Ajv({
  allErrors: true,
  verbose: true,
  useDefaults: true,
  passContext: true,
  strictTuples: false,
  meta: false,
  validateSchema: false,
  // Tidying the generated code takes longer than it could ever save.
  code: { optimize: false },
});

/** A checked copy of `document` with its defaults filled in, or an InputError that names each bad field. */
export function validated<S extends TSchema>(schema: S, document: unknown): Static<S> {
  const copy = copyOf(document);
  const faults = faultsOf(schema, copy);
  if (faults.length === 0) return copy as Static<S>;

  const problems = faults.slice(0, MOST_PROBLEMS).map(problemOf);
  if (faults.length > MOST_PROBLEMS) problems.push({ message: 'further problems are not listed' });
  throw new InputError(problems);
}

function problemOf({ path, message }: Fault): Problem {
  if (path.length === 0) return { message: `the document ${message}` };
  return { field: path.map(printable).join('.'), message };
}

/** `Object.fromEntries` makes `__proto__` an ordinary key. The depth limit also ends a cycle of YAML aliases. */
function copyOf(value: unknown, path: string[] = []): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (path.length > DEEPEST_NESTING) {
    const message = `is nested more than ${DEEPEST_NESTING} levels deep`;
    throw new InputError([problemOf({ path: path.slice(0, 2), message })]);
  }
  if (Array.isArray(value)) return Array.from(value, (item, index) => copyOf(item, [...path, `${index}`]));
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, copyOf(item, [...path, key])]));
}

/** Of one run of a validator, which its unions get as `this`. */
interface Tally {
  failedUnions: number;
}

/** Fills in the defaults of `value` itself. ajv keeps what it compiles, by the schema's identity. */
function faultsOf(schema: Schema, value: unknown): Fault[] {
  const validate = ajv.compile(schema);
  if (validate.call({ failedUnions: 0 } satisfies Tally, value)) return [];
  const errors = (validate.errors ?? []).slice(0, MOST_ERRORS);
  return distinct(errors.flatMap(faultsBehind));
}

function faultsBehind(error: ErrorObject): Fault[] {
  const pointer = error.instancePath.split('/').slice(1);
  const path = pointer.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  const faults = error.keyword === 'anyOf' ? (error.params.faults as Fault[]) : [faultOf(error)];
  return faults.map((fault) => ({ ...fault, path: [...path, ...fault.path] }));
}

/** One fault a field. A key that is missing only because it was misspelt is reported once, as misspelt. */
function distinct(faults: Fault[]): Fault[] {
  const misspelt = new Set(
    faults.flatMap(({ path, meant }) => (meant ? [JSON.stringify([...path.slice(0, -1), meant])] : [])),
  );
  const byField = new Map<string, Fault>();
  for (const fault of faults) {
    const field = JSON.stringify(fault.path);
    if (!byField.has(field) && !(fault.missing && misspelt.has(field))) byField.set(field, fault);
  }
  return [...byField.values()];
}

/** ajv's own `anyOf` fills in no defaults, and reports the errors of every branch. */
const validateUnion: SchemaValidateFunction = function (this: Tally, branches: Schema[], value: unknown) {
  // The run has failed already. ajv copies its list of errors for each further union that fails, which would take minutes.
  if (this.failedUnions >= MOST_ERRORS) return true;
  const faults = unionFaults(branches, value);
  if (faults.length > 0) this.failedUnions++;
  validateUnion.errors = [{ keyword: 'anyOf', params: { faults } }];
  return faults.length === 0;
};
ajv.removeKeyword('anyOf').addKeyword({ keyword: 'anyOf', schemaType: 'array', validate: validateUnion });

/** The faults of `value` under the one branch that the user meant. */
function unionFaults(branches: Schema[], value: unknown): Fault[] {
  const candidates = branches.filter((branch) => couldBe(branch, value));
  const [first, ...others] = candidates;
  if (!first) return [{ path: [], message: mismatch({ anyOf: branches }, value) }];
  if (others.length === 0) return faultsOf(first, value);

  const tag = Object.keys(first.properties ?? {}).find((key) =>
    candidates.every((branch) => allowedValues(branch.properties?.[key] ?? {}).length > 0),
  );
  if (tag !== undefined && isObject(value)) return taggedFaults(candidates, tag, value);
  return faultsOf(bestFit(candidates, value), value);
}

function couldBe(branch: Schema, value: unknown): boolean {
  const allowed = allowedValues(branch);
  if (allowed.length > 0) return allowed.includes(value);
  if (branch.type === undefined) return true;
  if (value === null) return branch.type === 'null';
  if (Array.isArray(value)) return branch.type === 'array';
  return typeof value === (branch.type === 'integer' ? 'number' : branch.type);
}

/** For objects that a constant, such as `type`, tells apart. */
function taggedFaults(branches: Schema[], tag: string, value: Record<string, unknown>): Fault[] {
  const tagOf = (branch: Schema) => branch.properties?.[tag] ?? {};
  const given = value[tag];
  const meant = branches.filter((branch) =>
    given === undefined ? !branch.required?.includes(tag) : couldBe(tagOf(branch), given),
  );
  if (meant.length > 0) return faultsOf(bestFit(meant, value), value);
  return [{ path: [tag], message: mismatch({ anyOf: branches.map(tagOf) }, given) }];
}

/** Tries copies, so that the defaults of one branch do not leak into another. */
function bestFit(branches: Schema[], value: unknown): Schema {
  const tried = branches.map((branch) => ({ branch, count: faultsOf(branch, copyOf(value)).length }));
  return tried.reduce((best, next) => (next.count < best.count ? next : best)).branch;
}
