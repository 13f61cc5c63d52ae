/**
 * The types and helpers of C in which a value is a vector with one item in each lane. A truth value is an i32 of all
 * ones or all zeros. Memory keeps an item's elements together, so loads and stores transpose it, 16 bytes at a time.
 */
import { C_TYPES } from '../c-family.js';
import { ELEMENT_BYTES, type NumberType, type ScalarType } from '../program.js';

const CELL_BYTES = 16;
const CACHE_LINE_BYTES = 64;

export function vectorType(type: ScalarType): string {
  return `${type === 'bool' ? 'i32' : type}s`;
}

function range(count: number): number[] {
  return Array.from({ length: count }, (_, k) => k);
}

function shuffle(a: string, b: string, places: readonly number[]): string {
  return `__builtin_shufflevector(${a}, ${b}, ${places.join(', ')})`;
}

/** Vectors of `size` elements each, end to end. */
function joined(parts: readonly string[], size: number): string {
  if (parts.length === 1) return parts.join();
  const half = parts.length / 2;
  const [low, high] = [joined(parts.slice(0, half), size), joined(parts.slice(half), size)];
  return shuffle(low, high, range(parts.length * size));
}

/** Transposes the square that the rows make in each cell, by interleaving pairs of rows once for each bit of its side. */
function transposed(
  type: string,
  rows: readonly string[],
  lanes: number,
): { lines: string[]; rows: string[] } {
  const side = rows.length;
  const interleaving = (half: number) =>
    range(lanes).map((lane) => {
      const place = lane % side;
      return lane - place + (half * side) / 2 + Math.floor(place / 2) + (place % 2) * lanes;
    });
  const lines = [];
  let present = [...rows];
  for (let stage = 1; stage < side; stage *= 2) {
    const next = range(side).map((row) => `row${stage}_${row}`);
    for (const [row, name] of next.entries()) {
      const [a, b] = [present[row >> 1], present[(row >> 1) + side / 2]] as [string, string];
      lines.push(`const ${type} ${name} = ${shuffle(a, b, interleaving(row % 2))};`);
    }
    present = next;
  }
  return { lines, rows: present };
}

/**
 * `gather_T` and `scatter_T` move `count` consecutive elements of each lane's item, and are not inlined, which keeps
 * kernels quick to compile. The last cell may overlap the one before. Lanes that are not active read item 0.
 * The processor's prefetcher cannot follow such bursts, so a gather asks for the items that come after its own.
 */
function accessors(type: NumberType, lanes: number): string {
  const [scalar, vector, cell] = [C_TYPES[type], vectorType(type), `${type}cell`];
  const side = CELL_BYTES / ELEMENT_BYTES[type];
  const cells = lanes / side;
  const cellOf = (row: number, k: number) => `*(${cell} *)(at[${k * side + row}] + first)`;
  const names = range(side).map((row) => `row${row}`);
  const columns = transposed(vector, names, lanes);
  const eachCell = (lines: string[]) => `for (int next = 0; next < count; next += ${side}) {
    const int first = next + ${side} <= count ? next : count - ${side};
    ${lines.join('\n    ')}
  }`;
  const addresses = (pointer: string) => `${pointer}at[LANES];
  const u32s safe = index & (u32s)active;
  EACH_LANE at[lane] = array + (unsigned long long)safe[lane] * width;`;

  const gathering = [
    ...names.map(
      (name, row) =>
        `const ${vector} ${name} = ${joined(
          range(cells).map((k) => cellOf(row, k)),
          side,
        )};`,
    ),
    ...columns.lines,
    ...columns.rows.map((name, row) => `values[first + ${row}] = ${name};`),
  ];
  const scattering = [
    ...names.map((name, row) => `const ${vector} ${name} = values[first + ${row}];`),
    ...columns.lines,
    ...columns.rows.flatMap((name, row) =>
      range(cells).map(
        (k) =>
          `${cellOf(row, k)} = ${shuffle(
            name,
            name,
            range(side).map((e) => k * side + e),
          )};`,
      ),
    ),
  ];
  return `typedef ${scalar} ${cell} __attribute__((vector_size(${CELL_BYTES}), aligned(4), may_alias));
HELPER gather_${type}(${vector} *restrict values, int count, const ${scalar} *array, int width, u32s index, i32s active) {
  ${addresses(`const ${scalar} *`)}
  for (int k = 0; k < count; k += ${CACHE_LINE_BYTES / ELEMENT_BYTES[type]}) EACH_LANE __builtin_prefetch(at[lane] + LANES * count + k);
  if (count < ${side}) for (int k = 0; k < count; k++) EACH_LANE values[k][lane] = at[lane][k];
  else ${eachCell(gathering)}
}
HELPER scatter_${type}(const ${vector} *restrict values, int count, ${scalar} *array, int width, u32s index, i32s active) {
  ${addresses(`${scalar} *`)}
  if (count < ${side} || any(~active)) EACH_LANE for (int k = 0; active[lane] && k < count; k++) at[lane][k] = values[k][lane];
  else ${eachCell(scattering)}
}`;
}

/** gcc has a built-in for each width of the x86's instruction. Its header would double the time of compiling. */
function fusedMultiplyAdd(type: 'f32' | 'f64', lanes: number, registerBytes: number): string {
  const bytes = lanes * ELEMENT_BYTES[type];
  const stem = `__builtin_ia32_vfmaddp${type === 'f32' ? 's' : 'd'}`;
  const builtIn = {
    16: `${stem}(a, b, c)`,
    32: `${stem}256(a, b, c)`,
    64: `${stem}512_mask(a, b, c, -1, 4)`,
  }[bytes];
  const byLane = `BY_LANE(${type}s, ${type === 'f32' ? 'fmaf' : 'fma'}((a)[lane], (b)[lane], (c)[lane]))`;
  return `#if __has_builtin(__builtin_elementwise_fma)
#define fma_${type} __builtin_elementwise_fma
#else
#define fma_${type}(a, b, c) ${builtIn && bytes <= registerBytes ? builtIn : byLane}
#endif`;
}

/** `stored` are the types of the kernel's arrays. */
export function vectorPrelude(lanes: number, registerBytes: number, stored: readonly NumberType[]): string {
  const typedef = (scalar: string, name: string, bytes: number) =>
    `typedef ${scalar} ${name} __attribute__((vector_size(${lanes * bytes})));`;
  const types = ['f32', 'f64', 'i32', 'u32'] as const;
  return `#define LANES ${lanes}
#define EACH_LANE for (int lane = 0; lane < LANES; lane++)
#define BY_LANE(type, value) ({ type each; EACH_LANE each[lane] = value; each; })
#define SPLAT(type, x) ((type){${range(lanes)
    .map(() => 'x')
    .join(', ')}})
#define BLEND(type, bits, mask, a, b) ((type)(((mask) & (bits)(a)) | (~(mask) & (bits)(b))))
#define HELPER static __attribute__((noinline, unused)) void
${types.map((type) => typedef(C_TYPES[type], vectorType(type), ELEMENT_BYTES[type])).join('\n')}
${typedef('long long', 'i64s', 8)}
static const u32s lane_numbers = {${range(lanes).join(', ')}};
static inline int any(i32s mask) {
  int seen = 0;
  EACH_LANE seen |= mask[lane];
  return seen;
}
${fusedMultiplyAdd('f32', lanes, registerBytes)}
${fusedMultiplyAdd('f64', lanes, registerBytes)}
${stored.map((type) => accessors(type, lanes)).join('\n')}`;
}
