/**
 * Parses a formula by recursive descent. From the loosest binding to the tightest:
 *
 *   a ? b : c     or     and     not     < <= > >= == !=     + -     * /     a sign     ^
 */
import { InputError } from '../io/input-error.js';
import { type Formula, operation, type Variable, VARIABLES } from './formula.js';
import { FOLDING, FUNCTIONS, type Operation } from './operations.js';
import { faultAt, type Token, tokensOf } from './tokens.js';
import { CONSTANTS, unknownName, type Vocabulary } from './vocabulary.js';

const LONGEST = 2000;
const DEEPEST = 50;
const MOST_OPERATIONS = 5000;

const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='] as const;
const HINTS = new Map(
  Object.entries({
    '=': 'to compare, write == or, safer against rounding, abs(a - b) < 1e-6',
    '&': 'write && or "and"',
    '|': 'write || or "or", and abs(a) for a magnitude',
    '%': 'write mod(a, b)',
    ',': 'write decimals with a point, and a vector as a list of formulas',
    '²': 'write ^2',
    '³': 'write ^3',
  }),
);

/** Throws an InputError that points at the fault. Of x, y, z and t, only `variables` may appear. */
export function parseFormula(source: string | number, variables: readonly Variable[] = VARIABLES): Formula {
  if (typeof source === 'number') {
    if (!Number.isFinite(source)) throw new InputError(`must be a finite number, not ${source}`);
    return { type: 'number', value: source };
  }
  return parseWith(source, { variables: new Set(variables), reserved: VARIABLES });
}

/** The same language, over other names. */
export function parseWith<Name extends string>(source: string, vocabulary: Vocabulary<Name>): Formula<Name> {
  if (source.trim() === '') throw new InputError('the formula is empty');
  if (source.length > LONGEST) throw new InputError(`the formula is longer than ${LONGEST} characters`);

  return withinLimit(new Parser(source, vocabulary).whole());
}

/** A chain of comparisons uses its middle terms twice, so a short text can stand for a huge tree. */
function withinLimit<Name extends string>(formula: Formula<Name>): Formula<Name> {
  const parts = [formula];
  for (const part of parts) {
    if (part.type === 'operation') parts.push(...part.operands);
    if (parts.length > MOST_OPERATIONS) throw new InputError('the formula has too many operations');
  }
  return formula;
}

function isFunction(name: string): name is keyof typeof FUNCTIONS {
  return Object.hasOwn(FUNCTIONS, name);
}

class Parser<Name extends string> {
  private readonly tokens: Token[];
  private position = 0;
  private depth = 0;

  constructor(
    private readonly source: string,
    private readonly vocabulary: Vocabulary<Name>,
  ) {
    this.tokens = tokensOf(source);
  }

  whole(): Formula<Name> {
    const formula = this.conditional();
    if (this.next.type !== 'end') throw this.unexpected('an operator');
    return formula;
  }

  private conditional(): Formula<Name> {
    const test = this.series(['or'], () => this.series(['and'], () => this.negation()));
    if (!this.take(['?'])) return test;
    const whenTrue = this.nested(() => this.conditional());
    this.expect(':');
    const whenFalse = this.nested(() => this.conditional());
    return operation('if', test, whenTrue, whenFalse);
  }

  private negation(): Formula<Name> {
    if (!this.take(['not'])) return this.comparison();
    const operand = this.nested(() => this.negation());
    return operation('not', operand);
  }

  /** As in mathematics, a < b < c means a < b and b < c. */
  private comparison(): Formula<Name> {
    const sum = () => this.series(['+', '-'], () => this.series(['*', '/'], () => this.signed()));
    let left = sum();
    let chain: Formula<Name> | undefined;
    for (let name = this.take(COMPARISONS); name; name = this.take(COMPARISONS)) {
      const right = sum();
      const link = operation(name, left, right);
      chain = chain ? operation('and', chain, link) : link;
      left = right;
    }
    return chain ?? left;
  }

