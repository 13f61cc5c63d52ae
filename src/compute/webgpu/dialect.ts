/** WGSL. Uniforms are in bind group 0, after a slot that stays zero; arrays are in bind group 1, in order. */
import { SLOT_BYTES } from '../backend.js';
import { type Dialect, elementaryFunctions, indent, INFIX, type Place, type Templates } from '../printer.js';
import {
  type ArrayDeclaration,
  arraysIn,
  type Constant,
  type Program,
  type ScalarType,
  type Statement,
} from '../program.js';
import { doubleArithmetic, doubleLiteral, singleLiteral } from './double-float.js';
import { ELEMENTARY_FUNCTIONS } from './elementary.js';

/** A dispatch has at most 65,535 workgroups a dimension, so longer ones are folded into rows of this many. */
export const GROUPS_PER_ROW = 32_768;

const TYPES: Record<ScalarType, string> = { f32: 'f32', f64: 'vec2f', i32: 'i32', u32: 'u32', bool: 'bool' };
const ATOMICS = {
  add: 'atomicAdd',
  min: 'atomicMin',
  max: 'atomicMax',
  or: 'atomicOr',
  exchange: 'atomicExchange',
};

const MUL_HIGH = `fn mulHigh(a: u32, b: u32) -> u32 {
  let inner = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let outer = (a & 0xffffu) * (b >> 16u) + (inner & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (inner >> 16u) + (outer >> 16u);
}`;

const DOUBLE: Templates = {
  add: 'dAdd($0, $1)',
  sub: 'dAdd($0, -$1)',
  mul: 'dMul($0, $1)',
  div: 'dDiv($0, $1)',
  fma: 'dFma($0, $1, $2)',
  min: 'select($1, $0, dLess($0, $1))',
  max: 'select($0, $1, dLess($0, $1))',
  abs: 'dAbs($0)',
  floor: 'dFloor($0)',
  sqrt: 'dSqrt($0)',
  rsqrt: 'dDiv(dFrom(1.0), dSqrt($0))',
  exp: 'dExp($0)',
  log: 'dLog($0)',
  sin: 'turnedSine($0, 0)',
  cos: 'turnedSine($0, 1)',
  atan2: 'dAtan2($0, $1)',
  lt: 'dLess($0, $1)',
  le: 'dLess($0, $1) | all($0 == $1)',
  eq: 'all($0 == $1)',
  toF32: '$0.x',
  toI32: 'i32(dTruncate($0))',
  toU32: 'dTruncate($0)',
};

const OPERATIONS: Dialect['operations'] = {
  any: {
    ...INFIX,
    ...elementaryFunctions((name) => name),
    fma: 'fma($0, $1, $2)',
    min: 'min($0, $1)',
    max: 'max($0, $1)',
    abs: 'abs($0)',
    rsqrt: 'inverseSqrt($0)',
    shl: '$0 << u32($1)',
    shr: '$0 >> u32($1)',
    mulHigh: 'mulHigh($0, $1)',
    leadingZeros: 'countLeadingZeros($0)',
    popCount: 'countOneBits($0)',
    select: 'select($1, $0, $2)',
    toF32: 'f32($0)',
    toF64: 'dFromHalves(f32($0 >> 16u), u32($0))',
    toI32: 'i32($0)',
    toU32: 'u32($0)',
    toBits: 'bitcast<u32>($0)',
    fromBits: 'bitcast<f32>($0)',
    shuffle: 'subgroupShuffle($0, $1)',
    ballotLow: 'subgroupBallot($0).x',
    ballotHigh: 'subgroupBallot($0).y',
  },
  // WGSL lets its own sin, cos and atan2 be off by 5e-4, and its log by 5e-7 near 1.
  f32: {
    toF64: 'dFrom($0)',
    log: 'dLog(dFrom($0)).x',
    sin: 'turnedSine(dFrom($0), 0).x',
    cos: 'turnedSine(dFrom($0), 1).x',
    atan2: 'dAtan2(dFrom($0), dFrom($1)).x',
  },
  f64: DOUBLE,
  // Vulkan leaves the remainder of negative integers undefined.
  i32: { rem: '$0 - $1 * ($0 / $1)' },
  bool: { shuffle: 'subgroupShuffle(u32($0), $1) == 1u' },
};

function literal({ type, constant }: Constant): string {
  if (type === 'bool') return String(Boolean(constant));
  if (type === 'f32') return singleLiteral(constant);
  if (type === 'f64') return doubleLiteral(constant);
  return type === 'u32' ? `${constant}u` : `i32(${constant})`;
}

/** How the elements of one access are spread over the array's WGSL elements, which are at most 16 bytes. */
function cellsOf({ type, width, access }: ArrayDeclaration): {
  type: string;
  count: number;
  swizzles: string[];
} {
  if (access === 'atomic') return { type: `atomic<${type}>`, count: 1, swizzles: [''] };
  if (width === 1) return { type: TYPES[type], count: 1, swizzles: [''] };
  if (type === 'f64') return { type: 'vec4f', count: width / 2, swizzles: ['.xy', '.zw'] };
  return { type: `vec${width}<${type}>`, count: 1, swizzles: ['.x', '.y', '.z', '.w'].slice(0, width) };
}

