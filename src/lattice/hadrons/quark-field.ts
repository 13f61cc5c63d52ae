/** Quark fields of either action. A site holds a colour vector for each spin, and a staggered quark has one spin. */
import { fieldOf, type FieldView } from '../../compute/field.js';
import type { Parameter, reads } from '../../compute/kernel.js';
import type { Vector } from '../../linalg/operator.js';
import type { GaugeField } from '../gauge/field.js';
import { EVEN, type Parity } from '../geometry.js';
import type { EvenOddField } from '../quarks/sea.js';
import { ColourVector } from '../su3.js';

export const COLOURS = 3;
export const COLOUR_VECTOR_BYTES = 48;

export const SPINS = { wilson: 4, staggered: 1 } as const;
export type Spins = (typeof SPINS)[keyof typeof SPINS];

export function colourVectors(spins: Spins) {
  return fieldOf({
    reals: 2 * COLOURS * spins,
    fromReals: (reals) => Array.from({ length: spins }, (_, spin) => ColourVector.fromReals(reals, spin)),
    toReals: (vectors) => vectors.flatMap((vector) => vector.reals),
  });
}

/** The sites of one parity. */
export interface HalfField {
  spins: Spins;
  vector: Vector;
}

export function halfField(access: typeof reads): Parameter<HalfField, FieldView<ColourVector[]>> {
  const array = (spins: Spins) => access(colourVectors(spins));
  return {
    variant: ({ spins, vector }) => `${spins} ${vector.type}`,
    declare: ({ spins, vector }) => array(spins).declare(vector),
    bind: ({ vector }, bindings) => bindings.arrays.push(vector),
  };
}

export class QuarkField implements EvenOddField {
  readonly even: Vector;
  readonly odd: Vector;

  constructor(
    readonly gauge: GaugeField,
    readonly spins: Spins,
  ) {
    const allocate = () => colourVectors(spins).allocate(gauge.device, 'double', gauge.geometry.halfVolume);
    this.even = allocate();
    this.odd = allocate();
  }

  half(parity: Parity): HalfField {
    return { spins: this.spins, vector: parity === EVEN ? this.even : this.odd };
  }

  copyFrom(other: QuarkField): void {
    this.even.copyFrom(other.even);
    this.odd.copyFrom(other.odd);
  }
}
