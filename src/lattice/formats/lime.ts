/**
 * LIME, the container of ILDG and SciDAC files. A record is a 144-byte big-endian header (magic, u16 version,
 * u16 flags, u64 length, 128-byte type) and its content, padded to 8 bytes. Flags group records into messages.
 */
import type { ByteSource } from '../../io/byte-source.js';
import { quoted } from '../../io/quoted.js';
import { viewOf } from '../../io/typed-arrays.js';
import { readHeader, refusal } from './layout.js';

const MAGIC = 0x456789ab;
const HEADER_BYTES = 144;
const TYPE_AT = 16;
const MOST_RECORDS = 1000;
const LONGEST_TEXT = 65536;

export const BEGINS_MESSAGE = 0x8000;
export const ENDS_MESSAGE = 0x4000;

export interface LimeRecord {
  type: string;
  flags: number;
  /** Of the content. */
  offset: number;
  length: number;
}

export function isLime(head: Uint8Array): boolean {
  return viewOf(head).getUint32(0) === MAGIC;
}

function padded(length: number): number {
  return Math.ceil(length / 8) * 8;
}

function textBeforeNul(bytes: Uint8Array): string {
  const end = bytes.indexOf(0);
  return new TextDecoder().decode(end < 0 ? bytes : bytes.subarray(0, end));
}

/** Every record of the file, which they must fill exactly. */
export async function limeRecords(source: ByteSource): Promise<LimeRecord[]> {
  const records: LimeRecord[] = [];
  for (let start = 0; start < source.size;) {
    if (records.length === MOST_RECORDS) throw refusal(source, `has more than ${MOST_RECORDS} LIME records`);
    const magic = await source.read(start, 4);
    if (magic.length === 4 && !isLime(magic)) {
      throw refusal(source, `is corrupt or too long: what follows byte ${start} is not a LIME record`);
    }
    const header = await readHeader(source, start, HEADER_BYTES);
    const type = textBeforeNul(header.subarray(TYPE_AT));
    const length = Number(viewOf(header).getBigUint64(8));
    const offset = start + HEADER_BYTES;
    records.push({ type, flags: viewOf(header).getUint16(6), offset, length });

    start = offset + padded(length);
    if (start > source.size) {
      throw refusal(
        source,
        `is truncated: it has ${source.size} bytes, but its ${quoted(type)} record ends at ${start}`,
      );
    }
  }
  return records;
}

export async function textOf(source: ByteSource, record: LimeRecord): Promise<string> {
  return textBeforeNul(await source.read(record.offset, Math.min(record.length, LONGEST_TEXT)));
}

export function recordHeader(type: string, length: number, flags = 0): Uint8Array {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(MAGIC, 0);
  header.writeUInt16BE(1, 4);
  header.writeUInt16BE(flags, 6);
  header.writeBigUInt64BE(BigInt(length), 8);
  header.write(type, TYPE_AT);
  return header;
}

/** The text ends in a NUL, as QIO's does, for readers that take it as a C string. */
export function textRecord(type: string, text: string, flags = 0): Uint8Array {
  const content = Buffer.from(`${text}\0`);
  return Buffer.concat(
    [recordHeader(type, content.length, flags), content],
    HEADER_BYTES + padded(content.length),
  );
}
