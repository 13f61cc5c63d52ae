import type { Device } from '../compute/device.js';
import type { RealArray } from '../compute/kernel.js';
import { REAL_TYPE, type Storage } from '../compute/program.js';

/** A complex vector holds real and imaginary parts in turn. Any padding is zero, and operators keep it so. */
export type Vector = RealArray;

export interface Space {
  readonly device: Device;
  /** In reals. */
  readonly length: number;
  readonly numbers: 'real' | 'complex';
}

export function requireReal(space: Space, user: string): void {
  if (space.numbers !== 'real') throw new TypeError(`${user} takes only real vectors`);
}

export function vectorIn(space: Space, storage: Storage): Vector {
  return space.device.array(REAL_TYPE[storage], space.length);
}

/** All that a solver knows of a matrix. */
export interface Operator {
  readonly space: Space;
  /** result = A · source, in the precision of the two. It only launches kernels, so it can be recorded. */
  apply(result: Vector, source: Vector): void;
  /** Allocates what `apply` needs for vectors in 16 bits. Only an operator that has this takes them. */
  readonly prepareHalf?: (() => void) | undefined;
}

export interface AdjointableOperator extends Operator {
  readonly adjoint: Operator;
}

/** A temporary vector in each storage, chosen to suit an argument. The one in 16 bits is made when first asked for. */
export type Scratch = (like: Pick<Vector, 'storage'>) => Vector;

export function scratchIn(space: Space): Scratch {
  const vectors = { single: vectorIn(space, 'single'), double: vectorIn(space, 'double') };
  let half: Vector | undefined;
  return ({ storage }) => {
    if (storage !== 'half') return vectors[storage];
    if (!half || half.isFreed) half = vectorIn(space, storage);
    return half;
  };
}

/** What a wrapper makes of an operator: it has an adjoint if that has one. */
export type Wrapped<A extends Operator> = A extends AdjointableOperator ? AdjointableOperator : Operator;

function adjointOf(operator: Operator): Operator {
  if (!('adjoint' in operator))
    throw new TypeError('a method needs the adjoint of an operator that has none');
  return operator.adjoint as Operator;
}

/**
 * Builds an operator whose adjoint has the same formula in the adjoints of its parts. `side` gives a part, or its
 * adjoint. An adjoint may allocate when it is first asked for, so ask only where it is needed, and not while recording.
 */
export function withAdjointOf<A extends Operator>(
  { space }: A,
  formula: (side: (part: Operator) => Operator) => Operator['apply'],
): Wrapped<A> {
  let adjoint: Operator | undefined;
  const wrapped: AdjointableOperator = {
    space,
    apply: formula((part) => part),
    get adjoint() {
      return (adjoint ??= { space, apply: formula(adjointOf) });
    },
  };
  return wrapped;
}
