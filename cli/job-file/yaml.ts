/** YAML as plain data, in which every alias has become a copy, since file references are rewritten one by one. */
import {
  Composer,
  type CST,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type Node,
  Parser,
} from 'yaml';
import { escaped, quoted } from '../../src/io/quoted.js';
import { blanked, DEEPEST_NESTING, Misread, refuseRepeats, TOO_DEEP } from './syntax.js';

/** A few lines of aliases to aliases can stand for billions of values. */
const MOST_VALUES = 1_000_000;
/** Words, signs and runs of blanks. The library takes some 500 bytes for each. */
const MOST_TOKENS = 1_000_000;
const LONGEST_COMPLAINT = 200;

/** YAML forbids tabs as indentation, but where no line begins with a space there is no doubt what they mean. */
function withoutTabs(text: string): string {
  if (/^ +[^\s#]/m.test(text)) return text;
  return text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

/** The parser is fed word by word, so that it can be stopped before it has built much. */
function* syntaxOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  let count = 0;
  for (const word of new Lexer().lex(text)) {
    for (const token of parser.next(word)) {
      yield token;
      if (token.type === 'error') return;
    }
    // Its stack also holds the document, and the scalar that it is at.
    if (parser.stack.length > DEEPEST_NESTING + 2) throw new Misread(text, parser.offset, TOO_DEEP);
    if (++count > MOST_TOKENS) throw new Misread(text, parser.offset, 'this is too long for a job file');
  }
  yield* parser.end();
}

interface Measured {
  node: unknown;
  /** With every alias written out. */
  values: number;
  levels: number;
}

/** Puts in the place of each alias the node that it stands for. Nothing is copied before its size is known. */
function resolveAliases(text: string, root: unknown): void {
  /** An anchor is `open` while its own content is being read. */
  const anchors = new Map<string, Measured | 'open'>();
  const fault = (node: Node, problem: string) => new Misread(text, node.range?.[0] ?? 0, problem);

  function resolved(node: unknown): Measured {
    if (!isNode(node)) return { node, values: 0, levels: 0 };
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw fault(node, `there is no anchor ${quoted(`&${node.source}`)} before this alias`);
      if (anchor === 'open')
        throw fault(node, 'this alias is inside its own anchor, so it is nested too deeply');
      return anchor;
    }
    if (node.anchor) anchors.set(node.anchor, 'open');
    const whole = { node, values: 1, levels: 0 };
    const part = (child: unknown) => {
      const { node: target, values, levels } = resolved(child);
      whole.values += values;
      whole.levels = Math.max(whole.levels, levels + 1);
      return target;
    };
    if (isCollection(node)) {
      node.items = node.items.map((item) => {
        if (!isPair(item)) return part(item);
        return Object.assign(item, { key: part(item.key), value: part(item.value) });
      });
    }
    if (isMap(node)) {
      const scalars = node.items.map(({ key }) => key).filter(isScalar);
      const keys = scalars.map((key) => ({ name: key.source ?? '', offset: key.range?.[0] ?? 0 }));
      refuseRepeats(text, keys);
    }
    if (whole.levels > DEEPEST_NESTING) throw fault(node, TOO_DEEP);
    if (whole.values > MOST_VALUES) throw fault(node, `its aliases stand for over ${MOST_VALUES} values`);
    if (node.anchor && anchors.get(node.anchor) === 'open') anchors.set(node.anchor, whole);
    return whole;
  }
  resolved(root);
}

export function parseYaml(source: string): unknown {
  // Text pasted from a page has no-break spaces where YAML needs plain ones.
  const text = withoutTabs(source.replace(/^[ \u00A0]+|(?<=[:-])\u00A0/gm, blanked));
  const composer = new Composer({ uniqueKeys: false, merge: true, logLevel: 'error' });
  const [document, another] = composer.compose(syntaxOf(text), true, text.length);
  if (!document) return null;
  const [first] = [...document.errors, ...document.warnings];
  if (first) throw new Misread(text, first.pos[0], escaped(first.message.slice(0, LONGEST_COMPLAINT)));
  if (another) throw new Misread(text, another.range[0], 'a job file holds one job');
  resolveAliases(text, document.contents);
  return document.toJS();
}
