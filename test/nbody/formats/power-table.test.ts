import { describe, expect, it } from 'vitest';
import { memorySource } from '../../../src/io/byte-source.js';
import { InputError } from '../../../src/io/input-error.js';
import { readPowerTable } from '../../../src/nbody/formats/power-table.js';

const read = (text: string) => readPowerTable(memorySource('pk.dat', new TextEncoder().encode(text)));

const ROWS = '0.0001 400.5\n0.02 25000\n10 0.25\n';
const CLASS_HEADER = `# Matter power spectrum P(k) at redshift z=49
# for k=0.0001 to 10 h/Mpc,
# number of wavenumbers equal to 3
#    1:k (h/Mpc)              2:P (Mpc/h)^3
`;

describe('a power table', () => {
  const forms = {
    'with no header': ROWS,
    'from CAMB': '#   k/h    P   \n  0.100000E-03  0.400500E+03\n  0.2E-01  0.25E+05\n  0.1E+02  0.25E+00\n',
    'from CLASS': CLASS_HEADER + ROWS,
    'from early CLASS': `# Number of wavenumbers k:\n3\n# k (h/Mpc)  P (Mpc/h)^3:\n${ROWS}`,
    'from Windows': `\ufeffk\tP\r\n${ROWS.replaceAll(' ', '\t').replaceAll('\n', '\r\n')}\r\n`,
    'from Fortran, descending': '1.0D+01 2.5D-01\n2.0d-02 2.5d+04\n1.0D-04 4.005D+02',
    'with commas': `"k","P(k)"\n${ROWS.replaceAll(' ', ', ')},\n`,
    'with semicolons and decimal commas': `k;P\n${ROWS.replaceAll(' ', ';').replaceAll('.', ',')}`,
    'with tabs and decimal commas': ROWS.replaceAll(' ', '\t').replaceAll('.', ','),
    'with an index from pandas': ',kh,P_k\n0,0.0001,400.5\n1,0.02,25000\n2,10,0.25\n',
    'with its columns in another order':
      '# z P_nl P_lin k\n0 401 400.5 1e-4\n0 26000 25000 .02\n0 9 .25 10\n',
    'under a sentence': `# power spectrum, k in h/Mpc\n${ROWS}`,
    'with more columns': ROWS.replaceAll('\n', ' 7 -1 nan\n'),
    'with a title, comments and a repeated row': `2018 Planck run\n${ROWS}# end\n10 0.25 ! again\n`,
  };

  it.each(Object.entries(forms))('is read %s', async (_, text) => {
    expect(await read(text)).toMatchObject({
      k: [0.0001, 0.02, 10],
      power: [400.5, 25000, 0.25],
      isInMpc: { k: false, power: false },
    });
  });

  it.each([
    [CLASS_HEADER, [49]],
    ['# k P\n', []],
    ['# z_reio = 7.7, z = 0.5\n', [0.5]],
    ['# sigma8(z=0) = 0.81\n# redshift: 9.9e1\n', [99]],
    ['# sigma8(z=0) = 0.81, z = 2\n', [0, 2]],
    ['# sigma8(z=0) = 0.81\n# k P(z=3)\n', [3]],
  ])('finds the redshift in %j', async (header, redshifts) => {
    expect((await read(header + ROWS)).redshifts).toEqual(redshifts);
  });

  it.each([
    ['# k [1/Mpc]  P(k) [Mpc^3]', true, true],
    ['k_1_Mpc,P_Mpc3', true, true],
    ['# column 1: k in Mpc^-1\n# column 2: linear power', true, true],
    ['# k [h Mpc^-1]  P(k, z=0) [Mpc^3]', false, true],
    ['# k [h Mpc^-1]  P(k) [h^-3 Mpc^3]', false, false],
    ['# k_pivot = 0.05 1/Mpc, H0 = 67 km/s/Mpc\n# k P', false, false],
  ])('finds the units in %j', async (header, k, power) => {
    expect((await read(`${header}\n${ROWS}`)).isInMpc).toEqual({ k, power });
  });

  const transfers = '1e-5 2e7 2e7 3e7 3e7 0 2e7\n2e-5 2e7 2e7 3e7 3e7 0 2e7\n1 9e4 8e4 1 -1 0 9e4\n';

  it.each([
    ['', 'pk.dat is not a table of k and P(k)'],
    ['# k P\n1 2\n', 'pk.dat is not a table of k and P(k)'],
    [`${ROWS}20 nan\n`, 'line 4: P is NaN, but must be positive and finite'],
    [`${ROWS}20 O.1\n`, 'line 4: P is "O.1", which is not a number'],
    [`k,P\n#DIV/0!,1\n${ROWS.replaceAll(' ', ',')}`, 'line 2: k is "#DIV/0!", which is not a number'],
    [`${ROWS}#N/A 0.1\n`, 'line 4: k is "#N/A", which is not a number'],
    [`${ROWS}20`, 'line 4: the table has 2 columns, but "20" has 1'],
    [`0 1\n${ROWS}`, 'line 1: k is 0, but must be positive'],
    [
      '-3 -6.5\n-2 -3\n',
      'line 1: k is -3, but must be positive and finite: the table must hold k and P(k), not log',
    ],
    [`${ROWS}10 0.3\n`, 'line 4: k = 10 comes twice'],
    [`k P\nn/a 1\n${ROWS}`, 'line 2: k is "n/a", which is not a number'],
    [`# k P_nl\n${ROWS}`, 'holds "P_nl" rather than the linear P(k)'],
    [ROWS + ROWS, 'line 4: k turns back from 10 to 0.0001'],
    [`# k Delta2\n${ROWS}`, 'holds "Delta2" rather than the linear P(k)'],
    [`# k T(k)\n${ROWS}`, 'holds "T(k)" rather than the linear P(k)'],
    [`# k/h CDM baryon photon nu mass_nu total\n${transfers}`, 'holds transfer functions from CAMB'],
    [transfers, "is constant at small k, as CAMB's transfer functions are"],
    ['# 1:k (h/Mpc) 2:d_g 3:d_b 4:d_cdm\n1e-5 -1 -1 -1\n', 'holds transfer functions from CLASS'],
  ])('refuses %j', async (text, message) => {
    await expect(read(text)).rejects.toThrow(InputError);
    await expect(read(text)).rejects.toThrow(message);
  });
});
