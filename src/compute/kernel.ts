/**
 * A kernel is generic, like a template: it is recorded and compiled once for each combination of element types
 * and constants that it is launched with. So its precision is that of the arrays it is given.
 */
import type { DeviceArray } from './device-array.js';
import { ArrayView, AtomicView, declareArray } from './language/arrays.js';
import { when } from './language/control.js';
import { thisThread, type Thread } from './language/cooperation.js';
import { Int, type IntegerType, Real } from './language/numbers.js';
import { recorder } from './language/recorder.js';
import {
  type ArrayDeclaration,
  type Hints,
  type Precision,
  REAL_TYPE,
  type NumberType,
  type Target,
  type Width,
} from './program.js';

/** What one launch passes to its kernel, in the order of the parameters. */
export interface Bindings {
  arrays: DeviceArray[];
  uniforms: number[];
}

/** Turns an argument on the host into what the kernel's body sees. */
export interface Parameter<Argument, View> {
  /** Arguments with equal variants share one compiled kernel. */
  variant(argument: Argument): string;
  declare(argument: Argument): View;
  bind(argument: Argument, bindings: Bindings): void;
}

export type Parameters = Record<string, Parameter<unknown, unknown>>;
export type Arguments<P> = {
  [Name in keyof P]: P[Name] extends Parameter<infer Argument, unknown> ? Argument : never;
};
export type Views<P> = { [Name in keyof P]: P[Name] extends Parameter<unknown, infer View> ? View : never };

export type RealArray = DeviceArray<'q16' | 'f32' | 'f64'>;

/** How a kernel reads an array's content. */
export interface Format<Array extends DeviceArray, View> {
  width: Width;
  /** That of the words of a `q16` array, if the format can read one. */
  packedWidth?: Width | undefined;
  view(declaration: ArrayDeclaration, array: Array): View;
}

export function reals(width: Width = 1): Format<RealArray, ArrayView<Real>> {
  return { width, view: (declaration) => new ArrayView(declaration) };
}

export function integers(width: Width = 1): Format<DeviceArray<IntegerType>, ArrayView<Int>> {
  return { width, view: (declaration) => new ArrayView(declaration) };
}

function accessesTo({ type }: DeviceArray, { width, packedWidth }: Format<DeviceArray, unknown>) {
  if (type !== 'q16') return { type, width };
  if (!packedWidth) throw new TypeError('a kernel was given an array in 16 bits that it cannot read');
  return { type: 'u32', width: packedWidth } as const;
}

function arrayParameter<Array extends DeviceArray, View>(
  use: Pick<ArrayDeclaration, 'access' | 'isStreamed'>,
  format: Format<Array, View>,
): Parameter<Array, View> {
  return {
    variant: (array) => array.type,
    declare: (array) =>
      format.view(declareArray({ ...accessesTo(array, format), space: 'device', ...use }), array),
    bind: (array, bindings) => bindings.arrays.push(array),
  };
}

export function reads<Array extends DeviceArray, View>(format: Format<Array, View>): Parameter<Array, View> {
  return arrayParameter({ access: 'read' }, format);
}

/** A smaller array is likely to be found in a GPU's cache by the next kernel. */
const SMALLEST_STREAMED_BYTES = 2 ** 25;

/** As `reads`, for an array that passes through once. If it is large, it should not push others out of the caches. */
export function streams<Array extends DeviceArray, View>(
  format: Format<Array, View>,
): Parameter<Array, View> {
  const isLarge = (array: Array) => array.paddedBytes >= SMALLEST_STREAMED_BYTES;
  return {
    ...reads(format),
    variant: (array) => (isLarge(array) ? `large ${array.type}` : array.type),
    declare: (array) => arrayParameter({ access: 'read', isStreamed: isLarge(array) }, format).declare(array),
  };
}

/** The kernel may read it too. No other parameter of the same launch may get the same array. */
export function writes<Array extends DeviceArray, View>(format: Format<Array, View>): Parameter<Array, View> {
  return arrayParameter({ access: 'write' }, format);
}

export function atomics(): Parameter<DeviceArray<IntegerType>, AtomicView> {
  return arrayParameter(
    { access: 'atomic' },
    { width: 1, view: (declaration) => new AtomicView(declaration) },
  );
}

function uniformParameter<View>(
  type: NumberType,
  View: new (operand: Int['operand']) => View,
): Parameter<number, View> {
  return {
    variant: () => '',
    declare() {
      const uniform = recorder().fresh(type, 'u');
      recorder().uniforms.push(uniform);
      return new View(uniform);
    },
    bind(value, bindings) {
      const fits = { u32: value === value >>> 0, i32: value === (value | 0), f32: true, f64: true }[type];
      if (!fits) throw new RangeError(`a kernel was given ${value} for a parameter of type ${type}`);
      bindings.uniforms.push(value);
    },
  };
}

