/** What a type of measurement is. A new one is a file here, and a line in the registry. */
import type { Static, TObject, TProperties } from 'typebox';
import type { Problem } from '../../../io/input-error.js';
import type { GaugeField } from '../../../lattice/gauge/field.js';
import type { Draw } from '../../../lattice/random-purposes.js';
import type { Theory } from '../../../lattice/theory.js';
import type { Goal } from '../../../linalg/solver.js';
import type { JsonObject } from '../../kind.js';

export interface Measured {
  /** By family. They go into the result as they are, and become observables. */
  values: Record<string, number | readonly number[]>;
  /** For the result alone. */
  details?: JsonObject;
  /** It is logged once a run. */
  warning?: string | undefined;
}

export interface Workbench {
  /** It is not to be changed. */
  gauge: GaugeField;
  theory: Theory;
  /** With the nearest tolerance that the device can meet. */
  goalOf(solver: Goal): Goal;
  /** Each call gives another stream of random numbers. */
  nextPurpose(): number;
}

export interface MeasurementType<Spec = unknown> {
  /** With `type`, whose description says what is measured. */
  readonly fields: TProperties;
  /** What it measures: single numbers, observed as NAME, and series, observed as NAME.0, NAME.1 and so on. */
  families(spec: Spec): Record<string, 'number' | 'series'>;
  /** Of each series. */
  length?(spec: Spec, theory: Theory): number;
  /** All that decides its values, beside the theory. Only measurements that agree in this are averaged together. */
  parameters(spec: Spec): JsonObject;
  /** Why it cannot be made in this theory. Fields are relative to the measurement. */
  check(spec: Spec, theory: Theory): Problem[];
  /** How far it reads links from a site, where that may be more than 1. A split lattice gets a rim so deep. */
  reach?(spec: Spec, theory: Theory): number;
  /** A chain of such a theory makes this measurement unasked, so all its fields need defaults. */
  isImplied?(theory: Theory): boolean;
  /** Formulas for quantities of the ensemble, by name. `observed` gives a family's name among the observables. */
  derived?(spec: Spec, theory: Theory, observed: (family: string) => string): Record<string, string>;
  /**
   * Allocates all that it needs, which is freed after each measurement, and gives the function that measures.
   * It must read nothing from the device, as it is also how the memory is estimated.
   */
  prepare(spec: Spec, bench: Workbench): (draw: Draw) => Promise<Measured>;
}

export function measurementType<Fields extends TProperties>(
  fields: Fields,
  definition: Omit<MeasurementType<Static<TObject<Fields>>>, 'fields'>,
): MeasurementType {
  return { fields, ...definition };
}
