import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeText } from '../../../cli/job-file/decode.js';
import { parseJobText } from '../../../cli/job-file/parse.js';
import { InputError } from '../../../src/io/input-error.js';

const JOB = {
  name: 'Lüscher’s // run #1',
  spec: { lattice: [4, 8], quarks: [{ kappa: 0.12, tolerance: 1e-8 }] },
};
const JSON_TEXT = `${JSON.stringify(JOB, null, 2)}\n`;
const YAML_TEXT = `name: "Lüscher’s // run #1"
spec:
  lattice: [4, 8]
  quarks:
    - kappa: 0.12
      tolerance: 1e-8
`;

const read = (content: string | Buffer, name = 'job') => parseJobText(decodeText(Buffer.from(content)), name);
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

const SAVINGS: Record<string, (text: string) => string | Buffer> = {
  clean: (text) => text,
  'a byte-order mark': (text) => `\uFEFF${text}`,
  'UTF-16': (text) => utf16(`\uFEFF${text}`),
  'big-endian UTF-16': (text) => utf16(`\uFEFF${text}`).swap16(),
  'unmarked UTF-16': utf16,
  'Windows-1252': (text) => Buffer.from(text.replace('’', '\x92'), 'latin1'),
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'lone CR': (text) => text.replaceAll('\n', '\r'),
  tabs: (text) => text.replaceAll('  ', '\t'),
  'no-break spaces': (text) => text.replaceAll(': ', ':\u00A0').replaceAll('  ', '\u00A0\u00A0'),
  'a Markdown fence': (text) => `\`\`\`text\n${text}\`\`\`\n`,
  'comments and blank lines': (text) => `# it's a "job"\n\n${text.replaceAll('\n', ' # note\n\n')}`,
};

test.each(Object.entries(SAVINGS))('a file saved with %s reads like a clean one', (_, save) => {
  for (const name of ['job.json', 'job.yaml', 'job.txt']) {
    expect(read(save(JSON_TEXT), name)).toEqual(JOB);
    expect(read(save(YAML_TEXT), name)).toEqual(JOB);
  }
});

test('JSON may have comments and trailing commas', () => {
  expect(read('// head\n{ /* one */ "a": [1, 2,], // "two\n "b": "/* kept */", }')).toEqual({
    a: [1, 2],
    b: '/* kept */',
  });
});

test('YAML aliases become separate objects', () => {
  const { a, b } = read('a: &same { file: x }\nb: *same\n') as Record<string, object>;
  expect(b).toEqual({ file: 'x' });
  expect(b).not.toBe(a);
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', 'job, line 3, column 3: expected a comma'],
  ['{\n  "a": { "b": 1, "b": 2 }\n}', 'job, line 2, column 18: duplicate key "b"'],
  ['{ "a": [1, 2', 'job, line 1, column 13: expected a closing ]'],
  ['{ "a": 1 }\n{ "a": 2 }', 'job, line 2, column 1: there is more'],
  ['{ "a": NaN }', 'job, line 1, column 8: this is not JSON'],
  ['a:\n  b: 1\n  "b": 2\n', 'job, line 3, column 3: duplicate key "b"'],
  ['a:\n  b: 1\n\tc: 2\n', 'job, line 3, column 1: Tabs are not allowed'],
  ['a: 1\n---\na: 2\n', 'job, line 2, column 1: a job file holds one job'],
  ['a: !mystery 1\n', 'job, line 1, column 4: Unresolved tag'],
  ['a: &loop [*loop]\n', 'nested too deeply'],
  ['# nothing\n', 'job is empty'],
  ['[1, 2]', 'job is not a job'],
  ['\x7fELF\x02\0\0', 'it is not text'],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).toThrow(InputError);
});

test('whatever JSON.stringify writes is read as JSON.parse reads it', () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (value) => {
    const text = JSON.stringify(value, null, '\t');
    expect(JSON.stringify(read(text, 'job.json'))).toBe(JSON.stringify(JSON.parse(text)));
  });
  fc.assert(property, { seed: 1 });
});
