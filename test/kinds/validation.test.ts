import fc from 'fast-check';
import Type from 'typebox';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/io/input-error.js';
import { validated } from '../../src/kinds/validation.js';

const closed = (properties, options = {}) =>
  Type.Object(properties, { additionalProperties: false, ...options });

const schema = closed({
  beta: Type.Number({ exclusiveMinimum: 0 }),
  name: Type.Optional(Type.String({ minLength: 1, maxLength: 200, pattern: '^[^\\p{Cc}\\p{Cs}]*$' })),
  lattice: Type.Optional(
    Type.Array(Type.Integer({ minimum: 2, multipleOf: 2 }), { minItems: 4, maxItems: 4 }),
  ),
  thermalization: Type.Optional(Type.Integer({ default: 0 })),
  start: Type.Optional(
    Type.Union([Type.Enum(['cold', 'hot']), closed({ file: Type.String() })], { default: 'hot' }),
  ),
  integrator: Type.Optional(
    closed(
      { scheme: Type.Optional(Type.Enum(['leapfrog', 'omelyan'], { default: 'omelyan' })) },
      { default: {} },
    ),
  ),
  quarks: Type.Optional(
    Type.Array(
      Type.Union([
        closed({
          action: Type.Optional(Type.Enum(['wilson'], { default: 'wilson' })),
          kappa: Type.Number(),
          flavours: Type.Optional(Type.Integer({ default: 2 })),
        }),
        closed({ action: Type.Literal('staggered'), mass: Type.Number() }),
      ]),
    ),
  ),
  measure: Type.Optional(
    Type.Union([
      closed({ type: Type.Literal('flow'), step: Type.Optional(Type.Number({ default: 0.02 })) }),
      closed({ type: Type.Literal('mesons') }),
    ]),
  ),
  mesh: Type.Optional(
    Type.Union([
      closed({ file: Type.String(), scale: Type.Optional(Type.Number({ default: 1 })) }),
      closed({ cells: Type.Integer({ minimum: 1 }) }),
    ]),
  ),
});

