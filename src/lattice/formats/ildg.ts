/** ILDG and SciDAC files: big-endian links in one LIME record, described by XML in the records around it. */
import type { ByteSource } from '../../io/byte-source.js';
import { quoted } from '../../io/quoted.js';
import { describeExtents, type Extents } from '../extents.js';
import { hexadecimal, parseSum, scidacChecksum } from './checksums.js';
import type { FieldToWrite } from './configuration.js';
import { bytesPerSite, type Encoding, FULL_BIG_ENDIAN } from './encoding.js';
import { linkBytes, type Reader, refusal, settleLattice } from './layout.js';
import {
  BEGINS_MESSAGE,
  ENDS_MESSAGE,
  isLime,
  type LimeRecord,
  limeRecords,
  recordHeader,
  textOf,
  textRecord,
} from './lime.js';
import { storedSlices } from './stored-slices.js';

const PRECISION_BITS = { single: '32', double: '64' };
const PRECISIONS = ['single', 'double'] as const;
/** Codes name SU(3) links in many ways, so it is the other fields that are known by name. */
const OTHER_FIELD = /fermion|propagator|colou?rvector|^(?!su3)\w+gauge$/i;

/** An element's text, by pattern: real files hold XML that no parser accepts. */
function element(xml: string | undefined, name: string): string | undefined {
  return new RegExp(`<(?:\\w+:)?${name}\\s*>([^<]*)<`).exec(xml ?? '')?.[1]?.trim();
}

export const ildgReader: Reader = {
  recognises: isLime,

  async layout(source, given) {
    const records = await limeRecords(source);
    const xmlOf = async (type: string) => {
      const record = records.find((candidate) => candidate.type === type);
      return record && (await textOf(source, record));
    };
    const ildgXml = await xmlOf('ildg-format');
    const fileXml = await xmlOf('scidac-private-file-xml');
    const recordXml = await xmlOf('scidac-private-record-xml');
    const checksumXml = await xmlOf('scidac-checksum');

    const links = linksRecord(source, records);
    if (recordXml !== undefined && links === records.at(-1) && !(links.flags & ENDS_MESSAGE)) {
      throw refusal(source, 'is truncated: it ends after its links, without its checksum record');
    }
    checkIsWholeGaugeField(source, ildgXml, fileXml, recordXml);
    const lattice = settleLattice(source, statedExtents(source, ildgXml, fileXml), given);
    const encoding = encodingOf(source, lattice, links, ildgXml);
    const isScidac = ildgXml === undefined && (fileXml !== undefined || links.type === 'scidac-binary-data');
    const start = () => scidacChecksum(bytesPerSite(encoding));
    return {
      format: isScidac ? 'scidac' : 'ildg',
      lattice,
      ...encoding,
      offset: links.offset,
      checksum: checksumXml === undefined ? undefined : { stated: statedSums(source, checksumXml), start },
    };
  },
};

function linksRecord(source: ByteSource, records: LimeRecord[]): LimeRecord {
  const binary = records.filter(({ type }) => type === 'ildg-binary-data' || type === 'scidac-binary-data');
  const [links] = binary;
  if (!links) {
    throw refusal(
      source,
      'is truncated or no configuration: it has no ildg-binary-data or scidac-binary-data record',
    );
  }
  if (binary.length > 1)
    throw refusal(source, `holds ${binary.length} fields, where a configuration has one`);
  return links;
}

function checkIsWholeGaugeField(
  source: ByteSource,
  ildgXml?: string,
  fileXml?: string,
  recordXml?: string,
): void {
  const field = element(ildgXml, 'field') ?? element(recordXml, 'datatype');
  if (field !== undefined && OTHER_FIELD.test(field)) {
    throw refusal(source, `holds a field of type ${quoted(field)}, not SU(3) links`);
  }
  if ((element(fileXml, 'volfmt') ?? '0') !== '0') {
    throw refusal(
      source,
      'is one part of a SciDAC file in several parts: join them into a single file first',
    );
  }
}

function statedExtents(source: ByteSource, ildgXml?: string, fileXml?: string): string[] | undefined {
  const ildg = ['lx', 'ly', 'lz', 'lt'].flatMap((name) => element(ildgXml, name) ?? []);
  const scidac = element(fileXml, 'dims')?.split(/\s+/);
  if (ildg.length < 4) return scidac;
  if (scidac && scidac.map(Number).join() !== ildg.map(Number).join()) {
    throw refusal(
      source,
      `states two lattice sizes, ${quoted(ildg.join('×'))} and ${quoted(scidac.join('×'))}`,
    );
  }
  return ildg;
}