  private signed(): Formula<Name> {
    const sign = this.take(['+', '-']);
    if (!sign) return this.power();
    const operand = this.nested(() => this.signed());
    return sign === '-' ? operation('negate', operand) : operand;
  }

  private power(): Formula<Name> {
    const base = this.atom();
    if (!this.take(['^'])) return base;
    const exponent = this.nested(() => this.signed());
    return operation('^', base, exponent);
  }

  private atom(): Formula<Name> {
    const token = this.next;
    if (this.take(['('])) {
      const inner = this.nested(() => this.conditional());
      this.expect(')');
      return inner;
    }
    if (token.type !== 'number' && token.type !== 'name') throw this.unexpected('a number, a name or "("');
    this.position++;
    if (token.type === 'name') return this.named(token);
    const value = Number(token.text);
    if (!Number.isFinite(value)) throw faultAt(this.source, token, 'too large a number');
    return { type: 'number', value };
  }

  private operands(): Formula<Name>[] {
    this.expect('(');
    const operands = [];
    do operands.push(this.nested(() => this.conditional()));
    while (this.take([',']));
    this.expect(')');
    return operands;
  }

  private call(token: Token, name: keyof typeof FUNCTIONS): Formula<Name> {
    const operands = this.operands();
    const folds = FOLDING.includes(name);
    if (folds && operands.length > 1) return operands.reduce((a, b) => operation(name, a, b));
    const needed = FUNCTIONS[name].length;
    if (operands.length === needed) return operation(name, ...operands);
    const count = `${needed}${folds ? ' or more' : ''} argument${needed === 1 ? '' : 's'}`;
    throw faultAt(this.source, token, `${name} takes ${count}, not ${operands.length},`);
  }

  private named(token: Token): Formula<Name> {
    const { text } = token;
    const isCall = this.next.text === '(';
    const macro = this.vocabulary.macros?.get(text);
    if (macro && isCall) {
      // A macro walks through its operands, so they are measured first.
      return macro(this.operands().map(withinLimit), (problem) => faultAt(this.source, token, problem));
    }
    const name = this.vocabulary.variables.has(text as Name) ? (text as Name) : undefined;
    if (isFunction(text) && (isCall || !name)) return this.call(token, text);
    if (name) return { type: 'variable', name };
    const value = CONSTANTS.get(text);
    if (value !== undefined) return { type: 'number', value };
    throw unknownName(this.source, token, this.vocabulary, isCall);
  }

  /** Operands joined from the left by any of `names`. */
  private series(names: readonly Operation[], operand: () => Formula<Name>): Formula<Name> {
    let left = operand();
    for (let name = this.take(names); name; name = this.take(names)) left = operation(name, left, operand());
    return left;
  }

  private nested(parse: () => Formula<Name>): Formula<Name> {
    if (++this.depth > DEEPEST)
      throw faultAt(this.source, this.next, `more than ${DEEPEST} levels of nesting`);
    const formula = parse();
    this.depth--;
    return formula;
  }

  private get next(): Token {
    return this.tokens[this.position] ?? { type: 'end', text: '', offset: this.source.length };
  }

  private take<Text extends string>(symbols: readonly Text[]): Text | undefined {
    const symbol = symbols.find((text) => text === this.next.text);
    if (symbol) this.position++;
    return symbol;
  }

  private expect(symbol: string): void {
    if (!this.take([symbol])) throw this.unexpected(`"${symbol}"`);
  }

  private unexpected(expected: string): InputError {
    const { next } = this;
    const previous = this.tokens[this.position - 1];
    const followsValue = previous && (previous.type !== 'symbol' || previous.text === ')');
    const startsValue = next.type === 'number' || next.type === 'name' || next.text === '(';
    const isProduct = followsValue && startsValue && !isFunction(previous.text);
    return faultAt(
      this.source,
      next,
      `expected ${expected}`,
      isProduct ? 'to multiply, write *' : HINTS.get(next.text),
    );
  }
}
