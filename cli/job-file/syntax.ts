/** What the readers of JSON and YAML share. */
import { quoted } from '../../src/io/quoted.js';

/** Above what validation takes, so that it can name the field, and far below what would overflow the stack. */
export const DEEPEST_NESTING = 64;
export const TOO_DEEP = `it is nested too deeply: the most is ${DEEPEST_NESTING} levels`;

export class Misread extends Error {
  constructor(text: string, offset: number, problem: string) {
    const lines = text.slice(0, offset).split('\n');
    super(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${problem}`);
  }
}

/** What is passed over keeps its place, so that lines and columns stay true. */
export function blanked(text: string): string {
  return ' '.repeat(text.length);
}

export function refuseRepeats(text: string, keys: { name: string; offset: number }[]): void {
  const seen = new Set<string>();
  for (const { name, offset } of keys) {
    if (seen.has(name)) throw new Misread(text, offset, `duplicate key ${quoted(name)}`);
    seen.add(name);
  }
}
