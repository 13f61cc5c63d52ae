/** CUDA C. A workgroup is a block and a subgroup a warp. The source includes no header, so NVRTC needs none. */
import { addressOf, C_OPERATIONS, C_SYNTAX, C_TYPES, localArray, pointerType } from '../c-family.js';
import { type Dialect, indent } from '../printer.js';
import { type ArrayDeclaration, arraysIn, type Program } from '../program.js';

const PRELUDE = `#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fc00000)
#endif
/* rsqrtf spends three more instructions on denormal arguments, which WGSL flushes too. */
#ifndef QUICK_RSQRT
#define QUICK_RSQRT
__device__ __forceinline__ float quickRsqrt(float x) {
  float root;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
  return root;
}
#endif`;

const ATOMICS = {
  add: 'atomicAdd',
  min: 'atomicMin',
  max: 'atomicMax',
  or: 'atomicOr',
  exchange: 'atomicExch',
};
const VECTOR_STEMS = { f32: 'float', f64: 'double', i32: 'int', u32: 'uint' };
const COMPONENTS = ['x', 'y', 'z', 'w'];

/** The vector type that moves an access in pieces of at most 16 bytes. */
function piecesOf({ type, width }: ArrayDeclaration) {
  const length = type === 'f64' ? Math.min(width, 2) : width;
  const numbers = Array.from({ length: width / length }, (_, piece) => piece);
  return { vector: `${VECTOR_STEMS[type]}${length}`, length, numbers };
}

const REGISTERS_PER_MULTIPROCESSOR = 2 ** 16;

/** The compiler uses all the registers that the second bound, on the blocks at a time, leaves it. */
function launchBounds({ workgroupSize, hints: { registers } }: Program): string {
  if (!registers) return String(workgroupSize);
  return `${workgroupSize}, ${Math.max(1, Math.floor(REGISTERS_PER_MULTIPROCESSOR / (registers * workgroupSize)))}`;
}

function wrap(program: Program, body: string): string {
  const parameters = [
    ...arraysIn(program, 'device').map((array) => `${pointerType(array)}__restrict__ ${array.name}`),
    ...program.uniforms.map(({ type, name }) => `${C_TYPES[type]} ${name}`),
  ];
  const locals = [
    'const unsigned group = blockIdx.x, member = threadIdx.x;',
    ...arraysIn(program, 'shared').map((array) => `__shared__ __align__(16) ${localArray(array)}`),
    ...arraysIn(program, 'private').map(localArray),
  ];
  return `${PRELUDE}
extern "C" __global__ void __launch_bounds__(${launchBounds(program)}) ${entryName(program)}(${parameters.join(', ')}) {
${[...indent(locals), body].join('\n')}
}
`;
}

export function entryName(program: Program): string {
  return `ergodic_${program.name}`;
}

export const cudaDialect: Dialect = {
  ...C_SYNTAX,
  operations: {
    any: {
      ...C_OPERATIONS.any,
      min: 'min($0, $1)',
      max: 'max($0, $1)',
      mulHigh: '__umulhi($0, $1)',
      leadingZeros: '__clz($0)',
      popCount: '__popc($0)',
      toBits: '__float_as_uint($0)',
      fromBits: '__uint_as_float($0)',
      shuffle: '__shfl_sync(0xffffffffu, $0, $1)',
      ballotLow: '__ballot_sync(0xffffffffu, $0)',
    },
    f32: { ...C_OPERATIONS.f32, rsqrt: 'quickRsqrt($0)' },
    f64: { ...C_OPERATIONS.f64, rsqrt: 'rsqrt($0)' },
  },
  load(from, spare) {
    const { vector, length, numbers } = piecesOf(from.array);
    const read = (pointer: string) => (from.array.isStreamed ? `__ldcs(${pointer})` : `*(${pointer})`);
    if (length === 1) return { elements: [read(addressOf(from))] };
    return {
      lines: numbers.map(
        (k) => `const ${vector} ${spare}${k} = ${read(`(const ${vector} *)${addressOf(from)} + ${k}`)};`,
      ),
      elements: numbers.flatMap((k) =>
        COMPONENTS.slice(0, length).map((component) => `${spare}${k}.${component}`),
      ),
    };
  },
  store(to, values) {
    const { vector, length, numbers } = piecesOf(to.array);
    if (length === 1) return [`*${addressOf(to)} = ${values.join()};`];
    return numbers.map((k) => {
      const piece = values.slice(k * length, (k + 1) * length).join(', ');
      return `((${vector} *)${addressOf(to)})[${k}] = make_${vector}(${piece});`;
    });
  },
  atomic: (operation, at, value) => `${ATOMICS[operation]}(${addressOf(at)}, ${value})`,
  compareExchange: (at, expected, value) =>
    `atomicCAS(${addressOf(at)}, ${expected}, ${value}) == ${expected}`,
  barrier: '__syncthreads();',
  wrap,
};
