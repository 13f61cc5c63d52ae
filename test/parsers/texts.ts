/** What users type: job files, formulas, and the values of flags and queries. */
import fc from 'fast-check';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { decodeText } from '../../cli/job-file/decode.js';
import { parseJobText } from '../../cli/job-file/parse.js';
import { patchOf } from '../../cli/job-file/values.js';
import { compileFormula } from '../../src/formula/compile.js';
import { parseFormula } from '../../src/formula/parse.js';
import { parseOutputReference } from '../../src/kinds/job-output.js';
import { conditionsOf } from '../../src/platform/ensembles/filters.js';
import { pageOf } from '../../src/platform/paging.js';
import { CORRELATOR_FUNCTIONS } from '../../src/stats/correlator-functions.js';
import { parseQuantity } from '../../src/stats/quantity.js';
import { damagedText, damagedTextFile } from './damage.js';
import type { Parser } from './harness.js';

const key = fc.stringMatching(/^[a-z][\w.]{0,6}$/);
const { data } = fc.letrec((tie) => ({
  data: fc.dictionary(key, tie('value'), { minKeys: 1, maxKeys: 4, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(fc.integer(), fc.double({ min: 1e-20, max: 1e20, noNaN: true }), fc.string(), fc.boolean()),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('data'),
  ),
}));

const YAML_WORDS = [
  '&a ',
  '*a',
  '<<: *a\n',
  '&a [*a]',
  '!!binary ',
  '!!set ',
  '!x ',
  '? ',
  '- ',
  '---\n',
  '%YAML 1.1\n---\n',
  '|',
  '>',
];

function jobFiles(name: string, write: (value: unknown) => string, words: string[]): Parser<Buffer> {
  return {
    name: `files such as ${name}`,
    sound: data.map((value) => ({ input: Buffer.from(write(value)), expected: value })),
    damage: (bytes) => damagedTextFile(bytes, words),
    // What is read must be fit to send.
    read: (bytes) => JSON.parse(JSON.stringify(parseJobText(decodeText(bytes), name))),
    runs: 100,
  };
}

const settings: Parser<string> = {
  name: 'values of --set',
  sound: data.map((value) => ({ input: `a.1=${JSON.stringify(value)}`, expected: { a: [0, value] } })),
  damage: (text) => damagedText(text, YAML_WORDS),
  read(text) {
    const [path, ...value] = text.split('=');
    return JSON.parse(JSON.stringify(patchOf({ a: [0, 1] }, [[path, value.join('=')]])));
  },
  runs: 50,
};

const BINARY = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '<': (a, b) => Number(a < b),
};

/** Text, with its value where the variables are `values`. */
function formulas(values: Record<string, number>) {
  return fc.letrec((tie) => ({
    formula: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...Object.entries(values), ['2.5', 2.5], ['1e-3', 0.001]),
      fc
        .tuple(tie('formula'), fc.constantFrom(...Object.keys(BINARY)), tie('formula'))
        .map(([a, name, b]) => {
          return [`(${a[0]} ${name} ${b[0]})`, BINARY[name](a[1], b[1])];
        }),
      fc.tuple(fc.constantFrom('sin', 'exp', 'abs'), tie('formula')).map(([name, [text, value]]) => {
        return [`${name}(${text})`, Math[name](value)];
      }),
    ),
  })).formula;
}

const FORMULA_WORDS = '^ ? : && not < == min( if( pi erf( )'.split(' ');

const fields: Parser<string> = {
  name: 'formulas of place and time',
  sound: formulas({ x: 1, y: 2, z: 3, t: 4 }).map(([input, expected]) => ({ input, expected })),
  damage: (text) => damagedText(text, FORMULA_WORDS),
  read: (text) => compileFormula(parseFormula(text))(1, 2, 3, 4),
  runs: 100,
};

const OBSERVABLES = ['plaquette', ...[0, 1, 2, 3, 4, 5].map((slice) => `pion.${slice}`)];

const quantities: Parser<string> = {
  name: 'formulas of observables',
  sound: fc
    .tuple(fc.constantFrom('mean', 'variance', 'binder'), formulas({ plaquette: 1, volume: 2 }))
    .map(([name, [text]]) => ({
      input: `${name}(plaquette * ${text}) + effectiveMass(pion, 1) / ratio`,
      expected: expect.arrayContaining(['plaquette', 'pion.1', 'pion.5']),
    })),
  damage: (text) =>
    damagedText(text, [...FORMULA_WORDS, ...Object.keys(CORRELATOR_FUNCTIONS), 'pion', 'mean(']),
  read: (text) => parseQuantity(text, OBSERVABLES, { ratio: 'pion.5 / pion.4' }).observables,
  runs: 100,
};

const cursors: Parser<string> = {
  name: 'cursors',
  sound: fc
    .bigInt(0n, 10n ** 18n - 1n)
    .map((key) => ({ input: Buffer.from(`key ${key}`).toString('base64url'), expected: [key] })),
  damage: (text) => damagedText(text),
  read: async (cursor) => (await pageOf({ limit: 1, cursor }, BigInt, async (past) => [past])).items,
  runs: 25,
};

const ranges: Parser<string> = {
  name: 'ranges in filters',
  sound: fc.tuple(fc.nat(500), fc.nat(500)).map(([low, width]) => {
    const ends = [low, low + width].map((end) => String(end / 100));
    return { input: ends.join('..'), expected: expect.arrayContaining(ends) };
  }),
  damage: (text) => damagedText(text, ['..']),
  read: (beta) => conditionsOf({ beta }).values,
  runs: 25,
};

const outputs: Parser<string> = {
  name: 'references to a job’s output',
  sound: fc
    .tuple(fc.uuid(), key)
    .map(([jobId, name]) => ({ input: `job:${jobId}/${name}`, expected: { jobId, name } })),
  damage: (text) => damagedText(text),
  read: (text) => parseOutputReference('spec.start', text),
  runs: 25,
};

export const TEXT_PARSERS: Parser[] = [
  jobFiles('job.json', (value) => JSON.stringify(value, null, 2), ['/*', '*/', '//', 'null']),
  jobFiles('job.yaml', stringify, YAML_WORDS),
  settings,
  fields,
  quantities,
  cursors,
  ranges,
  outputs,
];
