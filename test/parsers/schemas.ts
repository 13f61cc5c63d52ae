/** Documents with a few fields changed, mostly to the ends of what their schema allows, so that they pass it. */
import fc from 'fast-check';

const NUMBERS = [0, -1, 1, 2, 3, 0.5, 16, 1000, 1e6, 2 ** 31, 2 ** 53, 1e300, -1e300, 1e-9, 1e-300, 5e-324];
const TEXTS = [
  '',
  'a',
  'x + y',
  'plaquette',
  '__proto__',
  'constructor',
  '\0',
  '\ud800',
  '../x',
  'a'.repeat(3000),
];
const LONGEST_LIST = 40;

const anything = fc.oneof(fc.constantFrom(...NUMBERS, ...TEXTS), fc.jsonValue({ maxDepth: 2 }));

function numbersOf({ type, minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity }) {
  const allowed = (value: number) =>
    value >= minimum &&
    value <= maximum &&
    value > exclusiveMinimum &&
    (type === 'number' || value % 1 === 0);
  return fc.constantFrom(...[minimum, maximum, ...NUMBERS].filter(Number.isFinite).filter(allowed));
}

export function valuesOf(schema): fc.Arbitrary<unknown> {
  if ('const' in schema) return fc.constant(schema.const);
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.anyOf) return fc.oneof(...schema.anyOf.map(valuesOf));
  if (schema.type === 'number' || schema.type === 'integer') return numbersOf(schema);
  if (schema.type === 'string') return fc.constantFrom(...TEXTS);
  if (schema.type === 'boolean') return fc.boolean();
  if (schema.items) {
    const { minItems: minLength = 0, maxItems = Infinity } = schema;
    const item = valuesOf(schema.items);
    const few = fc.array(item, { minLength, maxLength: Math.min(maxItems, minLength + 2) });
    return fc.oneof(
      few,
      item.map((one) => Array(Math.min(maxItems, LONGEST_LIST)).fill(one)),
    );
  }
  if (!schema.properties) return anything;
  const fields = Object.entries(schema.properties).map(([key, field]) => {
    const absent = schema.required?.includes(key) ? [] : [{ weight: 3, arbitrary: fc.constant(undefined) }];
    return [key, fc.oneof(valuesOf(field), ...absent)];
  });
  return fc.record(Object.fromEntries(fields), { noNullPrototype: true });
}

/** Each field that `value` has or could have, with its schema. */
function fieldsIn(schema, value, path: string[] = []): { path: string[]; schema: object }[] {
  const here = path.length > 0 ? [{ path, schema }] : [];
  if (typeof value !== 'object' || value === null) return here;
  const inner = (schema.anyOf ?? [schema]).flatMap((branch) => {
    if (branch.type && (branch.type === 'array') !== Array.isArray(value)) return [];
    if (branch.required?.some((key) => !(key in value))) return [];
    const keys = Object.keys(branch.properties ?? value);
    return keys.flatMap((key) =>
      fieldsIn(branch.properties?.[key] ?? branch.items ?? {}, value[key], [...path, key]),
    );
  });
  return [...here, ...inner];
}

function withValue(holder, [key, ...rest]: string[], value) {
  if (key === undefined) return value;
  const copy = Array.isArray(holder) ? [...holder] : { ...holder };
  copy[key] = withValue(holder?.[key], rest, value);
  return copy;
}

export function changed(schema, document: object): fc.Arbitrary<object> {
  const change = fc.constantFrom(...fieldsIn(schema, document)).chain(({ path, schema }) => {
    return fc.oneof({ weight: 9, arbitrary: valuesOf(schema) }, anything).map((value) => ({ path, value }));
  });
  return fc.array(change, { minLength: 1, maxLength: 3 }).map((changes) => {
    const result = changes.reduce((result, { path, value }) => withValue(result, path, value), document);
    return JSON.parse(JSON.stringify(result));
  });
}
