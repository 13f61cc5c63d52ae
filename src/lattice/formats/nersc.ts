/** The NERSC archive format: `KEY = value` lines between BEGIN_HEADER and END_HEADER, then the links. */
import type { ByteSource } from '../../io/byte-source.js';
import { quoted } from '../../io/quoted.js';
import type { Extents } from '../extents.js';
import { hexadecimal, nerscChecksum, parseSum } from './checksums.js';
import type { FieldToWrite } from './configuration.js';
import { bytesPerSite, type Encoding, numbersIn, reordered } from './encoding.js';
import {
  checkFileSize,
  type Layout,
  linkBytes,
  type Reader,
  refusal,
  settleLattice,
  type Stated,
} from './layout.js';
import { distanceFromSu3, withThirdRows } from './links.js';
import { storedSlices } from './stored-slices.js';

const LONGEST_HEADER = 65536;
const AXES = [1, 2, 3, 4];

/** Read as Latin-1, in which a character is a byte, and a UTF-8 byte order mark is these three. */
const BEGINNING = /^(\xef\xbb\xbf)?\s*BEGIN_HEADER/i;
const ENDING = /[\r\n][ \t]*END_HEADER[ \t]*(\r?\n|\r)/i;

function latin1(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString('latin1');
}

export const nerscReader: Reader = {
  recognises: (head) => BEGINNING.test(latin1(head)),

  async layout(source, given) {
    const bytes = await source.read(0, LONGEST_HEADER);
    const text = latin1(bytes);
    const ending = ENDING.exec(text);
    if (!ending) throw refusal(source, 'is truncated or corrupt: its NERSC header has no END_HEADER line');
    const header = new Header(source, new TextDecoder().decode(bytes.subarray(0, ending.index)));
    const lattice = settleLattice(source, header.extents(), given);
    const sum = header.parsed('CHECKSUM', 'a 32-bit hexadecimal number', parseSum);

    const { offset, ...shape } = locateLinks(source, header, lattice, text, ending.index + ending[0].length);
    const layout: Layout = checkFileSize(source, {
      format: 'nersc',
      lattice,
      offset,
      ...shape,
      byteOrder: 'big',
      checksum: sum === undefined ? undefined : { stated: [sum], start: nerscChecksum },
      stated: {
        plaquette: header.parsed('PLAQUETTE', 'a number', parseStated),
        linkTrace: header.parsed('LINK_TRACE', 'a number', parseStated),
      },
    });
    return {
      ...layout,
      byteOrder: header.floatingPoint()?.byteOrder ?? (await byteOrderOfLinks(source, layout)),
    };
  },
};

class Header {
  private readonly values = new Map<string, Set<string>>();

  constructor(
    private readonly source: ByteSource,
    text: string,
  ) {
    for (const line of text.split(/[\r\n]+/)) {
      const [name = '', ...rest] = line.toUpperCase().split('=');
      const key = name.trim();
      const value = rest.join('=').trim();
      if (value) this.values.set(key, (this.values.get(key) ?? new Set<string>()).add(value));
    }
  }

  /** Undefined where the key is absent or empty. A value that `parse` does not take is refused. */
  parsed<T>(key: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const [text, other] = this.values.get(key) ?? [];
    if (text === undefined) return undefined;
    if (other !== undefined) {
      throw refusal(this.source, `gives ${key} twice in its header, as ${quoted(text)} and ${quoted(other)}`);
    }
    const value = parse(text);
    if (value !== undefined) return value;
    throw refusal(this.source, `has ${key} = ${quoted(text)} in its header, which must be ${expected}`);
  }

  /** Undefined unless all four are there. */
  extents(): string[] | undefined {
    const extents = AXES.flatMap((axis) => this.parsed(`DIMENSION_${axis}`, 'an extent', String) ?? []);
    return extents.length === AXES.length ? extents : undefined;
  }

  rows(): Encoding['rows'] | undefined {
    return this.parsed('DATATYPE', '4D_SU3_GAUGE or 4D_SU3_GAUGE_3x3', (text) => {
      if (text === '4D_SU3_GAUGE') return 2;
      return text === '4D_SU3_GAUGE_3X3' ? 3 : undefined;
    });
  }