/** A number that may change from launch to launch with no new compilation. */
export function real(precision: Precision = 'double'): Parameter<number, Real> {
  return uniformParameter(REAL_TYPE[precision], Real);
}

export function integer(type: IntegerType = 'u32'): Parameter<number, Int> {
  return uniformParameter(type, Int);
}

/** Known while recording, so it folds away. Values that differ must differ as strings. */
export function constant<T extends { toString(): string }>(): Parameter<T, T> {
  return { variant: (value) => value.toString(), declare: (value) => value, bind: () => undefined };
}

export function optional<Argument, View>(
  parameter: Parameter<Argument, View>,
): Parameter<Argument | undefined, View | undefined> {
  return {
    variant: (argument) => (argument === undefined ? 'none' : parameter.variant(argument)),
    declare: (argument) => (argument === undefined ? undefined : parameter.declare(argument)),
    bind(argument, bindings) {
      if (argument !== undefined) parameter.bind(argument, bindings);
    },
  };
}

/** Any number of one parameter. Each length is a variant of its own. */
export function list<Argument, View>(
  parameter: Parameter<Argument, View>,
): Parameter<readonly Argument[], View[]> {
  return {
    variant: (args) => `[${args.map((argument) => parameter.variant(argument)).join()}]`,
    declare: (args) => args.map((argument) => parameter.declare(argument)),
    bind: (args, bindings) => args.forEach((argument) => parameter.bind(argument, bindings)),
  };
}

/** Several parameters that are passed as one object. */
export function struct<P extends Parameters>(parameters: P): Parameter<Arguments<P>, Views<P>> {
  const entries = Object.entries(parameters) as [keyof P & string, Parameter<unknown, unknown>][];
  return {
    variant: (args) => entries.map(([name, parameter]) => parameter.variant(args[name])).join(),
    declare: (args) =>
      Object.fromEntries(
        entries.map(([name, parameter]) => [name, parameter.declare(args[name])]),
      ) as Views<P>,
    bind(args, bindings) {
      for (const [name, parameter] of entries) parameter.bind(args[name], bindings);
    },
  };
}

/** Arithmetic as the field counts it, and the fewest bytes that must cross the memory bus. */
export interface Cost {
  flops: number;
  bytes: number;
}

export interface Kernel<Args> {
  readonly name: string;
  readonly parameters: Parameter<Args, unknown>;
  /** For one item. */
  cost(args: Args): Cost;
  readonly unchargedWork: number;
  /** The device's target, but for a workgroup size that this kernel may have chosen. The rest take this one. */
  targetOn(target: Target): Target;
  groups(items: number, target: Target): number;
  /** Declares the number of items as the first uniform, then the parameters, and records the body. */
  record(args: Args): void;
}

export interface Definition<P extends Parameters> {
  /** An identifier, which profilers show. */
  name: string;
  parameters: P;
  /** For one item. */
  cost: (args: Arguments<P>) => Cost;
  /** Rough flops for one item that `cost` leaves out, as only the launch finds them. They tell `cpu` to use its threads. */
  unchargedWork?: number;
  /** Like the body, they may depend only on what makes a variant. */
  hints?: (args: Arguments<P>) => Hints;
}

/** A kernel whose threads work together. Unless `groups` says otherwise, there is a thread for every item. */
export function cooperativeKernel<P extends Parameters>(
  definition: Definition<P> & {
    /** In place of the device's own: a multiple of its subgroup size, and 1 where the device's is. */
    workgroupSize?: (target: Target) => number;
    groups?: (items: number, target: Target) => number;
    body: (thread: Thread & { items: Int }, views: Views<P>) => void;
  },
): Kernel<Arguments<P>> {
  const parameters = struct(definition.parameters);
  return {
    name: definition.name,
    parameters,
    cost: definition.cost,
    unchargedWork: definition.unchargedWork ?? 0,
    targetOn: (target) =>
      definition.workgroupSize ? { ...target, workgroupSize: definition.workgroupSize(target) } : target,
    groups: definition.groups ?? ((items, target) => Math.ceil(items / target.workgroupSize)),
    record(args) {
      recorder().hints = definition.hints?.(args) ?? {};
      const items = integer().declare(0);
      definition.body({ ...thisThread(), items }, parameters.declare(args));
    },
  };
}

/** A kernel that treats each item on its own, in any order. */
export function kernel<P extends Parameters>(
  definition: Definition<P> & { body: (item: Int, views: Views<P>) => void },
): Kernel<Arguments<P>> {
  return cooperativeKernel({
    ...definition,
    body({ group, member, size, items }, views) {
      const item = group.mul(size).add(member);
      when(item.lt(items), () => definition.body(item, views));
    },
  });
}
