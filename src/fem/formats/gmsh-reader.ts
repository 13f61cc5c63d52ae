/** Reads the numbers and words of a Gmsh file, as text or binary, through a window that slides over the file. */
import { setImmediate } from 'node:timers/promises';
import type { ByteSource } from '../../io/byte-source.js';
import { quoted } from '../../io/quoted.js';
import { viewOf } from '../../io/typed-arrays.js';

const PIECE_BYTES = 2 ** 18;
/** No record is longer, so one can be read without waiting whenever this much is at hand. */
const RECORD_BYTES = 2 ** 16;

const [LF, CR, SPACE, MINUS, POINT, ZERO] = [10, 13, 32, 45, 46, 48];
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

export interface BinaryLayout {
  littleEndian: boolean;
  sizeBytes: number;
  realBytes: number;
}

/** The file is broken at `offset`. */
export class Misread extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

export class GmshReader {
  /** How numbers are stored, unless as text. */
  binary: BinaryLayout | undefined;
  private bytes = Buffer.alloc(0);
  private view: DataView = new DataView(this.bytes.buffer, 0, 0);
  /** Where the window begins in the file; and within it, the next byte and the start of what was read last. */
  private base = 0;
  private at = 0;
  private last = 0;
  private withinLine = false;

  /** `onPiece` hears how far the reader has come, before each piece. */
  constructor(
    private readonly source: ByteSource,
    private readonly onPiece?: (offset: number) => void,
  ) {}

  /** Makes sure of one record. */
  async fill(): Promise<void> {
    if (!this.isLow()) return;
    this.onPiece?.(this.base + this.at);
    await setImmediate();
    const piece = await this.source.read(this.base + this.bytes.length, PIECE_BYTES);
    this.bytes = Buffer.concat([this.bytes.subarray(this.at), piece]);
    this.view = viewOf(this.bytes);
    this.base += this.at;
    this.last -= this.at;
    this.at = 0;
  }

  /** Reads `count` records, and makes sure of one more. As text, they may run over lines or share them. */
  async repeat(count: number, read: (index: number) => void): Promise<void> {
    for (let index = 0; index < count;) {
      while (index < count && !this.isLow()) read(index++);
      await this.fill();
    }
  }

  /** The same for records that fill a line each, so that a number too few or too many is caught where it is. */
  lines(count: number, read: (index: number) => void): Promise<void> {
    if (this.binary) return this.repeat(count, read);
    return this.repeat(count, (index) => {
      this.skipBlanks();
      this.withinLine = true;
      read(index);
      this.skipBlanks();
      if (this.at < this.bytes.length && !this.atLineEnd()) throw this.expected('the end of the line');
      this.withinLine = false;
    });
  }

  /** Moves on to the next `text`, and says whether there is one. */
  async seek(text: string): Promise<boolean> {
    for (;;) {
      await this.fill();
      const found = this.bytes.indexOf(text, this.at);
      if (found < 0 && this.isAtLastPiece()) return false;
      this.at = found < 0 ? this.bytes.length - text.length : found;
      if (found < 0) continue;
      await this.fill();
      return true;
    }
  }

  int(): number {
    if (!this.binary) return this.textInteger();
    return this.view.getInt32(this.take(4), this.binary.littleEndian);
  }

  /** A count or a tag, which is a `size_t` in version 4.1. */
  size(): number {
    if (!this.binary) return this.textSize();
    const { littleEndian, sizeBytes } = this.binary;
    const at = this.take(sizeBytes);
    const first = this.view.getUint32(at, littleEndian);
    if (sizeBytes === 4) return first;
    const second = this.view.getUint32(at + 4, littleEndian);
    return littleEndian ? first + 2 ** 32 * second : second + 2 ** 32 * first;
  }

  real(): number {
    if (!this.binary) return this.textReal();
    const { littleEndian, realBytes } = this.binary;
    const at = this.take(realBytes);
    return realBytes === 8 ? this.view.getFloat64(at, littleEndian) : this.view.getFloat32(at, littleEndian);
  }

