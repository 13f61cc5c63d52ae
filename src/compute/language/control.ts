/** Branches, loops and variables that are recorded as such. Plain JavaScript ones unroll while recording. */
import type { Named, Precision } from '../program.js';
import { type Int, uint } from './numbers.js';
import { define, recorder, target } from './recorder.js';
import { type Bool, Value } from './value.js';

/** Combines, scalar by scalar, two values of one shape: scalars, or arrays and objects made of them. */
function zipScalars<T extends object>(a: T, b: T, combine: (a: Value, b: Value) => Value): T {
  if (a instanceof Value && b instanceof Value) return combine(a, b) as T;
  const zipped = (Array.isArray(a) ? [] : Object.create(Object.getPrototypeOf(a) as object)) as T;
  for (const key of Object.keys(a) as (keyof T)[]) {
    zipped[key] = zipScalars(a[key] as object, b[key] as object, combine) as T[keyof T];
  }
  return zipped;
}

export function mapScalars<T extends object>(value: T, map: (scalar: Value) => Value): T {
  return zipScalars(value, value, map);
}

function checkSameType(a: Value, b: Value): void {
  const [left, right] = [a.operand.type, b.operand.type];
  if (left !== right) throw new TypeError(`a kernel mixes ${left} with ${right}`);
}

/** `condition ? a : b`, with both sides computed. */
export function select<T extends object>(condition: Bool, a: T, b: T): T {
  if (condition.constant !== undefined) return condition.constant ? a : b;
  return zipScalars(a, b, (x, y) => {
    checkSameType(x, y);
    return x.holding(define(x.operand.type, 'select', x.operand, y.operand, condition.operand));
  });
}

/** `options[index]`, for an index that may be known only at run time. */
export function choose<T extends object>(index: Int, options: readonly T[]): T {
  return options.reduce((chosen, option, position) => select(index.eq(position), option, chosen));
}

export interface Variable<T> {
  get(): T;
  set(value: T): void;
  update(next: (value: T) => T): void;
}

/** The only way for a value to leave a recorded branch or loop. */
export function variable<T extends object>(initial: T): Variable<T> {
  const cells = mapScalars(initial, (scalar) => {
    const cell = recorder().fresh(scalar.operand.type);
    recorder().emit({ kind: 'declare', variable: cell, value: scalar.operand });
    return scalar.holding(cell);
  });
  const get = () =>
    mapScalars(cells, (cell) => cell.holding(define(cell.operand.type, 'copy', cell.operand)));
  const set = (value: T) => {
    zipScalars(cells, value, (cell, scalar) => {
      checkSameType(cell, scalar);
      recorder().emit({ kind: 'assign', variable: cell.operand as Named, value: scalar.operand });
      return cell;
    });
  };
  return { get, set, update: (next) => set(next(get())) };
}

/** A condition that is known while recording leaves only the branch taken. */
export function when(condition: Bool, then: () => void, otherwise: () => void = () => undefined): void {
  if (condition.constant !== undefined) {
    (condition.constant ? then : otherwise)();
    return;
  }
  const blocks = { then: recorder().block(then), otherwise: recorder().block(otherwise) };
  recorder().emit({ kind: 'if', condition: condition.operand, ...blocks });
}

/** Leaves the innermost recorded loop. */
export function breakIf(condition: Bool): void {
  when(condition, () => recorder().emit({ kind: 'break' }));
}

/** Repeats `body` until a `breakIf` in it holds. */
export function loop(body: () => void): void {
  recorder().emit({ kind: 'loop', body: recorder().block(body) });
}

export interface Range {
  from?: Int | number;
  below: Int | number;
  step?: Int | number;
}

export function forRange({ from = 0, below, step = 1 }: Range, body: (index: Int) => void): void {
  const counter = variable(uint(from));
  loop(() => {
    const index = counter.get();
    breakIf(index.ge(uint(below)));
    body(index);
    counter.set(index.add(uint(step)));
  });
}

/**
 * A short loop around much arithmetic. It is unrolled, with a known index, where that is faster; it stays
 * a loop where long code would take minutes to compile (doubles on webgpu) or go unoptimised (JavaScript).
 */
export function forEachOf(count: number, precision: Precision, body: (index: Int) => void): void {
  if (!target().unrolls.includes(precision)) {
    forRange({ below: count }, body);
    return;
  }
  for (let index = 0; index < count; index++) body(uint(index));
}