function problemsOf(document) {
  try {
    validated(schema, document);
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
  return [];
}

describe('defaults', () => {
  it('go into a copy, at every depth and inside the chosen branch of a union', () => {
    const document = { beta: 6, quarks: [{ kappa: 0.1 }], measure: { type: 'flow' }, mesh: { cells: 2 } };
    const before = structuredClone(document);
    expect(validated(schema, document)).toEqual({
      beta: 6,
      thermalization: 0,
      start: 'hot',
      integrator: { scheme: 'omelyan' },
      quarks: [{ action: 'wilson', kappa: 0.1, flavours: 2 }],
      measure: { type: 'flow', step: 0.02 },
      mesh: { cells: 2 },
    });
    expect(document).toEqual(before);
  });

  it('are not shared between documents', () => {
    validated(schema, { beta: 6 }).integrator.scheme = 'leapfrog';
    expect(validated(schema, { beta: 6 }).integrator.scheme).toBe('omelyan');
  });
});

describe('one fault gives one problem', () => {
  it.each([
    [{ beta: null }, 'beta', 'must be a number, not null'],
    [{ beta: '5.7' }, 'beta', 'must be a number, not "5.7"; leave out the quotes'],
    [{ beta: NaN }, 'beta', 'must be a number, not NaN'],
    [{ beta: Infinity }, 'beta', 'must be a number, not Infinity'],
    [{ beta: 0 }, 'beta', 'must be greater than 0, not 0'],
    [{ beta: undefined }, 'beta', 'is required, and must be a number'],
    [{ beta: undefined, btea: 6 }, 'btea', 'is not a known key; did you mean "beta"?'],
    [{ beta: undefined, BETA: 6 }, 'BETA', 'did you mean "beta"?'],
    [{ thermalisation: 5 }, 'thermalisation', 'did you mean "thermalization"?'],
    [{ therm: 5 }, 'therm', 'did you mean "thermalization"?'],
    [{ thermalization: null }, 'thermalization', 'must be a whole number, not null'],
    [{ integrator: { order: 4 } }, 'integrator.order', 'the keys here are scheme'],
    [{ integrator: { scheme: 'omelian' } }, 'integrator.scheme', 'did you mean "omelyan"?'],
    [{ integrator: { scheme: 4 } }, 'integrator.scheme', 'must be "leapfrog" or "omelyan", not 4'],
    [{ lattice: [4, 4, 5, 4] }, 'lattice.2', 'must be even, not 5'],
    [{ lattice: [4, 4, 4, 1.5] }, 'lattice.3', 'must be a whole number, not 1.5'],
    [{ lattice: [4, 4, 4] }, 'lattice', 'must have exactly 4 items, but [4,4,4] has 3'],
    [{ name: '' }, 'name', 'must not be empty'],
    [{ name: 'a\u001b[2J' }, 'name', 'control characters, as "a\\u{1b}[2J" does'],
    [{ start: 'warm' }, 'start', 'must be "cold", "hot" or an object with "file", not "warm"'],
    [{ start: 'Cold' }, 'start', 'did you mean "cold"?'],
    [{ start: { flie: 'a' } }, 'start.flie', 'did you mean "file"?'],
    [{ start: { file: 3 } }, 'start.file', 'must be a string, not 3'],
    [{ quarks: [{ kappa: 0.1, flavors: 2 }] }, 'quarks.0.flavors', 'did you mean "flavours"?'],
    [{ quarks: [{ action: 'staggered' }] }, 'quarks.0.mass', 'is required'],
    [{ quarks: [{ action: 'stagered', mass: 1 }] }, 'quarks.0.action', 'did you mean "staggered"?'],
    [{ measure: {} }, 'measure.type', 'is required, and must be "flow" or "mesons"'],
    [{ mesh: { cells: 0 } }, 'mesh.cells', 'must be at least 1, not 0'],
  ])('%j', (change, field, message) => {
    expect(problemsOf({ beta: 6, ...change })).toEqual([
      { field, message: expect.stringContaining(message) },
    ]);
  });
});

describe('unreasonable documents', () => {
  it('has each of several faults named, up to a limit', () => {
    const fields = problemsOf({ beta: -1, start: 1, quarks: [{}, { kappa: null }] }).map(
      ({ field }) => field,
    );
    expect(fields).toEqual(['beta', 'start', 'quarks.0.kappa', 'quarks.1.kappa']);
    expect(problemsOf({ beta: 6, quarks: Array(5000).fill({}) })).toHaveLength(21);
  });

  it('must be an object', () => {
    expect(problemsOf([])).toEqual([{ message: 'the document must be an object with "beta", not []' }]);
  });

  it('treats __proto__ as any other unknown key', () => {
    const problems = problemsOf(JSON.parse('{"__proto__": {"beta": 6}}'));
    expect(problems.map(({ field }) => field).sort()).toEqual(['__proto__', 'beta']);
    expect({}).not.toHaveProperty('beta');
  });

  it('refuses deep nesting and cycles', () => {
    const deep = JSON.parse(`{"name":${'['.repeat(100_000)}${']'.repeat(100_000)}}`);
    const cycle = {};
    cycle.name = cycle;
    for (const document of [deep, cycle]) expect(problemsOf(document)[0].message).toContain('levels deep');
  });

  it('gives short, printable problems for anything at all', () => {
    const keys = fc.oneof(
      fc.constantFrom(...Object.keys(schema.properties)),
      fc.string({ unit: 'binary', size: 'large' }),
    );
    const values = fc.anything({ withBigInt: true, stringUnit: 'binary', maxDepth: 2 });
    const property = fc.property(fc.dictionary(keys, values, { maxKeys: 4 }), (document) => {
      for (const { field, message } of problemsOf(document)) {
        expect(`${field}: ${message}`).toMatch(/^[^\p{Cc}\p{Cs}]{1,800}$/u);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
