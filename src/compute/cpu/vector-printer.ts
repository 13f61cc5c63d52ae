/**
 * Prints a kernel as C in which each lane of a vector register takes one item. Compilers do not find this by themselves
 * for a long body that reads its neighbours. A branch runs if any lane takes it, under the mask of those that do.
 * Every lane does what the plain C does, so the results have the same bits.
 */
import { C_SYNTAX } from '../c-family.js';
import { filledIn, INFIX, indent, templateOf, type Templates } from '../printer.js';
import {
  arraysIn,
  type Location,
  type Named,
  type Operand,
  type Program,
  type ScalarType,
  type Statement,
} from '../program.js';
import { cDialect, withLauncher } from './c-dialect.js';
import { vectorPrelude, vectorType } from './vector-prelude.js';

type Define = Extract<Statement, { kind: 'define' }>;

/** Loads or stores of consecutive elements of one item. */
interface Run {
  kind: 'gather' | 'scatter';
  at: Location;
  elements: Operand[];
}

function isStraight(statement: Statement): boolean {
  if (statement.kind === 'if') return [...statement.then, ...statement.otherwise].every(isStraight);
  return ['define', 'declare', 'assign', 'load', 'store'].includes(statement.kind);
}

/** One that has loops, atomics or arrays of its own is printed as plain C. */
export function runsInVectors({ hints, arrays, body }: Program): boolean {
  return (
    hints.inVectors === true && arrays.every(({ space }) => space === 'device') && body.every(isStraight)
  );
}

function runOf(statement: Statement): Run | undefined {
  if (statement.kind === 'load')
    return { kind: 'gather', at: statement.from, elements: [...statement.results] };
  if (statement.kind === 'store')
    return { kind: 'scatter', at: statement.to, elements: [...statement.values] };
  return undefined;
}

function continues({ kind, at, elements }: Run, { kind: nextKind, at: next }: Run): boolean {
  const isSameItem = at.array === next.array && at.base === next.base && at.index === next.index;
  return kind === nextKind && isSameItem && (next.offset - at.offset) * at.array.width === elements.length;
}

function withRuns(statements: readonly Statement[]): (Statement | Run)[] {
  const merged: (Statement | Run)[] = [];
  for (const statement of statements) {
    const [last, run] = [merged.at(-1), runOf(statement)];
    if (run && last && 'elements' in last && continues(last, run)) last.elements.push(...run.elements);
    else merged.push(run ?? statement);
  }
  return merged;
}

function blend(type: ScalarType, mask: string, a: string, b: string): string {
  if (type === 'f64') return `BLEND(f64s, i64s, __builtin_convertvector(${mask}, i64s), ${a}, ${b})`;
  return `BLEND(${vectorType(type)}, i32s, ${mask}, ${a}, ${b})`;
}

/** The operations that have a form for whole vectors. The others go lane by lane. */
function wholeVectorForms(type: ScalarType, result: ScalarType): Templates {
  const compared = (operator: string) => `__builtin_convertvector($0 ${operator} $1, i32s)`;
  const converted = `__builtin_convertvector($0, ${vectorType(result)})`;
  const reinterpreted = `(${vectorType(result)})$0`;
  // A lane that is not active may hold anything, and an integer division by zero would trap.
  const divisor = type === 'f32' || type === 'f64' ? '$1' : `($1 - (${vectorType(type)})($1 == 0))`;
  return {
    ...INFIX,
    div: `$0 / ${divisor}`,
    rem: `$0 % ${divisor}`,
    not: '~$0',
    lt: compared('<'),
    le: compared('<='),
    eq: compared('=='),
    select: blend(type, '$2', '$0', '$1'),
    min: blend(type, compared('<'), '$0', '$1'),
    max: blend(type, compared('>'), '$0', '$1'),
    fma: `fma_${type}($0, $1, $2)`,
    ...(type === 'f32' && { abs: '(f32s)((u32s)$0 & 0x7fffffffu)' }),
    ...{ toF32: converted, toF64: converted, toI32: converted, toU32: converted },
    ...{ toBits: reinterpreted, fromBits: reinterpreted },
  };
}

