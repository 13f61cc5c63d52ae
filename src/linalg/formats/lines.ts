/** A text file of any size, line by line, as fields between blanks. It may be gzipped, and in UTF-8 or UTF-16. */
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { parseNumber } from '../../io/parse-number.js';
import { quoted } from '../../io/quoted.js';
import { textBlocksOf } from '../../io/text-blocks.js';

const [LINE_FEED, RETURN, SPACE, PERCENT, ZERO] = [10, 13, 32, 37, 48];
const NO_BREAK_SPACE = 0xa0;

/** The fields past these are counted, but not kept. */
const MOST_FIELDS = 8;
/** A whole number of so many digits is exact in a double. */
const EXACT_DIGITS = 15;

const isBlank = (code: number) => code <= SPACE || code === NO_BREAK_SPACE;

/** One object stands for each line in turn. */
export class Line {
  /** Counted from 1. */
  position = 0;
  /** The fields before any `%`, which starts a comment. */
  fields = 0;
  /** Those of the file, up to the end of this line. */
  characters = 0;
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
    this.characters += at + 1 - start;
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

/** Visits lines until `visit` says 'stop' or the file ends, and gives the last line visited. */
export async function forEachLine(
  source: ByteSource,
  visit: (line: Line) => 'stop' | undefined,
): Promise<Line> {
  const line = new Line(source.name);
  for await (const block of textBlocksOf(source)) {
    for (let at = 0; at < block.length;) {
      at = line.scan(block, at);
      if (visit(line) === 'stop') return line;
    }
  }
  return line;
}
