/**
 * The framing of a binary GADGET file. Each block is a Fortran record, with its length as a u32 before and after
 * it. Format 2 puts a record of 8 bytes before each block, which starts with a label of four letters.
 */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { printable } from '../../io/quoted.js';
import { type Encoding, viewAt } from './binary.js';

export const HEADER_BYTES = 256;
const LABEL_BYTES = 8;
const MARKER_BYTES = 4;
const MOST_RECORDS = 1000;
/** The length of a record of 4 GiB or more is stored modulo this. */
const WRAP = 2 ** 32;

export interface Framing {
  labelled: boolean;
  littleEndian: boolean;
}

/** An array of numbers, and where the first one is. */
export interface Block extends Encoding {
  start: number;
}

export async function framingOf(source: ByteSource): Promise<Framing | undefined> {
  const view = await viewAt(source, 0, 8);
  if (view.byteLength < 8) return undefined;
  const startsWithHead = view.getUint32(4) === Buffer.from('HEAD').readUInt32BE();
  for (const littleEndian of [true, false]) {
    const length = view.getUint32(0, littleEndian);
    if (length === HEADER_BYTES) return { labelled: false, littleEndian };
    if (length === LABEL_BYTES && startsWithHead) return { labelled: true, littleEndian };
  }
  return undefined;
}

/** Whether the file begins with the whole header of format 1, whose length alone could be something else. */
export async function hasGadgetHeader(source: ByteSource): Promise<boolean> {
  const framing = await framingOf(source);
  const end = await viewAt(source, MARKER_BYTES + HEADER_BYTES, MARKER_BYTES);
  return (
    framing !== undefined &&
    end.byteLength === MARKER_BYTES &&
    end.getUint32(0, framing.littleEndian) === HEADER_BYTES
  );
}

/** Steps from record to record, reading only their lengths. */
export class Records {
  offset = 0;
  private passed = 0;

  constructor(
    private readonly source: ByteSource,
    private readonly framing: Framing,
  ) {}

  get bytesLeft(): number {
    return this.source.size - this.offset;
  }

  fault(block: string, cause: string): InputError {
    return new InputError(`${this.source.name}, block ${block} at byte ${this.offset}: ${cause}`);
  }

  /** The length that the next record states. */
  async statedLength(block: string): Promise<number> {
    if (this.bytesLeft < MARKER_BYTES) throw this.fault(block, 'the file is truncated before this block');
    return this.markerAt(this.offset);
  }

  /** In format 2, passes the next label and gives it. In format 1 the block is the one that is expected. */
  async label(expected: string): Promise<string> {
    if (!this.framing.labelled) return expected;
    const { start } = await this.pass(`${expected}'s label`, [LABEL_BYTES]);
    const label = Buffer.from(await this.source.read(start, 4)).toString('latin1');
    return printable(label.replaceAll('\0', '').trim());
  }

  /** Passes a record that has one of these lengths, and says which, and where its content starts. */
  async pass(block: string, lengths: readonly number[]): Promise<{ start: number; length: number }> {
    if (++this.passed > MOST_RECORDS)
      throw this.fault(block, `the file has more than ${MOST_RECORDS} records`);
    const stated = await this.statedLength(block);
    const start = this.offset + MARKER_BYTES;
    const possible = lengths.filter((length) => length % WRAP === stated);
    const [shortest] = possible;
    if (shortest === undefined) {
      throw this.fault(block, `its length is ${stated} bytes, but should be ${lengths.join(' or ')}`);
    }
    const fitting = possible.filter((length) => start + length + MARKER_BYTES <= this.source.size);
    if (fitting.length === 0) {
      const end = this.source.size;
      throw this.fault(block, `it has ${shortest} bytes, but the file is truncated at byte ${end}`);
    }
    for (const length of fitting) {
      if ((await this.markerAt(start + length)) !== stated) continue;
      this.offset = start + length + MARKER_BYTES;
      return { start, length };
    }
    throw this.fault(block, `its length, ${stated}, is not repeated after it, at byte ${start + shortest}`);
  }

  /** Passes a block of so many numbers, whose length shows how wide they are. */
  async numbers(block: string, count: number): Promise<Block> {
    const { start, length } = await this.pass(block, [4 * count, 8 * count]);
    return { start, width: length === 4 * count ? 4 : 8, littleEndian: this.framing.littleEndian };
  }

  /** Passes a block whose content is unknown. */
  async skip(block: string): Promise<void> {
    const lengths = [await this.statedLength(block)];
    for (let length = WRAP + (lengths[0] ?? 0); length < this.bytesLeft; length += WRAP) lengths.push(length);
    await this.pass(block, lengths);
  }

  private async markerAt(offset: number): Promise<number> {
    return (await viewAt(this.source, offset, MARKER_BYTES)).getUint32(0, this.framing.littleEndian);
  }
}
