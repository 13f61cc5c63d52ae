/** A job file's text as data, from JSON or YAML. */
import { InputError } from '../../src/io/input-error.js';
import { messageOf } from '../../src/io/message-of.js';
import { printable } from '../../src/io/quoted.js';
import { parseJson } from './json.js';
import { Misread } from './syntax.js';
import { parseYaml } from './yaml.js';

/** The next `count` characters that are neither blank nor in a comment. */
function firstSigns(text: string, count: number): string {
  let signs = '';
  for (const [, sign = ''] of text.matchAll(/\/\*[^]*?(?:\*\/|$)|(?:\/\/|#).*|(\S)/g)) {
    signs += sign;
    if (signs.length === count) break;
  }
  return signs;
}

/** By content, since a name may mislead: JSON opens with a brace and, unlike YAML, quotes its first key. */
function isJson(text: string, name: string): boolean {
  const start = firstSigns(text, 2);
  return /\.jsonc?$/i.test(name) ? /^(?:[{[]|$)/.test(start) : start === '{"';
}

function parseEither(text: string, name: string): unknown {
  if (!isJson(text, name)) return parseYaml(text);
  try {
    return parseJson(text);
  } catch (error) {
    if (/\.ya?ml$/i.test(name)) return parseYaml(text);
    throw error;
  }
}

/** A job copied from Markdown may still be inside its code fence. */
function withoutFence(text: string): string {
  const [opening, before = ''] = /^(\s*)```\w*(?=\n)/.exec(text) ?? [];
  const trimmed = text.trimEnd();
  return opening && trimmed.endsWith('\n```') ? before + trimmed.slice(opening.length, -3) : text;
}

export function parseJobText(text: string, name: string): object {
  if (text.includes('\0')) throw new InputError(`${name} is not a job file: it is not text`);
  let document;
  try {
    document = parseEither(withoutFence(text), name);
  } catch (error) {
    if (error instanceof Misread) throw new InputError(`${name}, ${error.message}`);
    throw new InputError(`${name}: ${printable(messageOf(error))}`);
  }
  if (document === null) throw new InputError(`${name} is empty`);
  if (typeof document !== 'object' || Array.isArray(document)) {
    throw new InputError(`${name} is not a job: expected an object with "kind" and "spec"`);
  }
  return document;
}
