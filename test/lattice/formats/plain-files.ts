/** Each format written number by number from its description, sharing nothing with the product's writers. */
import { crc32 } from 'node:zlib';
import { memorySource } from '../../../src/io/byte-source.js';
import { openConfiguration } from '../../../src/lattice/formats/read.js';
import { sitesOf } from './plain-field.js';

const SIZES = { UInt32: 4, Float: 4, Double: 8 };

function packed(numbers, type, order) {
  const bytes = Buffer.alloc(numbers.length * SIZES[type]);
  numbers.forEach((number, index) => bytes[`write${type}${order}`](number, index * SIZES[type]));
  return bytes;
}

function wordsOf(bytes, order) {
  return Array.from({ length: bytes.length / 4 }, (_, index) => bytes[`readUInt32${order}`](4 * index));
}

function rotatedSums(words) {
  const rotated = (word, by) => ((word * 2 ** by) % 2 ** 32) + Math.floor(word / 2 ** (32 - by));
  return [29, 31].map(
    (period) => words.reduce((sum, word, index) => sum ^ rotated(word, index % period), 0) >>> 0,
  );
}

function linkBytes(field, { type = 'Double', order = 'BE', rows = 3 }) {
  return packed(field.links.map((link) => link.slice(0, rows)).flat(3), type, order);
}

/** `edit` rewrites the header's text. */
export function nerscFile(field, { type = 'Double', order = 'BE', rows = 3, edit = (text) => text } = {}) {
  const links = linkBytes(field, { type, order, rows });
  const lines = [
    'BEGIN_HEADER',
    `DATATYPE = 4D_SU3_GAUGE${rows === 3 ? '_3x3' : ''}`,
    ...field.lattice.map((extent, axis) => `DIMENSION_${axis + 1} = ${extent}`),
    `CHECKSUM = ${(wordsOf(links, order).reduce((sum, word) => sum + word) % 2 ** 32).toString(16)}`,
    `LINK_TRACE = ${field.linkTrace.toFixed(10)}`,
    `PLAQUETTE = ${field.plaquette.toFixed(10)}`,
    `FLOATING_POINT = IEEE${8 * SIZES[type]}${order === 'BE' ? 'BIG' : 'LITTLE'}`,
    'END_HEADER',
  ];
  return Buffer.concat([Buffer.from(edit(`${lines.join('\n')}\n`)), links]);
}

export function milcFile(field, { order = 'LE', old = false, orderFlag = 0 } = {}) {
  const links = linkBytes(field, { type: 'Float', order });
  const words = old
    ? [59354, ...field.lattice, 0, 0]
    : [20103, ...field.lattice, ...Array(16).fill(0), orderFlag, ...rotatedSums(wordsOf(links, order))];
  return Buffer.concat([packed(words, 'UInt32', order), links]);
}

export function openQcdFile(field) {
  const [nx, ny, nz, nt] = field.lattice;
  const links = sitesOf([nz, ny, nx, nt])
    .filter(([z, y, x, t]) => (x + y + z + t) % 2 === 1)
    .map(([z, y, x, t]) => [x, y, z, t])
    .map((site) =>
      [3, 0, 1, 2].map((mu) => [field.link(site, mu), field.link(field.shift(site, mu, -1), mu)]),
    );
  return Buffer.concat([
    packed([nt, nx, ny, nz], 'UInt32', 'LE'),
    packed([3 * field.plaquette, ...links.flat(5)], 'Double', 'LE'),
  ]);
}

/** The contents of a field's LIME records by type, to be picked from and passed to `limeFile`. */
export function limeContents(field, { type = 'Double', rows = 3 } = {}) {
  const links = linkBytes(field, { type, rows });
  const siteBytes = 24 * rows * SIZES[type];
  const crcs = sitesOf(field.lattice).map((_, site) =>
    crc32(links.subarray(site * siteBytes, (site + 1) * siteBytes)),
  );
  const [suma, sumb] = rotatedSums(crcs).map((sum) => sum.toString(16));
  const extents = field.lattice
    .map((extent, axis) => `<l${'xyzt'[axis]}> ${extent} </l${'xyzt'[axis]}>`)
    .join('\n');
  return {
    format: [
      'ildg-format',
      `<field>su3gauge</field><rows>${rows}</rows><precision>${8 * SIZES[type]}</precision>${extents}`,
    ],
    file: ['scidac-private-file-xml', `<dims>${field.lattice.join(' ')} </dims><volfmt>0</volfmt>\0`],
    ildgLinks: ['ildg-binary-data', links],
    scidacLinks: ['scidac-binary-data', links],
    checksum: ['scidac-checksum', `<suma>${suma}</suma><sumb>${sumb}</sumb>`],
  };
}

export function limeFile(...records) {
  const parts = records.flatMap(([type, content]) => {
    const bytes = Buffer.from(content);
    const header = packed([0x456789ab, 0x1c000, 0, bytes.length], 'UInt32', 'BE');
    return [header, Buffer.from(type.padEnd(128, '\0')), bytes, Buffer.alloc(-bytes.length & 7)];
  });
  return Buffer.concat(parts);
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

export function open(bytes, lattice?) {
  return openConfiguration(memorySource('sample', bytes), lattice);
}

export async function numbersOf(bytes, lattice?) {
  const slices = await collect((await open(bytes, lattice)).slices());
  return Float64Array.from(slices.flatMap((slice) => [...slice]));
}
