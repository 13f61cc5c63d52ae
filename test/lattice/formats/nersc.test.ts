import { describe, expect, it } from 'vitest';
import { randomField } from './plain-field.js';
import { nerscFile, numbersOf } from './plain-files.js';

const field = randomField([2, 2, 2, 4]);
const set = (key, value) => (text) => text.replace(new RegExp(`${key} = .*`), `${key} = ${value}`);
const without = (keys) => (text) => text.replace(new RegExp(`^(${keys}).*\n`, 'gm'), '');

const HARMLESS = {
  'CRLF line ends': (text) => text.replaceAll('\n', '\r\n'),
  'CR line ends': (text) => text.replaceAll('\n', '\r'),
  'a byte order mark': (text) => `\ufeff${text}`,
  'lower case': (text) => text.toLowerCase(),
  'no spaces': (text) => text.replaceAll(' ', ''),
  'tabs, indents and trailing blanks': (text) => text.replaceAll(' = ', '\t=  ').replace(/^.+$/gm, ' $& '),
  'no-break spaces': (text) => text.replaceAll(' ', '\u00a0'),
  'blank lines before, between and after': (text) => `\n${text.replaceAll('\n', '\n\n')}`,
  'free text': (text) =>
    text.replace('\n', '\nCREATOR = Jörg, beta=6.0\nLABEL = END_HEADER\nID =\n# a note\n'),
  'a key given twice alike': (text) => text.replace('\n', '\nDIMENSION_1 = 2\n'),
  'a checksum with 0x': (text) => text.replace('CHECKSUM = ', 'CHECKSUM = 0x00'),
  'few digits': set('PLAQUETTE', field.plaquette.toFixed(3)),
  "Fortran's exponent": set('PLAQUETTE', field.plaquette.toExponential(7).replace('e', 'D')),
  'no byte order': (text) => text.replace(/BIG|LITTLE/, ''),
  'only its size': without('DATATYPE|CHECKSUM|LINK_TRACE|PLAQUETTE|FLOATING_POINT'),
};

describe.each([
  { type: 'Float', order: 'BE', rows: 2 },
  { type: 'Float', order: 'LE', rows: 3 },
  { type: 'Double', order: 'LE', rows: 2 },
  { type: 'Double', order: 'BE', rows: 3 },
])('a header over %j', (encoding) => {
  it.each(Object.entries(HARMLESS))('reads the same with %s', async (_, edit) => {
    const clean = await numbersOf(nerscFile(field, encoding));
    expect(await numbersOf(nerscFile(field, { ...encoding, edit }))).toEqual(clean);
  });
});

it('takes the size from the user where the header has none', async () => {
  const file = nerscFile(field, { edit: without('DIMENSION') });
  await expect(numbersOf(file)).rejects.toThrow('give `lattice`');
  expect(await numbersOf(file, field.lattice)).toEqual(field.numbers);
});

it.each([
  ['no END_HEADER', without('END_HEADER')],
  ['DATATYPE = "4D_SU2_GAUGE"', set('DATATYPE', '4D_SU2_GAUGE')],
  ['FLOATING_POINT = "VAX"', set('FLOATING_POINT', 'VAX')],
  ['CHECKSUM = "\\u{1b}[2J"', set('CHECKSUM', '\u001b[2J')],
  ['PLAQUETTE = "0,59"', set('PLAQUETTE', '0,59')],
  ['lattice size "2×-2×2×4"', set('DIMENSION_2', -2)],
  ['gives DIMENSION_1 twice', (text) => text.replace('\n', '\nDIMENSION_1 = 4\n')],
  ['states the checksum 00001234, but', set('CHECKSUM', 1234)],
  ['states the link trace 0.99, but', set('LINK_TRACE', 0.99)],
  // The checksum cannot see that two extents have changed places.
  ['states the plaquette', (text) => set('DIMENSION_4', 2)(set('DIMENSION_1', 4)(text))],
  [
    'states the plaquette',
    (text) => without('CHECKSUM')(set('PLAQUETTE', (field.plaquette + 1e-9).toFixed(10))(text)),
  ],
])('refuses a bad header, saying: %s', async (cause, edit) => {
  await expect(numbersOf(nerscFile(field, { edit }))).rejects.toThrow(cause);
});
