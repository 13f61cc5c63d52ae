/** The formulas of a job, evaluated on the host. */
import { compileFormula } from '../../formula/compile.js';
import { type Formula, variablesOf } from '../../formula/formula.js';
import { InputError } from '../../io/input-error.js';
import { describePoint } from '../mesh/describe.js';
import type { Vector } from '../mesh/vectors.js';

export class Given {
  readonly dependsOnTime: boolean;
  private readonly evaluate;

  constructor(
    /** The one that an error should name. */
    private readonly field: string,
    formula: Formula,
  ) {
    this.evaluate = compileFormula(formula);
    this.dependsOnTime = variablesOf(formula).has('t');
  }

  at(point: Vector, time: number): number {
    const value = this.evaluate(point[0] ?? 0, point[1] ?? 0, point[2] ?? 0, time);
    if (Number.isFinite(value)) return value;
    const message = `is ${value} at ${describePoint(point)}, t = ${time}`;
    throw new InputError([{ field: this.field, message }]);
  }
}

/** Unless one of the formulas depends on time, the values are worked out once, and are the same object every time. */
export function overTime<T>(formulas: readonly Given[], valuesAt: (time: number) => T): (time: number) => T {
  if (formulas.some(({ dependsOnTime }) => dependsOnTime)) return valuesAt;
  const constant = valuesAt(0);
  return () => constant;
}
