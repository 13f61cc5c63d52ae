/** JavaScript, for machines with no C compiler. Every result is brought back to its type's range or precision. */
import { HOST_ARRAY } from '../backend.js';
import { type Dialect, elementaryFunctions, INFIX, type Place, type Templates } from '../printer.js';
import { arraysIn, type AtomicOperation, type Program } from '../program.js';

const REAL: Templates = {
  ...elementaryFunctions((name) => `Math.${name}`),
  add: '$0 + $1',
  sub: '$0 - $1',
  mul: '$0 * $1',
  div: '$0 / $1',
  fma: '$0 * $1 + $2',
  rsqrt: '1 / Math.sqrt($0)',
};

const INTEGER: Templates = {
  ...Object.fromEntries(
    (['add', 'sub', 'div', 'rem', 'neg', 'and', 'or', 'xor', 'shl'] as const).map((name) => [
      name,
      INFIX[name],
    ]),
  ),
  mul: 'Math.imul($0, $1)',
};

function coerced(templates: Templates, coerce: (template: string) => string): Templates {
  return Object.fromEntries(Object.entries(templates).map(([name, template]) => [name, coerce(template)]));
}

const PRELUDE = `'use strict';
const cast = new DataView(new ArrayBuffer(4));
function mulHigh(a, b) {
  const lowProduct = Math.floor((a * (b & 0xffff)) / 65536);
  return Math.floor((a * (b >>> 16) + lowProduct) / 65536);
}
function popCount(a) {
  let count = 0;
  for (let rest = a | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}
function exchange(array, index, value) {
  const before = array[index];
  array[index] = value;
  return before;
}`;

/** There is one thread, so an atomic operation is a plain one. */
const UPDATES: Record<AtomicOperation, (element: string, value: string) => string> = {
  add: (element, value) => `${element} + ${value}`,
  or: (element, value) => `${element} | ${value}`,
  min: (element, value) => `Math.min(${element}, ${value})`,
  max: (element, value) => `Math.max(${element}, ${value})`,
  exchange: (_, value) => value,
};

function element({ array, index, offset }: Place, component: number): string {
  return `${array.name}[${index} * ${array.width} + ${offset * array.width + component}]`;
}

/** The source of a function body that returns `(buffers, uniforms) => void`. */
function wrap(program: Program, body: string): string {
  const arrays = arraysIn(program, 'device');
  const locals = [...arraysIn(program, 'shared'), ...arraysIn(program, 'private')].map(
    ({ name, type, width, length = 0 }) => `const ${name} = new ${HOST_ARRAY[type].name}(${length * width});`,
  );
  const views = arrays.map(
    ({ name, type }, slot) => `const ${name} = new ${HOST_ARRAY[type].name}(buffers[${slot}]);`,
  );
  const names = [...arrays, ...program.uniforms].map(({ name }) => name).join(', ');
  const uniforms = program.uniforms.map(({ name, type }, slot) => {
    return `const ${name} = ${type === 'f32' ? `Math.fround(uniforms[${slot}])` : `uniforms[${slot}]`};`;
  });
  return `${PRELUDE}
${locals.join('\n')}
function ${program.name}_group(group, ${names}) {
${body}
}
return (buffers, uniforms) => {
  ${[...views, ...uniforms].join('\n  ')}
  for (let group = 0; group < groups; group++) ${program.name}_group(group, ${names});
};`;
}

export const javascriptDialect: Dialect = {
  operations: {
    any: {
      ...INFIX,
      ...REAL,
      eq: '$0 === $1',
      min: 'Math.min($0, $1)',
      max: 'Math.max($0, $1)',
      abs: 'Math.abs($0)',
      mulHigh: 'mulHigh($0, $1)',
      leadingZeros: 'Math.clz32($0)',
      popCount: 'popCount($0)',
      toF32: 'Math.fround($0)',
      toF64: '$0',
      toI32: '$0 | 0',
      toU32: '$0 >>> 0',
      toBits: '(cast.setFloat32(0, $0), cast.getUint32(0))',
      fromBits: '(cast.setUint32(0, $0), cast.getFloat32(0))',
    },
    f32: coerced(REAL, (template) => `Math.fround(${template})`),
    i32: coerced(INTEGER, (template) => `(${template}) | 0`),
    u32: { ...coerced(INTEGER, (template) => `(${template}) >>> 0`), shr: '$0 >>> $1' },
    bool: { and: '$0 && $1', or: '$0 || $1' },
  },
  literal: ({ type, constant }) => String(type === 'bool' ? Boolean(constant) : constant),
  declaration: ({ name }, mutable) => `${mutable ? 'let' : 'const'} ${name}`,
  load: (from) => ({ elements: Array.from({ length: from.array.width }, (_, k) => element(from, k)) }),
  store: (to, values) => values.map((value, k) => `${element(to, k)} = ${value};`),
  atomic: (operation, at, value) =>
    `exchange(${at.array.name}, ${at.index} + ${at.offset}, ${UPDATES[operation](element(at, 0), value)})`,
  compareExchange: (at, expected, value) =>
    `${element(at, 0)} === ${expected} && (${element(at, 0)} = ${value}, true)`,
  barrier: '',
  endlessLoop: 'for (;;)',
  wrap,
};
