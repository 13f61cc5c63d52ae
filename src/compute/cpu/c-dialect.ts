/** C: a workgroup is one thread's call of one function, and OpenMP shares the workgroups out. */
import { addressOf, C_OPERATIONS, C_SYNTAX, C_TYPES, localArray, pointerType } from '../c-family.js';
import { type Dialect, indent } from '../printer.js';
import { arraysIn, type Program } from '../program.js';

const PRELUDE = `#include <math.h>
typedef union { void *pointer; float f32; double f64; int i32; unsigned u32; } Slot;
/* Without the instruction, libm emulates fma at a hundred times the cost. */
#if !defined(FP_FAST_FMA) && !defined(__FMA__) && !defined(__ARM_FEATURE_FMA)
#define fma(a, b, c) ((a) * (b) + (c))
#define fmaf(a, b, c) ((a) * (b) + (c))
#endif
#define EXTREME(name, type, improves) \\
  static inline type name##_##type(type *at, type value) { \\
    type seen = __atomic_load_n(at, __ATOMIC_RELAXED); \\
    while (value improves seen && !__atomic_compare_exchange_n(at, &seen, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {} \\
    return seen; \\
  }
EXTREME(min, int, <) EXTREME(max, int, >) EXTREME(min, unsigned, <) EXTREME(max, unsigned, >)`;

const ATOMIC_BUILT_INS = {
  add: '__atomic_fetch_add',
  or: '__atomic_fetch_or',
  exchange: '__atomic_exchange_n',
};

/** The whole source, around a loop over the workgroups from `first` on and below `end`. */
export function withLauncher(program: Program, loop: string, helpers = ''): string {
  const arrays = arraysIn(program, 'device');
  const parameters = [
    ...arrays.map((array) => `${pointerType(array)}restrict ${array.name}`),
    ...program.uniforms.map(({ type, name }) => `${C_TYPES[type]} ${name}`),
  ];
  const members = [...arrays.map(() => 'pointer'), ...program.uniforms.map(({ type }) => type)];
  const actual = members.map((member, slot) => `slots[${slot}].${member}`).join(', ');
  return `${PRELUDE}
${helpers}
static __attribute__((noinline)) void ${program.name}_groups(unsigned first, unsigned end, ${parameters.join(', ')}) {
${loop}
}

void launch(const Slot *slots, int threads) {
  const unsigned long long groups = slots[${arrays.length}].u32;
  if (threads == 1) {
    ${program.name}_groups(0, groups, ${actual});
    return;
  }
  const int shares = 4 * threads;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (int share = 0; share < shares; share++) {
    ${program.name}_groups(groups * share / shares, groups * (share + 1) / shares, ${actual});
  }
}
`;
}

function wrap(program: Program, body: string): string {
  const locals = [...arraysIn(program, 'shared'), ...arraysIn(program, 'private')].map(localArray);
  const loop = ['for (unsigned group = first; group < end; group++) {', ...indent(locals), body, '}'];
  return withLauncher(program, loop.join('\n'));
}

export const cDialect: Dialect = {
  ...C_SYNTAX,
  operations: {
    any: {
      ...C_OPERATIONS.any,
      mulHigh: '(unsigned)((unsigned long long)$0 * $1 >> 32)',
      leadingZeros: '$0 ? __builtin_clz($0) : 32',
      popCount: '__builtin_popcount($0)',
      toBits: '((Slot){.f32 = $0}).u32',
      fromBits: '((Slot){.u32 = $0}).f32',
    },
    f32: { ...C_OPERATIONS.f32, rsqrt: '1.0f / sqrtf($0)' },
    f64: { ...C_OPERATIONS.f64, rsqrt: '1.0 / sqrt($0)' },
  },
  load: (from) => ({
    elements: Array.from({ length: from.array.width }, (_, k) => `${addressOf(from)}[${k}]`),
  }),
  store: (to, values) => values.map((value, k) => `${addressOf(to)}[${k}] = ${value};`),
  atomic(operation, at, value) {
    if (operation === 'min' || operation === 'max') {
      return `${operation}_${C_TYPES[at.array.type]}(${addressOf(at)}, ${value})`;
    }
    return `${ATOMIC_BUILT_INS[operation]}(${addressOf(at)}, ${value}, __ATOMIC_RELAXED)`;
  },
  compareExchange: (at, expected, value) =>
    `__sync_bool_compare_and_swap(${addressOf(at)}, ${expected}, ${value})`,
  barrier: '',
  wrap,
};
