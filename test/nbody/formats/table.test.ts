import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { InputError } from '../../../src/io/input-error.js';
import { readParticles } from '../../support/particle-files.js';

const pair = [
  { type: 1, id: 0n, position: [1.5, -2, 3], velocity: [4, 5, -6], mass: 0.25 },
  { type: 1, id: 1n, position: [-1, 0, 200], velocity: [0, 0.5, 1], mass: 2 },
];
const csv = 'x,y,z,vx,vy,vz,m\n1.5,-2,3,4,5,-6,0.25\n-1,0,200,0,0.5,1,2\n';
const spaced = csv.replaceAll(',', ' ');
const withHeader = (header: string, table = csv) => table.replace(/.*/, header);

it.each(
  Object.entries({
    commas: csv,
    'commas and spaces': csv.replaceAll(',', ', '),
    spaces: spaced.replaceAll(' ', '   '),
    tabs: csv.replaceAll(',', '\t'),
    'semicolons and decimal commas': csv.replaceAll(',', ';').replaceAll('.', ','),
    'tabs and decimal commas': csv.replaceAll(',', '\t').replaceAll('.', ','),
    'spaces and decimal commas': spaced.replaceAll('.', ','),
    'a byte order mark and CRLF': `\ufeff${csv.replaceAll('\n', '\r\n')}`,
    'CR and no last line end': csv.trim().replaceAll('\n', '\r'),
    'UTF-16': Buffer.from(`\ufeff${csv}`, 'utf16le'),
    gzip: gzipSync(csv),
    quotes: csv.replace(/[^,\n]+/g, '"$&"'),
    'trailing separators and empty rows': `${csv.replaceAll('\n', ',\n')},,,\n\n`,
    comments: `# Run 2, with x and y in kpc\n% 2 bodies\n${spaced.replace('0.25\n', '0.25 # the Sun\n! a planet\n')}`,
    'a title and a row of units': `Two bodies\n${csv.replace('m\n', 'm\nkpc,kpc,kpc,km/s,km/s,km/s,Msun\n')}`,
    "Fortran's exponents": spaced.replace('200', '2.0D+02').replace('0.25', '2.5d-1'),
    "numpy's header": withHeader('# x y z vx vy vz m'),
    'a header after a label': withHeader('# Columns: x, y, z, vx, vy, vz, mass', spaced),
    "pandas' index": ',x,y,z,vx,vy,vz,m\n0,1.5,-2,3,4,5,-6,0.25\n1,-1,0,200,0,0.5,1,2\n',
    'units in brackets': withHeader(
      'X [kpc] Y [kpc] Z [kpc] V_x (km/s) V_y (km/s) V_z (km/s) Mass [1e10 Msun]',
      spaced,
    ),
    'units after names': withHeader('x_kpc,y/kpc,z kpc,vx_km_s,vy km/s,vz_kms,mass_msun'),
    'indexed names': withHeader('pos[0],pos[1],pos[2],Velocities_0,Velocities_1,Velocities_2,particle_mass'),
    'another order': 'mass,vz,vy,vx,z,y,x\n0.25,-6,5,4,3,-2,1.5\n2,1,0.5,0,200,0,-1\n',
    'a repeated header': csv.replace('0.25\n', '0.25\nx,y,z,vx,vy,vz,m\n'),
    'no header, and masses last': withHeader(''),
    'no header, and masses first': '0.25 1.5 -2 3 4 5 -6\n2 -1 0 200 0 0.5 1\n',
    'no header, with ids': '0 0.25 1.5 -2 3 4 5 -6\n1 2 -1 0 200 0 0.5 1\n',
  }),
)('reads a table with %s', async (_, content) => {
  const { format, particles, warnings } = await readParticles(content);
  expect({ format, particles, warnings }).toEqual({ format: 'table', particles: pair, warnings: [] });
});