  floatingPoint(): Partial<Encoding> | undefined {
    return this.parsed<Partial<Encoding>>(
      'FLOATING_POINT',
      'IEEE32 or IEEE64, bare, BIG or LITTLE',
      (text) => {
        const [, bits, order] = /^IEEE(32|64)(BIG|LITTLE)?$/.exec(text) ?? [];
        if (!bits) return undefined;
        const precision = bits === '32' ? 'single' : 'double';
        return order ? { precision, byteOrder: order === 'BIG' ? 'big' : 'little' } : { precision };
      },
    );
  }
}

/** Fortran writes its exponent with a D. */
function parseStated(text: string): Stated | undefined {
  const match = /^([+-]?(?=\.?\d)\d*(?:\.(\d*))?)(?:[DE]([+-]?\d+))?$/.exec(text);
  if (!match) return undefined;
  const [, mantissa = '', decimals = '', exponent = '0'] = match;
  return { value: Number(`${mantissa}e${exponent}`), resolution: 10 ** (Number(exponent) - decimals.length) };
}

/**
 * The file's size settles what the header leaves open: the four shapes of a link all differ in size, and
 * blank lines may follow END_HEADER. If nothing fits, the answer is the first guess, for the error to quote.
 */
function locateLinks(source: ByteSource, header: Header, lattice: Extents, text: string, headerEnd: number) {
  const statedRows = header.rows();
  const statedPrecision = header.floatingPoint()?.precision;
  const placed = (rows: Encoding['rows'], precision: Encoding['precision']) => ({
    rows: statedRows ?? rows,
    precision: statedPrecision ?? precision,
    offset: headerEnd,
  });

  for (const shape of [placed(2, 'single'), placed(3, 'single'), placed(2, 'double'), placed(3, 'double')]) {
    const offset = source.size - linkBytes(lattice, shape);
    const isInHeader = offset >= headerEnd && offset <= text.length;
    if (isInHeader && /^([ \t\r]*\n)*$/.test(text.slice(headerEnd, offset))) return { ...shape, offset };
  }
  return placed(2, 'single');
}

/** A bare IEEE32 is little-endian to Grid and big-endian to older codes. Only one order gives SU(3) links. */
async function byteOrderOfLinks(source: ByteSource, layout: Layout): Promise<Encoding['byteOrder']> {
  const little: Encoding = { ...layout, byteOrder: 'little' };
  const numbers = numbersIn(
    reordered(await source.read(layout.offset, bytesPerSite(layout)), little),
    little,
  );
  return distanceFromSu3(layout.rows === 2 ? withThirdRows(numbers) : numbers, 0) < 0.01 ? 'little' : 'big';
}

/** Goes over the field twice, because the checksum comes first. */
export async function* writeNersc(field: FieldToWrite): AsyncGenerator<Uint8Array> {
  const checksum = nerscChecksum();
  for await (const { stored, native } of storedSlices(field)) checksum.add(stored, native);

  const lines = [
    'BEGIN_HEADER',
    'HDR_VERSION = 1.0',
    'DATATYPE = 4D_SU3_GAUGE_3x3',
    'STORAGE_FORMAT = 1.0',
    ...field.lattice.map((extent, axis) => `DIMENSION_${axis + 1} = ${extent}`),
    `LINK_TRACE = ${field.linkTrace.toFixed(12)}`,
    `PLAQUETTE = ${field.plaquette.toFixed(12)}`,
    ...AXES.map((axis) => `BOUNDARY_${axis} = PERIODIC`),
    `CHECKSUM = ${hexadecimal(...checksum.sums())}`,
    'ENSEMBLE_ID = ergodic',
    'ENSEMBLE_LABEL = ergodic',
    `SEQUENCE_NUMBER = ${field.step}`,
    'CREATOR = Ergodic',
    'CREATOR_HARDWARE = unrecorded',
    'CREATION_DATE = unrecorded',
    'ARCHIVE_DATE = unrecorded',
    'FLOATING_POINT = IEEE64BIG',
    'END_HEADER',
  ];
  yield new TextEncoder().encode(`${lines.join('\n')}\n`);
  for await (const { stored } of storedSlices(field)) yield stored;
}
