import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { writeConfiguration } from '../../../src/lattice/formats/write.js';
import { randomField } from './plain-field.js';
import { collect, limeContents, limeFile, nerscFile, numbersOf, open } from './plain-files.js';

const field = randomField([2, 4, 2, 6]);

async function written(format, source) {
  return Buffer.concat(await collect(writeConfiguration(format, source)));
}

describe.each(['nersc', 'ildg'])('%s', (format) => {
  it('comes back bit for bit, for any lattice', async () => {
    const extent = fc.integer({ min: 1, max: 4 });
    const property = fc.asyncProperty(
      fc.tuple(extent, extent, extent, extent),
      fc.nat(),
      async (lattice, seed) => {
        const original = randomField(lattice, seed);
        const file = await written(format, original);
        expect(await open(file)).toMatchObject({ format, lattice, precision: 'double', rows: 3 });
        expect(await numbersOf(file)).toEqual(original.numbers);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it('will not write slices that do not make up the lattice', async () => {
    await expect(written(format, { ...field, lattice: [2, 4, 2, 8] })).rejects.toThrow('2×4×2×8');
    await expect(written(format, { ...field, lattice: [2, 2, 2, 6] })).rejects.toThrow('2×2×2×6');
  });
});

it('writes the NERSC keys that Grid and Chroma parse, and nothing that varies between runs', async () => {
  const [header, links] = (await written('nersc', field)).toString('latin1').split('END_HEADER\n');
  const [plainHeader, plainLinks] = nerscFile(field).toString('latin1').split('END_HEADER\n');
  expect(links).toBe(plainLinks);
  expect(header).toBe(`BEGIN_HEADER
HDR_VERSION = 1.0
DATATYPE = 4D_SU3_GAUGE_3x3
STORAGE_FORMAT = 1.0
DIMENSION_1 = 2
DIMENSION_2 = 4
DIMENSION_3 = 2
DIMENSION_4 = 6
LINK_TRACE = ${field.linkTrace.toFixed(12)}
PLAQUETTE = ${field.plaquette.toFixed(12)}
BOUNDARY_1 = PERIODIC
BOUNDARY_2 = PERIODIC
BOUNDARY_3 = PERIODIC
BOUNDARY_4 = PERIODIC
CHECKSUM = ${/CHECKSUM = (\w+)/.exec(plainHeader)[1].padStart(8, '0')}
ENSEMBLE_ID = ergodic
ENSEMBLE_LABEL = ergodic
SEQUENCE_NUMBER = 10
CREATOR = Ergodic
CREATOR_HARDWARE = unrecorded
CREATION_DATE = unrecorded
ARCHIVE_DATE = unrecorded
FLOATING_POINT = IEEE64BIG
`);
});

it('writes the ILDG records in the order and messages of QIO', async () => {
  const file = await written('ildg', field);
  const records = [];
  for (let start = 0; start < file.length;) {
    const length = Number(file.readBigUInt64BE(start + 8));
    const type = file.toString('latin1', start + 16, start + 144).replaceAll('\0', '');
    records.push({
      start,
      type,
      flags: file.readUInt16BE(start + 6),
      content: file.subarray(start + 144, start + 144 + length),
    });
    start += 144 + 8 * Math.ceil(length / 8);
  }
  expect(records.map(({ type, flags }) => [type, flags])).toEqual([
    ['scidac-private-file-xml', 0x8000],
    ['scidac-file-xml', 0x4000],
    ['scidac-private-record-xml', 0x8000],
    ['scidac-record-xml', 0],
    ['ildg-format', 0],
    ['ildg-data-lfn', 0],
    ['ildg-binary-data', 0],
    ['scidac-checksum', 0x4000],
  ]);

  const plain = limeContents(field);
  const plainFile = await open(limeFile(plain.format, plain.ildgLinks, plain.checksum));
  expect(records[6].content.equals(plain.ildgLinks[1])).toBe(true);
  expect((await open(file)).checksum).toBe(plainFile.checksum);
  expect(`${records[2].content}`).toContain('<date>Thu Jan  1 00:00:00 1970 UTC</date>');
  expect(`${records[3].content}`).toContain(`<plaq>${field.plaquette.toFixed(12)}</plaq>`);
  await expect(open(file.subarray(0, records[7].start))).rejects.toThrow('without its checksum record');
});
