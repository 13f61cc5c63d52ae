/** Quark fields on the whole lattice, as their two halves. */
import { type Space, vectorIn } from '../../linalg/operator.js';
import { EVEN, ODD, type Parity } from '../geometry.js';
import type { EvenOddField } from './sea.js';

export const HALVES = ['even', 'odd'] as const;

export function opposite(parity: Parity): Parity {
  return parity === EVEN ? ODD : EVEN;
}

/** In double. `space` is that of one parity. */
export function evenOddField(space: Space): EvenOddField {
  return { even: vectorIn(space, 'double'), odd: vectorIn(space, 'double') };
}
