/** Memory as a kernel sees it: its array arguments, a workgroup's shared arrays and a thread's private ones. */
import type {
  ArrayDeclaration,
  AtomicOperation,
  NumberType,
  Location,
  Precision,
  Width,
} from '../program.js';
import { type Int, type IntegerType, numberHolding, type Real, uint } from './numbers.js';
import { recorder } from './recorder.js';
import { Bool } from './value.js';

export type Index = Int | number;
export type ElementOf<T extends NumberType> = T extends IntegerType ? Int : Real;

/** Indices count accesses, each of `width` elements. Nothing checks them against the array's length. */
export class ArrayView<Element extends Real | Int> {
  constructor(
    protected readonly array: ArrayDeclaration,
    private readonly base?: Int,
  ) {}

  /** The part from `first` on. A C compiler vectorises a loop over it, but not one over `first + i`, which may wrap. */
  from(first: Index): ArrayView<Element> {
    return new ArrayView(this.array, uint(first).add(this.base ?? 0));
  }

  get precision(): Precision {
    return this.array.type === 'f64' ? 'double' : 'single';
  }

  protected locate(index: Index, offset = 0): Location {
    return { array: this.array, base: this.base?.operand, index: uint(index).operand, offset };
  }

  /** `value` as an element of this array. */
  protected element(value: Element | number): Element {
    const zero = numberHolding({ type: this.array.type, constant: 0 }) as Element;
    return (zero as Real).like(value as Real | number) as Element;
  }

  load(index: Index, offset = 0): Element[] {
    const results = Array.from({ length: this.array.width }, () => recorder().fresh(this.array.type));
    recorder().emit({ kind: 'load', results, from: this.locate(index, offset) });
    return results.map((result) => numberHolding(result) as Element);
  }

  store(index: Index, elements: readonly (Element | number)[], offset = 0): void {
    const { access, width } = this.array;
    if (access === 'read') throw new TypeError('a kernel writes to an array that it declared with `reads`');
    if (elements.length !== width)
      throw new TypeError(`a kernel stores ${elements.length} of ${width} elements`);
    const values = elements.map((element) => this.element(element).operand);
    recorder().emit({ kind: 'store', to: this.locate(index, offset), values });
  }

  at(index: Index): Element {
    return this.load(index)[0] as Element;
  }

  set(index: Index, element: Element | number): void {
    this.store(index, [element]);
  }
}

export class SharedView<Element extends Real | Int> extends ArrayView<Element> {
  /**
   * Reads one element for the whole workgroup, between two barriers. WGSL accepts a barrier under a condition
   * on memory that can be written only if the value was read in this way.
   */
  uniformAt(index: Index): Element {
    const result = recorder().fresh(this.array.type);
    recorder().emit({ kind: 'loadUniform', result, from: this.locate(index) });
    return numberHolding(result) as Element;
  }
}

/** Integers only, as sums of reals would depend on the order of the threads. Atomics order no other access. */
export class AtomicView extends ArrayView<Int> {
  /** Returns what the element held before. */
  atomic(operation: AtomicOperation, index: Index, operand: Int | number): Int {
    const result = recorder().fresh(this.array.type);
    const value = this.element(operand).operand;
    recorder().emit({ kind: 'atomic', result, operation, at: this.locate(index), value });
    return numberHolding(result) as Int;
  }

  /** Reads past any cache, so it sees what other threads have just done. */
  override at(index: Index): Int {
    return this.atomic('or', index, 0);
  }

  /** A plain read, which may miss what other threads have done since the last barrier or launch. */
  peek(index: Index): Int {
    return super.at(index);
  }

  /** Stores `desired` if the element holds `expected`, and says whether it did. It may fail for no reason: retry. */
  compareExchange(index: Index, expected: Int | number, desired: Int | number): Bool {
    const result = recorder().fresh('bool');
    const operands = { expected: this.element(expected).operand, value: this.element(desired).operand };
    recorder().emit({ kind: 'compareExchange', result, at: this.locate(index), ...operands });
    return new Bool(result);
  }
}

export function declareArray(shape: Omit<ArrayDeclaration, 'name'>): ArrayDeclaration {
  const array = { ...shape, name: recorder().fresh(shape.type, 'a').name };
  recorder().arrays.push(array);
  return array;
}

/** Its content is undefined until the workgroup has written it. */
export function sharedArray<T extends NumberType>(type: T, length: number, width: Width = 1) {
  return new SharedView<ElementOf<T>>(
    declareArray({ type, length, width, space: 'shared', access: 'write' }),
  );
}

export function sharedAtomics(type: IntegerType, length: number): AtomicView {
  return new AtomicView(declareArray({ type, length, width: 1, space: 'shared', access: 'atomic' }));
}

/** For what needs an index that is not known while recording, such as a stack. */
export function privateArray<T extends NumberType>(type: T, length: number) {
  return new ArrayView<ElementOf<T>>(
    declareArray({ type, length, width: 1, space: 'private', access: 'write' }),
  );
}