function cellsAt({ array, index, offset }: Place): string[] {
  const { count } = cellsOf(array);
  return Array.from(
    { length: count },
    (_, cell) => `${array.name}[${index} * ${count}u + ${offset * count + cell}u]`,
  );
}

function arrayType(array: ArrayDeclaration): string {
  const { type, count } = cellsOf(array);
  return array.length === undefined ? `array<${type}>` : `array<${type}, ${array.length * count}>`;
}

function globals(program: Program): string[] {
  const members = [{ type: 'u32', name: 'zero' } as const, ...program.uniforms].map(
    ({ type, name }) => `@size(${SLOT_BYTES}) ${name}: ${TYPES[type]}`,
  );
  return [
    `struct Uniforms { ${members.join(', ')} }`,
    '@group(0) @binding(0) var<uniform> uniforms: Uniforms;',
    ...arraysIn(program, 'device').map((array, binding) => {
      const access = array.access === 'read' ? 'read' : 'read_write';
      return `@group(1) @binding(${binding}) var<storage, ${access}> ${array.name}: ${arrayType(array)};`;
    }),
    ...arraysIn(program, 'shared').map((array) => `var<workgroup> ${array.name}: ${arrayType(array)};`),
    'var<private> zero: u32;',
  ];
}

/** Only then must a barrier order the accesses to device arrays too, which costs far more than shared ones. */
function readsWhatItWrites(statements: readonly Statement[]): boolean {
  return statements.some((statement) => {
    if (statement.kind === 'if') return readsWhatItWrites([...statement.then, ...statement.otherwise]);
    if (statement.kind === 'loop') return readsWhatItWrites(statement.body);
    return (
      statement.kind === 'load' &&
      statement.from.array.space === 'device' &&
      statement.from.array.access !== 'read'
    );
  });
}

export interface Abilities {
  subgroups: boolean;
  fusedMultiplyAdd: boolean;
}

function wrap(abilities: Abilities, program: Program, body: string): string {
  const locals = [
    'zero = uniforms.zero;',
    ...program.uniforms.map(({ name }) => `let ${name} = uniforms.${name};`),
    `let group = workgroup.y * ${GROUPS_PER_ROW}u + workgroup.x;`,
    'if (group >= groups) { return; }',
    ...arraysIn(program, 'private').map((array) => `var ${array.name}: ${arrayType(array)};`),
  ];
  return `${abilities.subgroups ? 'enable subgroups;\ndiagnostic(off, subgroup_uniformity);' : ''}
${globals(program).join('\n')}
fn barrier() { ${readsWhatItWrites(program.body) ? 'storageBarrier(); ' : ''}workgroupBarrier(); }
${MUL_HIGH}${doubleArithmetic(abilities.fusedMultiplyAdd)}${ELEMENTARY_FUNCTIONS}
@compute @workgroup_size(${program.workgroupSize})
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) member: u32) {
${[...indent(locals), body].join('\n')}
}
`;
}

export function wgslDialect(abilities: Abilities): Dialect {
  return {
    operations: OPERATIONS,
    literal,
    declaration: ({ name }, mutable) => `${mutable ? 'var' : 'let'} ${name}`,
    load(from, spare) {
      const cells = cellsAt(from);
      if (from.array.access === 'atomic') return { elements: [`atomicLoad(&${cells.join()})`] };
      return {
        lines: cells.map((cell, k) => `let ${spare}${k} = ${cell};`),
        elements: cells.flatMap((_, k) =>
          cellsOf(from.array).swizzles.map((swizzle) => `${spare}${k}${swizzle}`),
        ),
      };
    },
    store(to, values) {
      const cells = cellsAt(to);
      if (to.array.access === 'atomic') return [`atomicStore(&${cells.join()}, ${values.join()});`];
      const { type, swizzles } = cellsOf(to.array);
      const leavesKernel = to.array.type === 'f64' && to.array.space === 'device';
      const stored = leavesKernel ? values.map((value) => `dStorable(${value})`) : values;
      return cells.map((cell, k) => {
        return `${cell} = ${type}(${stored.slice(k * swizzles.length, (k + 1) * swizzles.length).join(', ')});`;
      });
    },
    atomic: (operation, at, value) => `${ATOMICS[operation]}(&${cellsAt(at).join()}, ${value})`,
    compareExchange: (at, expected, value) =>
      `atomicCompareExchangeWeak(&${cellsAt(at).join()}, ${expected}, ${value}).exchanged`,
    loadUniform: (from) => `workgroupUniformLoad(&${cellsAt(from).join()})`,
    barrier: 'barrier();',
    endlessLoop: 'loop',
    wrap: (program, body) => wrap(abilities, program, body),
  };
}