function operand(value: Operand): string {
  if ('name' in value) return `${value.name}_`;
  const literal = C_SYNTAX.literal(value);
  return `SPLAT(${vectorType(value.type)}, ${value.type === 'bool' ? `-${literal}` : literal})`;
}

function expression({ result, operation, operands }: Define): string {
  const { type } = operands[0];
  const whole = wholeVectorForms(type, result.type)[operation];
  if (whole) return filledIn(whole, operands.map(operand));
  const lanes = operands.map((value) => `${operand(value)}[lane]`);
  return `BY_LANE(${vectorType(result.type)}, ${filledIn(templateOf(cDialect, operation, type), lanes)})`;
}

function declared(name: Named, value: string): string {
  return `${vectorType(name.type)} ${operand(name)} = ${value};`;
}

function access({ kind, at: { array, base, index, offset }, elements }: Run, active: string): string[] {
  const item = base ? `${operand(base)} + ${operand(index)}` : operand(index);
  const where = `${elements.length}, ${array.name} + ${offset * array.width}, ${array.width}, ${item}, ${active}`;
  const [type, call] = [vectorType(array.type), `${kind}_${array.type}`];
  if (kind === 'scatter') return [`${call}((${type}[]){${elements.map(operand).join(', ')}}, ${where});`];
  const results = elements as Named[];
  const all = `${results[0]?.name}_all`;
  return [
    `${type} ${all}[${results.length}];`,
    `${call}(${all}, ${where});`,
    ...results.map((result, k) => declared(result, `${all}[${k}]`)),
  ];
}

function printBody(body: readonly Statement[]): string[] {
  /** The mask under which each variable was declared. Under that one, an assignment need spare no lane. */
  const homes = new Map<string, string>();
  let masks = 0;

  function branch(mask: string, statements: readonly Statement[]): string[] {
    if (statements.length === 0) return [];
    const active = `active${masks++}`;
    const inside = withRuns(statements).flatMap((statement) => lines(statement, active));
    return [`const i32s ${active} = ${mask};`, `if (any(${active})) {`, ...indent(inside), '}'];
  }

  function lines(statement: Statement | Run, active: string): string[] {
    switch (statement.kind) {
      case 'define':
        return [declared(statement.result, expression(statement))];
      case 'declare':
        homes.set(statement.variable.name, active);
        return [declared(statement.variable, operand(statement.value))];
      case 'assign': {
        const { type, name } = statement.variable;
        const [variable, value] = [operand(statement.variable), operand(statement.value)];
        return [
          `${variable} = ${homes.get(name) === active ? value : blend(type, active, value, variable)};`,
        ];
      }
      case 'gather':
      case 'scatter':
        return access(statement, active);
      case 'if': {
        const condition = operand(statement.condition);
        return [
          ...branch(`${active} & ${condition}`, statement.then),
          ...branch(`${active} & ~${condition}`, statement.otherwise),
        ];
      }
      default:
        throw new Error(`a ${statement.kind} cannot run in vectors`);
    }
  }

  return branch('lane_numbers < end - group', body);
}

/** For a processor with fused multiply-adds on registers of `registerBytes`. */
export function printInVectors(program: Program, registerBytes: number): string {
  const stored = [...new Set(arraysIn(program, 'device').map(({ type }) => type))];
  const lanes = registerBytes / (stored.includes('f64') ? 8 : 4);
  const loop = [
    ...program.uniforms.map((uniform) =>
      declared(uniform, `SPLAT(${vectorType(uniform.type)}, ${uniform.name})`),
    ),
    'for (unsigned long long start = first; start < end; start += LANES) {',
    ...indent([
      'const unsigned group = start;',
      'const u32s group_ = group + lane_numbers;',
      ...printBody(program.body),
    ]),
    '}',
  ];
  return withLauncher(program, loop.join('\n'), vectorPrelude(lanes, registerBytes, stored));
}
