import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { memorySource } from '../../../src/io/byte-source.js';
import { InputError } from '../../../src/io/input-error.js';
import { openConfiguration } from '../../../src/lattice/formats/read.js';
import { randomField } from './plain-field.js';
import { limeContents, limeFile, milcFile, nerscFile, numbersOf, open, openQcdFile } from './plain-files.js';

/** Four different extents, so that no two axes can be mistaken for each other. */
const field = randomField([4, 2, 6, 8]);
const small = randomField([2, 2, 2, 4]);
const lime = limeContents(small);

function ildgFile(source, options?) {
  const { format, ildgLinks, checksum } = limeContents(source, options);
  return limeFile(format, ildgLinks, checksum);
}

function scidacFile(source) {
  const { file, scidacLinks, checksum } = limeContents(source, { type: 'Float' });
  return limeFile(file, scidacLinks, checksum);
}

const FORMS = [
  ['nersc', 'double', 'big', nerscFile],
  ['nersc', 'double', 'little', (source) => nerscFile(source, { order: 'LE', rows: 2 })],
  ['nersc', 'single', 'big', (source) => nerscFile(source, { type: 'Float', rows: 2 })],
  ['nersc', 'single', 'little', (source) => nerscFile(source, { type: 'Float', order: 'LE' })],
  ['ildg', 'double', 'big', ildgFile],
  ['ildg', 'single', 'big', (source) => ildgFile(source, { type: 'Float', rows: 2 })],
  ['scidac', 'single', 'big', scidacFile],
  ['milc', 'single', 'little', milcFile],
  ['milc', 'single', 'big', (source) => milcFile(source, { order: 'BE' })],
  ['milc', 'single', 'little', (source) => milcFile(source, { old: true })],
  ['milc', 'single', 'big', (source) => milcFile(source, { old: true, order: 'BE' })],
  ['openqcd', 'double', 'little', openQcdFile],
];

function largestDifference(a, b) {
  expect(a.length).toBe(b.length);
  return a.reduce((most, value, index) => Math.max(most, Math.abs(value - b[index])), 0);
}

describe.each(FORMS)('%s in %s precision, %s-endian (form %#)', (format, precision, byteOrder, fileOf) => {
  const file = fileOf(small);

  it('gives the links in the canonical order, and their averages', async () => {
    const bytes = fileOf(field);
    const rounding = precision === 'single' ? 2e-7 : 1e-14;
    const configuration = await open(bytes);
    expect(configuration).toMatchObject({ format, precision, byteOrder, lattice: field.lattice });
    expect(largestDifference(await numbersOf(bytes), field.numbers)).toBeLessThan(rounding);
    const { plaquette, linkTrace } = await configuration.verify();
    expect(largestDifference([plaquette, linkTrace], [field.plaquette, field.linkTrace])).toBeLessThan(
      rounding,
    );
  });

  it('is refused on opening when cut short, too long, or not the lattice given', async () => {
    const cut = fc.asyncProperty(fc.nat(file.length - 1), async (length) => {
      await expect(open(file.subarray(0, length))).rejects.toThrow(InputError);
    });
    await fc.assert(cut, { seed: 1, numRuns: 50 });
    await expect(open(file.subarray(0, -100))).rejects.toThrow(/^sample is truncated/);
    await expect(open(Buffer.concat([file, Buffer.alloc(8)]))).rejects.toThrow('too long');
    await expect(open(file, [2, 2, 4, 2])).rejects.toThrow(
      'holds a 2×2×2×4 lattice, but `lattice` says 2×2×4×2',
    );
  });

  it('never gives other links after a bit has flipped', async () => {
    const intact = await numbersOf(file);
    const { checksum } = await open(file);
    const places = fc.oneof(fc.nat(400), fc.nat(file.length - 1));
    const flip = fc.asyncProperty(places, fc.nat(7), async (place, bit) => {
      const damaged = Buffer.from(file);
      damaged[place] ^= 1 << bit;
      const outcome = await numbersOf(damaged).catch((error) => error);
      if (outcome instanceof InputError) return;
      expect(largestDifference(outcome, intact)).toBeLessThanOrEqual(checksum ? 0 : 2e-5);
    });
    await fc.assert(flip, { seed: 2, numRuns: 150 });
  });
});

