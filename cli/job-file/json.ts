/** JSON as people write it: with comments and trailing commas, but no key twice. */
import {
  getNodeValue,
  type Node,
  type ParseErrorCode,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import { blanked, DEEPEST_NESTING, Misread, refuseRepeats, TOO_DEEP } from './syntax.js';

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

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

/** Outside strings, # comments and the no-break spaces of text pasted from a page become plain spaces. */
function withPlainSpaces(text: string): string {
  let isInString = false;
  // No alternative can fail after a long search, so the time is linear.
  const token = /\\.|"|\n|\/\/|\/\*|#|\u00A0/g;
  const pieces = [];
  let copied = 0;
  const endOf = (closing: string) => {
    const at = text.indexOf(closing, token.lastIndex);
    return at < 0 ? text.length : at;
  };
  for (let match; (match = token.exec(text));) {
    const [found] = match;
    if (found === '"' || found === '\n') isInString = found === '"' && !isInString;
    if (isInString) continue;
    if (found === '/*') token.lastIndex = endOf('*/') + 2;
    if (found === '//' || found === '#') token.lastIndex = endOf('\n');
    if (found === '#' || found === '\u00A0') {
      pieces.push(text.slice(copied, match.index), blanked(text.slice(match.index, token.lastIndex)));
      copied = token.lastIndex;
    }
  }
  return pieces.join('') + text.slice(copied);
}

/** Stops at the first fault, and builds nothing. */
function checkSyntax(text: string): void {
  let depth = 0;
  const enter = (offset: number) => {
    if (++depth > DEEPEST_NESTING) throw new Misread(text, offset, TOO_DEEP);
  };
  const leave = () => {
    depth--;
  };
  const onError = (error: ParseErrorCode, offset: number) => {
    const code = printParseErrorCode(error);
    throw new Misread(text, offset, JSON_COMPLAINTS[code] ?? `this is not JSON (${code})`);
  };
  const visitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onError,
  };
  visit(text, visitor, OPTIONS);
}

function refuseRepeatsIn(text: string, { type, children = [] }: Node): void {
  if (type === 'object') {
    const keys = children.map((pair) => ({ name: String(pair.children?.[0]?.value), offset: pair.offset }));
    refuseRepeats(text, keys);
  }
  for (const child of children) refuseRepeatsIn(text, child);
}

export function parseJson(source: string): unknown {
  const text = withPlainSpaces(source);
  checkSyntax(text);
  const tree = parseTree(text, [], OPTIONS);
  if (!tree) return null;
  refuseRepeatsIn(text, tree);
  return structuredClone(getNodeValue(tree));
}