  textSize(): number {
    const value = this.textInteger();
    if (value < 0) throw this.fault(`expected a count or a tag, and found ${value}`);
    return value;
  }

  textInteger(): number {
    const { bytes } = this;
    const start = this.skipBlanks();
    let at = start;
    let value = 0;
    for (let digit; (digit = (bytes[at] ?? 0) - ZERO) >= 0 && digit <= 9; at++) value = 10 * value + digit;
    if (at === start || !this.endsWord(at)) return this.spelledNumber('a whole number', Number.isInteger);
    this.at = at;
    return value;
  }

  word(): string {
    const start = this.skipBlanks();
    while (!this.endsWord(this.at)) this.at++;
    return this.bytes.toString('utf8', start, this.at);
  }

  /** Also takes the line's end, and nothing after it, as binary data may follow. */
  restOfLine(): string {
    const start = this.at;
    while (this.at < this.bytes.length && !this.atLineEnd()) this.at++;
    const text = this.bytes.toString('utf8', start, this.at);
    if (this.bytes[this.at] === CR) this.at++;
    if (this.bytes[this.at] === LF) this.at++;
    return text.trim();
  }

  expect(word: string): void {
    if (this.word() !== word) throw this.expected(word);
  }

  /** About what was read last. */
  fault(message: string): Misread {
    return new Misread(this.base + this.last, message);
  }

  private expected(what: string): Misread {
    this.at = this.last;
    const found = this.word();
    if (found) return this.fault(`expected ${what}, and found ${quoted(found)}`);
    const ending = this.atLineEnd()
      ? 'the line ends'
      : this.isAtLastPiece()
        ? 'the file ends'
        : 'blanks go on';
    return this.fault(`expected ${what}, but ${ending}`);
  }

  /** Digits below 2^53 and a power of ten up to 10^22 are exact, so their quotient is correctly rounded. */
  private textReal(): number {
    const { bytes } = this;
    const start = this.skipBlanks();
    const first = bytes[start] === MINUS ? start + 1 : start;
    let at = first;
    let digits = 0;
    let point = -1;
    for (; ; at++) {
      const digit = (bytes[at] ?? 0) - ZERO;
      if (digit >= 0 && digit <= 9) digits = 10 * digits + digit;
      else if (bytes[at] === POINT && point < 0 && at > first) point = at;
      else break;
    }
    const scale = POWERS_OF_TEN[point < 0 ? 0 : at - point - 1];
    if (at === first || !scale || digits >= 2 ** 53 || !this.endsWord(at)) {
      return this.spelledNumber('a number', Number.isFinite);
    }
    this.at = at;
    return (first > start ? -digits : digits) / scale;
  }

  /** The slow way, for any spelling, Fortran's 1.5D+02 included. */
  private spelledNumber(what: string, isRight: (value: number) => boolean): number {
    const text = this.word().replace(/d/i, 'e');
    if (!DECIMAL.test(text) || !isRight(Number(text))) throw this.expected(what);
    return Number(text);
  }

  private take(length: number): number {
    this.last = this.at;
    this.at += length;
    if (this.at <= this.bytes.length) return this.last;
    throw this.fault(this.isAtLastPiece() ? 'the file ends too early' : 'a record is too long');
  }

  private skipBlanks(): number {
    const { bytes, withinLine } = this;
    let { at } = this;
    for (let byte; (byte = bytes[at] ?? 255) <= SPACE; at++)
      if (withinLine && (byte === LF || byte === CR)) break;
    return (this.last = this.at = at);
  }

  private endsWord(at: number): boolean {
    if (at >= this.bytes.length && !this.isAtLastPiece()) throw this.fault('the line is too long');
    return (this.bytes[at] ?? 0) <= SPACE;
  }

  private atLineEnd(): boolean {
    return this.bytes[this.at] === LF || this.bytes[this.at] === CR;
  }

  private isAtLastPiece(): boolean {
    return this.base + this.bytes.length >= this.source.size;
  }

  private isLow(): boolean {
    return this.bytes.length - this.at < RECORD_BYTES && !this.isAtLastPiece();
  }
}
