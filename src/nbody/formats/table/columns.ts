/** What the columns of a table mean: by their names, or else by their number. */
import { fieldsOf, type Separator, separatorOf } from './fields.js';

export type Column = 'x' | 'y' | 'z' | 'vx' | 'vy' | 'vz' | 'm' | 'id' | 'type' | 'eps';

/** For each field of a row. One that is not used is undefined. */
export type Reading = (Column | undefined)[];

const AXES = ['x', 'y', 'z'] as const;

/** Of names in lower case with only letters and digits. px is left out, as it may be a momentum. */
const NAMES: [Column, RegExp][] = [
  ...AXES.flatMap((axis, index): [Column, RegExp][] => [
    [
      axis,
      RegExp(
        `^(?:(?:r|pos|positions?|coords?|coordinates?)?${axis}|${axis}(?:pos|position|coord|0)|(?:pos|positions?|coords?|coordinates?)${index})$`,
      ),
    ],
    [
      `v${axis}`,
      RegExp(
        `^(?:(?:v|vel|velocity|velocities)${axis}|v${axis}0|${axis}(?:v|vel|velocity|dot)|(?:vel|velocity|velocities)${index})$`,
      ),
    ],
  ]),
  ['m', /^(?:m|mass|masses)$/],
  ['id', /^(?:ids?|pid|iord)$/],
  ['type', /^(?:p|part)?type$/],
  ['eps', /^(?:eps|epsilon|soft|softenings?|softeninglength)$/],
];

const BRACKETED = /\[[^[\]]*\]|\([^()]*\)|\{[^{}]*\}/g;
/** As in x/kpc, vx_km_s and "mass in Msun". */
const UNIT =
  /(?:\/.*|\sin\s.*|[_\s](?:[ckm]?m|c?[km]?pc|au|ly|k?g|[km]?m_?s|au_\w+|m_?sun|m_?sol|1e10\w*)(?:_?h|\/.*)?)$/;

const LONGEST_NAME = 100;

export function columnNamed(name: string): Column | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  const bare = name.toLowerCase().replace(/^\d+[:.]|^particle[_\s]?/, '');
  const keys = [bare, bare.replace(UNIT, '')].map((key) => key.replace(/[^a-z0-9]/g, ''));
  return NAMES.find(([, pattern]) => keys.some((key) => pattern.test(key)))?.[0];
}

/**
 * The names on a line, without units in brackets, and without a start such as "columns:".
 * Its separator need not be that of the rows: numpy writes the header as it is given.
 */
export function namesOn(line: string): { names: string[]; separator: Separator } {
  const text = line
    .replace(/(?<=\w)\[([0-2xyz])\]/g, '$1')
    .replace(BRACKETED, '')
    .replace(/^[a-z\s]+:\s/i, '');
  const loose = separatorOf(text);
  const separator = loose === ' ' && text.includes('\t') ? '\t' : loose;
  const names = fieldsOf(text, separator);
  return isHeader(names) ? { names, separator } : { names: fieldsOf(text, loose), separator: loose };
}

export function isHeader(names: string[]): boolean {
  const columns = names.map(columnNamed);
  return columns.includes('x') && columns.includes('y');
}

const PHASE: Reading = ['x', 'y', 'z', 'vx', 'vy', 'vz'];

/** For a table with no header, by its number of columns. The first that the numbers allow is taken. */
export const CONVENTIONS = new Map<number, Reading[]>([
  [2, [['x', 'y']]],
  [3, [[...AXES]]],
  [
    4,
    [
      [...AXES, 'm'],
      ['m', ...AXES],
    ],
  ],
  [6, [PHASE]],
  [
    7,
    [
      ['m', ...PHASE],
      [...PHASE, 'm'],
    ],
  ],
  [
    8,
    [
      ['id', 'm', ...PHASE],
      ['id', ...PHASE, 'm'],
      ['m', ...PHASE, 'eps'],
      [...PHASE, 'm', 'eps'],
    ],
  ],
]);
