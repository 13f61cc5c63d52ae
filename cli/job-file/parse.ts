/** A job file's text as data. JSON may have comments and trailing commas; neither form may repeat a key. */
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { isScalar, parseDocument, visit } from 'yaml';
import { InputError } from '../../src/io/input-error.js';

const JSON_COMPLAINTS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'this is not JSON: keys and text need straight double quotes, and numbers look like 0.5',
  InvalidNumberFormat: 'this is not a number',
  PropertyNameExpected: 'expected a key in double quotes',
  ValueExpected: 'expected a value',
  ColonExpected: 'expected a colon',
  CommaExpected: 'expected a comma before this',
  CloseBraceExpected: 'expected a closing }',
  CloseBracketExpected: 'expected a closing ]',
  EndOfFileExpected: 'there is more after the end of the job',
  UnexpectedEndOfString: 'this text has no closing quote',
  InvalidEscapeCharacter: 'a backslash in JSON text is written \\\\',
};

class Misread extends Error {
  constructor(text: string, offset: number, problem: string) {
    const lines = text.slice(0, offset).split('\n');
    super(`line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}: ${problem}`);
  }
}

/** What is passed over keeps its place, so that lines and columns stay true. */
function blanked(text: string): string {
  return ' '.repeat(text.length);
}

function refuseRepeats(text: string, keys: { name: string; offset: number }[]): void {
  const seen = new Set<string>();
  for (const { name, offset } of keys) {
    if (seen.has(name)) throw new Misread(text, offset, `duplicate key ${JSON.stringify(name)}`);
    seen.add(name);
  }
}

function refuseRepeatsInJson(text: string, { type, children = [] }: Node): void {
  if (type === 'object') {
    const keys = children.map((pair) => ({ name: String(pair.children?.[0]?.value), offset: pair.offset }));
    refuseRepeats(text, keys);
  }
  for (const child of children) refuseRepeatsInJson(text, child);
}

function parseJson(source: string): unknown {
  // Outside strings, # comments and the no-break spaces of text pasted from a page become plain spaces.
  const text = source.replace(
    /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?\*\/|(#.*|\u00A0)/g,
    (kept, blank?: string) => (blank ? blanked(blank) : kept),
  );
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const code = printParseErrorCode(first.error);
    throw new Misread(text, first.offset, JSON_COMPLAINTS[code] ?? `this is not JSON (${code})`);
  }
  if (!tree) return null;
  refuseRepeatsInJson(text, tree);
  return structuredClone(getNodeValue(tree));
}

/** YAML forbids tabs as indentation, but where no line begins with a space there is no doubt what they mean. */
function withoutTabs(text: string): string {
  if (/^ +[^\s#]/m.test(text)) return text;
  return text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

function parseYaml(source: string): unknown {
  // Text pasted from a page has no-break spaces where YAML needs plain ones.
  const text = withoutTabs(source.replace(/^[ \u00A0]+|(?<=[:-])\u00A0/gm, blanked));
  const document = parseDocument(text, {
    prettyErrors: false,
    uniqueKeys: false,
    merge: true,
    logLevel: 'error',
  });
  const [first] = [...document.errors, ...document.warnings];
  if (first) {
    const problem = first.code === 'MULTIPLE_DOCS' ? 'a job file holds one job' : first.message;
    throw new Misread(text, first.pos[0], problem);
  }
  visit(document, {
    Map(_, { items }) {
      const scalars = items.map(({ key }) => key).filter(isScalar);
      const keys = scalars.map((key) => ({ name: key.source ?? '', offset: key.range?.[0] ?? 0 }));
      refuseRepeats(text, keys);
    },
  });
  // A copy shares nothing between aliases, whose file references are rewritten one by one.
  return unshared(document.toJS());
}

function unshared(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unshared);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unshared(item)]));
}

/** By content, since a name may mislead: JSON opens with a brace and, unlike YAML, quotes its first key. */
function isJson(text: string, name: string): boolean {
  const code = text.replace(/\/\*[^]*?\*\/|^\s*(?:\/\/|#).*/gm, '').trimStart();
  return /\.jsonc?$/i.test(name) ? /^(?:[{[]|$)/.test(code) : /^\{\s*"/.test(code);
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
  return text.replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, '$1$2');
}

export function parseJobText(text: string, name: string): object {
  if (text.includes('\0')) throw new InputError(`${name} is not a job file: it is not text`);
  let document;
  try {
    document = parseEither(withoutFence(text), name);
  } catch (error) {
    if (error instanceof Misread) throw new InputError(`${name}, ${error.message}`);
    const problem = error instanceof RangeError ? 'it is nested too deeply' : (error as Error).message;
    throw new InputError(`${name}: ${problem}`);
  }
  if (document === null) throw new InputError(`${name} is empty`);
  if (typeof document !== 'object' || Array.isArray(document)) {
    throw new InputError(`${name} is not a job: expected an object with "kind" and "spec"`);
  }
  return document;
}