it('reads ids, types and softenings, and warns of the columns that it ignores', async () => {
  const { header, particles, warnings } = await readParticles(
    'name\tid\ttype\tx\ty\tm\teps\tnote\nM 31\t18446744073709551615\tstar\t1\t2\t3\t0.5\t\n\t7.0e0\t0\t4\t5\t6\t0\thot, 1.5 keV\n',
  );
  expect(header).toStrictEqual({
    counts: [1, 0, 0, 0, 1, 0, 0],
    cosmology: {},
    velocityExponent: 0,
    hasSoftenings: true,
  });
  expect(particles).toEqual([
    { type: 0, id: 7n, position: [4, 5, 0], velocity: [0, 0, 0], mass: 6, softening: 0 },
    { type: 4, id: 2n ** 64n - 1n, position: [1, 2, 0], velocity: [0, 0, 0], mass: 3, softening: 0.5 },
  ]);
  expect(warnings).toEqual(['these columns are ignored: "name", "note"']);
});

it.each([
  ['1 2 3\n4 5 6\n', { position: [1, 2, 3], mass: 0.5 }, 'equal ones that sum to 1'],
  [
    '1 2 3 4 5 6 7\n',
    { position: [2, 3, 4], mass: 1 },
    'taken as m x y z vx vy vz, but could be x y z vx vy vz m',
  ],
  ['1 2 3 4\n', { position: [1, 2, 3], mass: 4 }, 'taken as x y z m, but could be m x y z'],
  ['"x" "y" "m"\n"1" 2 3 4\n', { position: [2, 3, 0], mass: 4 }, 'ignored: "row number"'],
  ['id,x,y,m\nSun,1,2,3\n', { id: 0n, mass: 3 }, 'ignored: "id"'],
  ['x y z vx vy m\n1 2 3 4 5 6\n', { velocity: [4, 5, 0] }, 'no vz'],
  ['1\n-1 2 3 4\n', { mass: 4 }, 'line 1 is taken as a title'],
])('warns of what it assumes of %j', async (content, first, warning) => {
  const { particles, warnings } = await readParticles(content);
  expect(particles[0]).toMatchObject(first);
  expect(warnings).toEqual([expect.stringContaining(warning)]);
});

it.each([
  ['line 3: z is NaN', csv.replace('200', 'nan')],
  ['line 2: vx is Infinity', csv.replace('4', '1e999')],
  ['line 2: the particle has a negative mass, -0.25', csv.replace('0.25', '-0.25')],
  ['line 2: x is "1.5.", which is not a number', csv.replace('1.5', '1.5.')],
  ['line 3: x is "#N/A"', csv.replace('-1,', '#N/A,')],
  ['line 3: y is missing', csv.replace('-1,0', '-1,')],
  ['line 3: it has 6 values, but the table has 7 columns', csv.slice(0, -3)],
  ['line 2: it has 4 values, but the table has 3 columns', 'x y z\n0 0 0 1\n'],
  [
    'line 3: the table has both "1.5" and "1,200"',
    csv.replaceAll(',', ';').replace('200', '1,200').replace('0.25', '1').replace('0.5', '1'),
  ],
  ['line 2: the particle has a negative mass, -2 (with the columns as x y z m)', '-1 2 3 4\n1 2 3 -2\n'],
  ['line 2: type is "9"', 'x,y,type\n1,2,9\n'],
  ['the columns "m" and "mass" both mean m', 'x,y,m,mass\n1,2,3,4\n'],
  ['line 1: "a,b,c" has no columns x and y', 'a,b,c\n1,2,3\n'],
  ['line 1: 5 columns have no usual meaning', '1 2 3 4 5\n'],
  ['line 1: it has more than 32768 characters', `${'1 '.repeat(20000)}\n`],
  ['has no particles', 'x,y,z\n'],
  ['is in no known format', 'kind: nbody.evolve\n'],
])('refuses a table: %s', async (message, content) => {
  const error = await readParticles(content).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain(message);
});