/** Where the precision is not stated, the length of the links' record gives it. */
function encodingOf(source: ByteSource, lattice: Extents, links: LimeRecord, ildgXml?: string): Encoding {
  const rows = element(ildgXml, 'rows') === '2' ? 2 : 3;
  const stated = PRECISIONS.filter(
    (precision) => PRECISION_BITS[precision] === element(ildgXml, 'precision'),
  );
  const possible = stated.length > 0 ? stated : PRECISIONS;
  const sizeIn = (precision: Encoding['precision']) => linkBytes(lattice, { precision, rows });

  const precision = possible.find((candidate) => sizeIn(candidate) === links.length);
  if (precision) return { precision, byteOrder: 'big', rows };
  const sizes = possible.map((candidate) => `${sizeIn(candidate)} in ${candidate} precision`).join(' or ');
  throw refusal(
    source,
    `has ${links.length} bytes of links, but a ${describeExtents(lattice)} lattice takes ${sizes}`,
  );
}

function statedSums(source: ByteSource, checksumXml: string): number[] {
  return ['suma', 'sumb'].map((name) => {
    const sum = parseSum(element(checksumXml, name) ?? '');
    if (sum === undefined) throw refusal(source, `is corrupt: its checksum record has no readable <${name}>`);
    return sum;
  });
}

function xml(root: string, children: Record<string, string | number>, attributes = ''): string {
  const elements = Object.entries(children).map(([name, value]) => `<${name}>${value}</${name}>`);
  return `<?xml version="1.0" encoding="UTF-8"?><${root}${attributes}>${elements.join('')}</${root}>`;
}

const ILDG_NAMESPACES =
  ' xmlns="http://www.lqcd.org/ildg" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"' +
  ' xsi:schemaLocation="http://www.lqcd.org/ildg/filefmt.xsd"';

/** QIO always writes a date. A fixed one keeps equal fields in equal files. */
const SCIDAC_RECORD = {
  version: '1.1',
  date: 'Thu Jan  1 00:00:00 1970 UTC',
  recordtype: 0,
  datatype: 'QDP_D3_ColorMatrix',
  precision: 'D',
  colors: 3,
  spins: 1,
  typesize: 144,
  datacount: 4,
};

/** The records that QIO writes, in its order. Grid also insists on the logical file name and the checksum. */
export async function* writeIldg(field: FieldToWrite): AsyncGenerator<Uint8Array> {
  const { lattice, step } = field;
  const [lx, ly, lz, lt] = lattice;
  const file = { version: '1.1', spacetime: 4, dims: `${lattice.join(' ')} `, volfmt: 0 };
  const format = { version: '1.0', field: 'su3gauge', precision: 64, lx, ly, lz, lt };
  const info = {
    version: '1.0',
    plaq: field.plaquette.toFixed(12),
    linktr: field.linkTrace.toFixed(12),
    info: `step ${step}`,
  };
  yield Buffer.concat([
    textRecord('scidac-private-file-xml', xml('scidacFile', file), BEGINS_MESSAGE),
    textRecord('scidac-file-xml', xml('gauge', { creator: 'Ergodic' }), ENDS_MESSAGE),
    textRecord('scidac-private-record-xml', xml('scidacRecord', SCIDAC_RECORD), BEGINS_MESSAGE),
    textRecord('scidac-record-xml', xml('usqcdInfo', info)),
    textRecord('ildg-format', xml('ildgFormat', format, ILDG_NAMESPACES)),
    textRecord('ildg-data-lfn', `lfn://ergodic/configuration.${step}`),
    recordHeader('ildg-binary-data', linkBytes(lattice, FULL_BIG_ENDIAN)),
  ]);

  const checksum = scidacChecksum(bytesPerSite(FULL_BIG_ENDIAN));
  for await (const { stored, native } of storedSlices(field)) {
    checksum.add(stored, native);
    yield stored;
  }
  const [suma = 0, sumb = 0] = checksum.sums();
  const sums = { version: '1.0', suma: hexadecimal(suma), sumb: hexadecimal(sumb) };
  yield textRecord('scidac-checksum', xml('scidacChecksum', sums), ENDS_MESSAGE);
}