describe('links', () => {
  const withLink = (index, change) => ({
    ...small,
    links: small.links.with(index, change(small.links[index])),
  });
  const mapNumbers = (change) => (link) => link.map((row) => row.map((entry) => entry.map(change)));

  it.each([
    ['holds a number that is not finite', (link) => link.with(2, link[2].with(0, [NaN, 0]))],
    ['is not in SU(3): it is zero', mapNumbers(() => 0)],
    ['is not in SU(3): it misses by', mapNumbers((number) => 1.001 * number)],
    ['is not in SU(3): it misses by 2.0', ([a, b, c]) => [b, a, c]],
  ])('are refused, even under a correct checksum, where one %s', async (cause, change) => {
    const file = milcFile(withLink(4 * (1 + 2 * 2 + 8) + 3, change));
    await expect(numbersOf(file)).rejects.toThrow(
      `sample is corrupt: the t link at site (1, 0, 1, 1) ${cause}`,
    );
  });

  it('may be zero across an open boundary', async () => {
    const openField = randomField([2, 4, 2, 4], 3, { open: true });
    expect(await numbersOf(openQcdFile(openField))).toEqual(openField.numbers);
  });

  it('must give the plaquette that openQCD stored', async () => {
    const file = openQcdFile({ ...small, plaquette: small.plaquette + 1e-10 });
    await expect(numbersOf(file)).rejects.toThrow('its header states the plaquette');
  });

  it('are blamed on the checksum first, and the last slice is withheld', async () => {
    const file = milcFile(small);
    const { checksum } = await open(file);
    await expect(numbersOf(Buffer.from(file).fill(0, 200, 300))).rejects.toThrow(
      new RegExp(`states the checksum ${checksum}, but its links give \\w{8} \\w{8}$`),
    );

    file[96] ^= 1;
    const slices = (await open(file)).slices()[Symbol.asyncIterator]();
    for (let t = 0; t < 3; t++) await slices.next();
    await expect(slices.next()).rejects.toThrow('checksum');
  });

  it('are read a slice at a time, and not on opening', async () => {
    const source = memorySource('sample', milcFile(field));
    let bytesRead = 0;
    const read = (offset, length) => {
      bytesRead += length;
      return source.read(offset, length);
    };
    const configuration = await openConfiguration({ ...source, read });
    expect(bytesRead).toBeLessThan(1000);
    bytesRead = 0;
    await configuration.slices()[Symbol.asyncIterator]().next();
    expect(bytesRead).toBe(4 * 2 * 6 * 72 * 4);
  });
});

it('reads a bare LIME record once its size is given', async () => {
  const file = limeFile(lime.ildgLinks);
  await expect(open(file)).rejects.toThrow('does not state its size: give `lattice`');
  await expect(open(file, [2, 2, 2, 6])).rejects.toThrow(
    'takes 13824 in single precision or 27648 in double',
  );
  expect(await numbersOf(file, small.lattice)).toEqual(small.numbers);
});

it.each([
  ['is empty', Buffer.alloc(0)],
  ['no known format', Buffer.from('kind: lattice.hmc\nspec: {}\n')],
  ['no known format', Buffer.alloc(1000)],
  ['compressed with gzip', gzipSync(milcFile(small))],
  ['site list', milcFile(small, { orderFlag: 1 })],
  ['cannot have the lattice size "0×2×2×4"', milcFile({ ...small, lattice: [0, 2, 2, 4] })],
  ['cannot have the lattice size', milcFile({ ...small, lattice: [2 ** 32 - 1, 2, 2, 4] })],
  ['too large to read', milcFile({ ...small, lattice: [4096, 4096, 4096, 4] })],
  ['no ildg-binary-data', limeFile(lime.format)],
  ['holds 2 fields', limeFile(lime.format, lime.ildgLinks, lime.ildgLinks)],
  ['two lattice sizes', limeFile([lime.file[0], '<dims>2 2 4 2</dims>'], lime.format, lime.ildgLinks)],
  ['several parts', limeFile([lime.file[0], '<volfmt>2</volfmt>'], lime.scidacLinks)],
  ['"su2gauge", not SU(3)', limeFile(['ildg-format', '<field>su2gauge</field>'], lime.ildgLinks)],
  [
    'not SU(3)',
    limeFile(['scidac-private-record-xml', '<datatype>USQCD_F3_DiracFermion</datatype>'], lime.scidacLinks),
  ],
  ['no readable <sumb>', limeFile(lime.format, lime.ildgLinks, ['scidac-checksum', '<suma>1</suma>'])],
])('says of an unusable file: %s', async (cause, file) => {
  await expect(open(file)).rejects.toThrow(cause);
});
