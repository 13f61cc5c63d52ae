/** A text file of any size, line by line, as fields between blanks. It may be gzipped, and in UTF-8 or UTF-16. */
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type ByteSource, chunksOf } from '../../io/byte-source.js';
import { refuseCompressed } from '../../io/compressed.js';
import { InputError } from '../../io/input-error.js';
import { quoted } from '../../io/quoted.js';

const [LINE_FEED, RETURN, SPACE, PERCENT, ZERO] = [10, 13, 32, 37, 48];
const NO_BREAK_SPACE = 0xa0;

/** The fields past these are counted, but not kept. */
const MOST_FIELDS = 8;
const LONGEST_LINE = 2 ** 24;
/** A whole number of so many digits is exact in a double. */
const EXACT_DIGITS = 15;

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
/** Fortran writes 1D+02, and leaves the letter out of 1.0-100. */
const FORTRAN = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:[dq]([+-]?\d+)|([+-]\d{3}))$/i;
const NOT_FINITE = /^([+-]?)(?:(inf|infinity)|nan(?:\(\w*\))?)$/i;

function parseNumber(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text);
  const [, mantissa, exponent, bareExponent = ''] = FORTRAN.exec(text) ?? [];
  if (mantissa) return Number(`${mantissa}e${exponent ?? bareExponent}`);
  const [word, sign = '', infinite] = NOT_FINITE.exec(text) ?? [];
  if (word) return infinite ? Number(`${sign}Infinity`) : NaN;
  return undefined;
}

const isBlank = (code: number) => code <= SPACE || code === NO_BREAK_SPACE;

/** One object stands for each line in turn. */
export class Line {
  /** Counted from 1. */
  position = 0;
  /** The fields before any `%`, which starts a comment. */
  fields = 0;
  private block = '';
  private start = 0;
  private end = 0;
  private readonly bounds = new Uint32Array(2 * MOST_FIELDS);

  constructor(private readonly fileName: string) {}

  /** Becomes the line at `start` in a block of whole lines, and returns where the next one starts. */
  scan(block: string, start: number): number {
    let at = start;
    let fields = 0;
    let code = block.charCodeAt(at);
    while (code !== LINE_FEED && code !== RETURN && code !== PERCENT) {
      if (isBlank(code)) {
        code = block.charCodeAt(++at);
        continue;
      }
      if (fields < MOST_FIELDS) this.bounds[2 * fields] = at;
      while (!isBlank(code) && code !== PERCENT) code = block.charCodeAt(++at);
      if (fields < MOST_FIELDS) this.bounds[2 * fields + 1] = at;
      fields++;
    }
    while (code !== LINE_FEED && code !== RETURN) code = block.charCodeAt(++at);
    this.block = block;
    this.start = start;
    this.end = at;
    this.fields = fields;
    this.position++;
    return code === RETURN && block.charCodeAt(at + 1) === LINE_FEED ? at + 2 : at + 1;
  }

  get text(): string {
    return this.block.slice(this.start, this.end).trim();
  }

  number(field: number): number {
    const start = this.bounds[2 * field] ?? 0;
    const end = this.bounds[2 * field + 1] ?? 0;
    let whole = 0;
    for (let at = start; at < start + EXACT_DIGITS; at++) {
      const digit = this.block.charCodeAt(at) - ZERO;
      if (digit < 0 || digit > 9) break;
      whole = 10 * whole + digit;
      if (at + 1 === end) return whole;
    }
    const text = this.block.slice(start, end);
    const value = parseNumber(text);
    if (value !== undefined) return value;
    const hint = text.includes(',') ? ': write decimals with a point, and part numbers with blanks' : '';
    throw this.fault(`${quoted(text)} is not a number${hint}`);
  }

  fault(cause: string): InputError {
    return new InputError(`${this.fileName}, line ${this.position}: ${cause}`);
  }
}

async function* unpacked(source: ByteSource): AsyncGenerator<Uint8Array> {
  const [first, second] = await source.read(0, 2);
  if (first !== 0x1f || second !== 0x8b) {
    await refuseCompressed(source);
    yield* chunksOf(source);
    return;
  }
  try {
    // The pipeline hands its errors to whoever reads from its end.
    yield* pipeline(Readable.from(chunksOf(source)), createGunzip({ chunkSize: 2 ** 20 }), () => undefined);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith('Z_')
      ? new InputError(`${source.name} is a damaged gzip file: ${message}`)
      : error;
  }
}

function decoderFor([first]: Uint8Array) {
  return new TextDecoder(first === 0xff ? 'utf-16le' : first === 0xfe ? 'utf-16be' : 'utf-8');
}

/** Each block ends with a line's end, and never between the two characters of a CRLF. */
async function* blocksOf(source: ByteSource): AsyncGenerator<string> {
  let decoder;
  let rest = '';
  for await (const chunk of unpacked(source)) {
    decoder ??= decoderFor(chunk);
    const text = rest + decoder.decode(chunk, { stream: true });
    const end = 1 + Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r', text.length - 2));
    rest = text.slice(end);
    if (rest.length > LONGEST_LINE)
      throw new InputError(`${source.name} is not a text file: it has no lines`);
    yield text.slice(0, end);
  }
  if (rest) yield `${rest}\n`;
}

/** Visits lines until `visit` says 'stop' or the file ends, and gives the last line visited. */
export async function forEachLine(
  source: ByteSource,
  visit: (line: Line) => 'stop' | undefined,
): Promise<Line> {
  const line = new Line(source.name);
  for await (const block of blocksOf(source)) {
    for (let at = 0; at < block.length;) {
      at = line.scan(block, at);
      if (visit(line) === 'stop') return line;
    }
  }
  return line;
}
