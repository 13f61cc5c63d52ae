/** Turns a recorded program into source. Everything that differs between languages is in a `Dialect`. */
import type {
  ArrayDeclaration,
  AtomicOperation,
  Constant,
  Location,
  Named,
  Operand,
  Operation,
  Program,
  ScalarType,
  Statement,
} from './program.js';

/** `$0`, `$1` and `$2` stand for the operands, which are names or literals and so need no brackets. */
export type Templates = Partial<Record<Operation, string>>;

/** A `Location` whose index has been printed. */
export interface Place {
  array: ArrayDeclaration;
  index: string;
  offset: number;
}

export interface Dialect {
  /** By the type of the first operand, falling back on `any`. */
  operations: { any: Templates } & Partial<Record<ScalarType, Templates>>;
  literal(constant: Constant): string;
  /** What comes before ` = value;`. */
  declaration(name: Named, mutable: boolean): string;
  /** Expressions for the elements of one access, after any lines that must come first, which may use `spare`. */
  load(from: Place, spare: string): { lines?: string[]; elements: string[] };
  store(to: Place, values: readonly string[]): string[];
  /** An expression that gives the element's earlier value. */
  atomic(operation: AtomicOperation, at: Place, value: string): string;
  /** An expression that says whether the exchange took place. */
  compareExchange(at: Place, expected: string, value: string): string;
  /** Where the language has none, it is a plain load between barriers. */
  loadUniform?(from: Place): string;
  /** What comes before the base of an index, where a cast keeps their sum from wrapping. */
  widening?: string;
  barrier: string;
  endlessLoop: string;
  /** The whole source, around the printed statements. */
  wrap(program: Program, body: string): string;
}

/** What C, CUDA C, JavaScript and WGSL spell alike. */
export const INFIX: Templates = {
  add: '$0 + $1',
  sub: '$0 - $1',
  mul: '$0 * $1',
  div: '$0 / $1',
  rem: '$0 % $1',
  neg: '-$0',
  and: '$0 & $1',
  or: '$0 | $1',
  xor: '$0 ^ $1',
  not: '!$0',
  shl: '$0 << $1',
  shr: '$0 >> $1',
  lt: '$0 < $1',
  le: '$0 <= $1',
  eq: '$0 == $1',
  select: '$2 ? $0 : $1',
  copy: '$0',
};

/** Templates for the elementary functions, given how a language spells their names. */
export function elementaryFunctions(spell: (name: string) => string): Templates {
  const unary = ['floor', 'sqrt', 'exp', 'log', 'sin', 'cos'].map((name) => [name, `${spell(name)}($0)`]);
  return { ...(Object.fromEntries(unary) as Templates), atan2: `${spell('atan2')}($0, $1)` };
}

/** The shortest decimal that reads back exactly, always with a point or an exponent. */
export function decimal(value: number): string {
  const digits = Object.is(value, -0) ? '-0' : String(value);
  return /[.e]/.test(digits) ? digits : `${digits}.0`;
}

export function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

export function templateOf({ operations }: Dialect, operation: Operation, type: ScalarType): string {
  const template = operations[type]?.[operation] ?? operations.any[operation];
  if (template === undefined) throw new Error(`this back end has no ${operation} on ${type}`);
  return template;
}

export function filledIn(template: string, operands: readonly string[]): string {
  return template.replace(/\$(\d)/g, (_, position: string) => operands[Number(position)] as string);
}

export function print(program: Program, dialect: Dialect): string {
  function operand(value: Operand): string {
    if ('name' in value) return value.name;
    const literal = dialect.literal(value);
    return literal.startsWith('-') ? `(${literal})` : literal;
  }

  function place({ array, base, index, offset }: Location): Place {
    const sum = base ? `(${dialect.widening ?? ''}${operand(base)} + ${operand(index)})` : operand(index);
    return { array, index: sum, offset };
  }

  const constant = (name: Named, value: string) => `${dialect.declaration(name, false)} = ${value};`;

  function expression(operation: Operation, operands: readonly [Operand, ...Operand[]]): string {
    return filledIn(templateOf(dialect, operation, operands[0].type), operands.map(operand));
  }

  function load(results: readonly Named[], from: Location): string[] {
    const spare = `${results.map(({ name }) => name).join('')}_all`;
    const { lines = [], elements } = dialect.load(place(from), spare);
    return [...lines, ...results.map((result, index) => constant(result, elements[index] as string))];
  }

  function lines(statement: Statement): string[] {
    switch (statement.kind) {
      case 'define':
        return [constant(statement.result, expression(statement.operation, statement.operands))];
      case 'declare':
        return [`${dialect.declaration(statement.variable, true)} = ${operand(statement.value)};`];
      case 'assign':
        return [`${statement.variable.name} = ${operand(statement.value)};`];
      case 'load':
        return load(statement.results, statement.from);
      case 'loadUniform':
        if (dialect.loadUniform)
          return [constant(statement.result, dialect.loadUniform(place(statement.from)))];
        return [dialect.barrier, ...load([statement.result], statement.from), dialect.barrier];
      case 'store':
        return dialect.store(place(statement.to), statement.values.map(operand));
      case 'atomic': {
        const { result, operation, at, value } = statement;
        return [constant(result, dialect.atomic(operation, place(at), operand(value)))];
      }
      case 'compareExchange': {
        const { result, at, expected, value } = statement;
        return [constant(result, dialect.compareExchange(place(at), operand(expected), operand(value)))];
      }
      case 'if': {
        const otherwise = statement.otherwise.length > 0 ? ['} else {', ...block(statement.otherwise)] : [];
        return [`if (${operand(statement.condition)}) {`, ...block(statement.then), ...otherwise, '}'];
      }
      case 'loop':
        return [`${dialect.endlessLoop} {`, ...block(statement.body), '}'];
      case 'break':
        return ['break;'];
      case 'barrier':
        return [dialect.barrier];
    }
  }

  const block = (statements: readonly Statement[]): string[] => indent(statements.flatMap(lines));
  return dialect.wrap(program, block(program.body).join('\n'));
}
