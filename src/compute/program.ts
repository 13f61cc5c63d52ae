/** The small typed program that recording a kernel produces, and that the printer turns into source. */

export type NumberType = 'f32' | 'f64' | 'i32' | 'u32';
export type ScalarType = NumberType | 'bool';

/** Of an array on a device. `q16` holds reals in fixed point, which kernels see as pairs in a u32: see fixed-point.ts. */
export type ElementType = NumberType | 'q16';

export interface Named {
  readonly type: ScalarType;
  readonly name: string;
}

/** A truth value is 0 or 1. */
export interface Constant {
  readonly type: ScalarType;
  readonly constant: number;
}

export type Operand = Named | Constant;

/** An operation is chosen by the type of its first operand. `select` takes its condition last. */
export type Operation =
  | ('add' | 'sub' | 'mul' | 'div' | 'rem' | 'neg' | 'fma' | 'min' | 'max' | 'abs' | 'floor')
  | ('sqrt' | 'rsqrt' | 'exp' | 'log' | 'sin' | 'cos' | 'atan2')
  | ('and' | 'or' | 'xor' | 'not' | 'shl' | 'shr' | 'mulHigh' | 'leadingZeros' | 'popCount')
  | ('lt' | 'le' | 'eq' | 'select' | 'copy')
  | ('toF32' | 'toF64' | 'toI32' | 'toU32' | 'toBits' | 'fromBits')
  | ('shuffle' | 'ballotLow' | 'ballotHigh');

export type AtomicOperation = 'add' | 'min' | 'max' | 'or' | 'exchange';

/** The number of elements that one access moves. */
export type Width = 1 | 2 | 4;

export interface ArrayDeclaration {
  readonly name: string;
  readonly type: NumberType;
  readonly width: Width;
  /** `device` arrays are arguments; `shared` ones belong to a workgroup, `private` ones to a thread. */
  readonly space: 'device' | 'shared' | 'private';
  readonly access: 'read' | 'write' | 'atomic';
  /** Whether each element is read only once, so that a cache should keep other data first. */
  readonly isStreamed?: boolean;
  /** Of shared and private arrays. */
  readonly length?: number;
}

/** Element `(base + index + offset) · width`. The offset is kept apart so that it folds into the instruction. */
export interface Location {
  readonly array: ArrayDeclaration;
  readonly base: Operand | undefined;
  readonly index: Operand;
  readonly offset: number;
}

export type Statement =
  | { kind: 'define'; result: Named; operation: Operation; operands: readonly [Operand, ...Operand[]] }
  | { kind: 'declare' | 'assign'; variable: Named; value: Operand }
  | { kind: 'load'; results: readonly Named[]; from: Location }
  | { kind: 'loadUniform'; result: Named; from: Location }
  | { kind: 'store'; to: Location; values: readonly Operand[] }
  | { kind: 'atomic'; result: Named; operation: AtomicOperation; at: Location; value: Operand }
  | { kind: 'compareExchange'; result: Named; at: Location; expected: Operand; value: Operand }
  | { kind: 'if'; condition: Operand; then: readonly Statement[]; otherwise: readonly Statement[] }
  | { kind: 'loop'; body: readonly Statement[] }
  | { kind: 'break' | 'barrier' };

/** What makes a kernel faster on some devices. No result depends on these. */
export interface Hints {
  /** On `cpu`, each lane of a vector register takes an item. That pays where there is much arithmetic to a load. */
  inVectors?: boolean;
  /** On a GPU, how many registers a thread should use, at the price of fewer threads at a time. */
  registers?: number | undefined;
}

/**
 * Every thread of every workgroup runs `body`, and sees its workgroup's number as `group` and its own place
 * in it as `member`. The first uniform is always `groups`, the number of workgroups.
 */
export interface Program {
  readonly name: string;
  readonly workgroupSize: number;
  readonly hints: Hints;
  readonly arrays: readonly ArrayDeclaration[];
  readonly uniforms: readonly Named[];
  readonly body: readonly Statement[];
}

export function arraysIn(program: Program, space: ArrayDeclaration['space']): ArrayDeclaration[] {
  return program.arrays.filter((array) => array.space === space);
}

export type Precision = 'single' | 'double';

/** How reals are kept in memory. Arithmetic on those in `half` is in single precision. */
export type Storage = Precision | 'half';

export const REAL_TYPE = { half: 'q16', single: 'f32', double: 'f64' } as const;
export const ELEMENT_BYTES = { q16: 2, f32: 4, f64: 8, i32: 4, u32: 4 } as const;

/** What a kernel may ask about its device while it is recorded. */
export interface Target {
  readonly workgroupSize: number;
  /** A power of two that divides the workgroup size, and at most 64. */
  readonly subgroupSize: number;
  /** How many consecutive items of a field have their components interleaved. */
  readonly lanes: number;
  /** The fewest items that a thread sums before it joins a reduction. */
  readonly itemsPerThread: number;
  /** The precisions in which long straight code pays. In the others, loops stay loops. */
  readonly unrolls: readonly Precision[];
  /** Whether it is a processor with 32 vector registers of 512 bits. No result may depend on it. */
  readonly hasWideVectors?: boolean;
}
