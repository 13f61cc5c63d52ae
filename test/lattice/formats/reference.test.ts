import { describe, expect, it } from 'vitest';
import { fileSource } from '../../../src/io/byte-source.js';
import { openConfiguration } from '../../../src/lattice/formats/read.js';
import { hasReferenceData, referenceFile } from '../../support/reference-data.js';

const OPENQCD = 'openQCD_qcd1_ob_L8T8_b12.0_c1.1329_k0.07n1';
const BARE = 'wilson_b5.7_k0.141139_conf_00000100.ildg';

// The values come from independent NumPy code, and from the files' own headers.
const FILES = [
  ['lat.sample.l4444', 'milc', [4, 4, 4, 4], 0.5948501589, 0.6467587374, '02352c05 d137321d'],
  ['lat.sample.l4444.ildg', 'ildg', [4, 4, 4, 4], 0.5948501589, 0.6467587374, '37affb9c 2fc07bbf'],
  ['lat.sample.l4444.scidac', 'scidac', [4, 4, 4, 4], 0.5948501589, 0.6467587374, '37affb9c 2fc07bbf'],
  ['lat.sample.l4448', 'milc', [4, 4, 4, 8], 0.5690557244, 0.0692165901, '13f3b413 161f7dde'],
  ['lat.sample.l4448.foreign', 'ildg', [4, 4, 4, 8], 0.5690557244, 0.0692165901, undefined],
  ['lat.sample.l4448.gf', 'milc', [4, 4, 4, 8], 0.5690557259, 0.7514661838, '092a1404 01416736'],
  ['t_nersc.cfg', 'nersc', [4, 4, 4, 4], 0.0382422893, 0.4630322098, '717938df'],
  ['nersc.l8t4b3360', 'nersc', [8, 8, 8, 4], 0.5038664469, 0.0054060839, 'b379560a'],
  ['conf.00200', 'ildg', [4, 4, 4, 4], 0.5710771116945, -0.0047031551, '0a3b09c8 d7a6d9a1'],
  [OPENQCD, 'openqcd', [8, 8, 8, 8], 0.76658452, -0.0009877947, undefined],
  [BARE, 'ildg', [4, 4, 4, 4], 0.5658002268, 0.0076297577, undefined],
] as const;

async function open(name, lattice?) {
  return openConfiguration(await fileSource(referenceFile(`gauge/${name}`)), lattice);
}

describe.skipIf(!hasReferenceData)('configurations written by other codes', () => {
  it.each(FILES)('reads %s', async (name, format, lattice, plaquette, linkTrace, checksum) => {
    const configuration = await open(name, name === BARE ? lattice : undefined);
    expect(configuration).toMatchObject({ format, lattice, checksum });
    const averages = await configuration.verify();
    expect(Math.abs(averages.plaquette - plaquette)).toBeLessThan(1e-10);
    expect(Math.abs(averages.linkTrace - linkTrace)).toBeLessThan(1e-10);
  });

  it('refuses the MILC sample that was stored wrongly', async () => {
    await expect((await open('lat.sample.5p7')).verify()).rejects.toThrow(
      /lat.sample.5p7 is corrupt: it states the checksum 2e218ab1 2d188e6b, but its links give \w{8} \w{8}/,
    );
  });

  it('asks for the size of a bare record, and notices a wrong one of the same length', async () => {
    await expect(open(BARE)).rejects.toThrow('give `lattice`');
    await expect((await open(BARE, [4, 4, 4, 8])).verify()).rejects.toThrow(
      /the x link at site \(0, 0, 0, 0\)/,
    );
  });
});
