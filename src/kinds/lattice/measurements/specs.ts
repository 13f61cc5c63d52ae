/** A job's list of measurements: its schema, its checks, and the names of what it observes. */
import Type, { type TProperties, type TUnsafe } from 'typebox';
import type { Problem } from '../../../io/input-error.js';
import type { SolverChoice } from '../../../lattice/quarks/sea.js';
import type { Theory } from '../../../lattice/theory.js';
import type { Measurement } from '../../kind.js';
import { closed } from '../../schema.js';
import { validated } from '../../validation.js';
import { under } from '../schema/common.js';
import { checkSchwarz } from '../schema/schwarz.js';
import type { MeasurementType } from './measurement.js';
import { MEASUREMENT_TYPES } from './registry.js';

export interface MeasurementSpec {
  type: string;
  name?: string;
  solver?: SolverChoice;
}

const nameSchema = Type.String({
  pattern: '^[A-Za-z0-9_]{1,40}$',
  description:
    'Is added to the names of its observables, as in `pion_light.3`. By default the second of a type is `2`, and so on.',
});

/** Of one measurement of any type, with further fields. */
export function measurementSchema<More extends object = object>(more: TProperties = {}) {
  const types = Object.values(MEASUREMENT_TYPES);
  const branches = types.map(({ fields }) => closed({ ...fields, ...more, name: Type.Optional(nameSchema) }));
  return Type.Unsafe<MeasurementSpec & More>(Type.Union(branches));
}

export function typeOf({ type }: MeasurementSpec): MeasurementType {
  return MEASUREMENT_TYPES[type] as MeasurementType;
}

/** A family's name among the observables. */
export function observedName({ name }: MeasurementSpec, family: string): string {
  return name === undefined ? family : `${family}_${name}`;
}

/** Numbers each that has no name and follows another of its type. */
export function named<Spec extends MeasurementSpec>(specs: readonly Spec[]): Spec[] {
  return specs.map((spec, index) => {
    const earlier = specs.slice(0, index).filter(({ type }) => type === spec.type).length;
    return spec.name === undefined && earlier > 0 ? { ...spec, name: String(earlier + 1) } : spec;
  });
}

/** The measurements that a theory implies and `specs` lacks, with the defaults of `schema`. */
export function implied<Spec extends MeasurementSpec>(
  schema: TUnsafe<Spec>,
  specs: readonly Spec[],
  theory: Theory,
): Spec[] {
  return Object.entries(MEASUREMENT_TYPES)
    .filter(
      ([type, definition]) => definition.isImplied?.(theory) && !specs.some((spec) => spec.type === type),
    )
    .map(([type]) => validated(schema, { type }) as Spec);
}

/** Each family is a measurement to the platform, so that ensembles keep apart those with other parameters. */
export function familiesOf(spec: MeasurementSpec): Measurement[] {
  const definition = typeOf(spec);
  return Object.entries(definition.families(spec)).map(([family, shape]) => ({
    name: observedName(spec, family),
    isSeries: shape === 'series',
    parameters: { type: spec.type, family, ...definition.parameters(spec) },
  }));
}

export function observablesOf(spec: MeasurementSpec, theory: Theory): string[] {
  const length = typeOf(spec).length?.(spec, theory) ?? 0;
  return familiesOf(spec).flatMap(({ name, isSeries }) =>
    isSeries ? Array.from({ length }, (_, index) => `${name}.${index}`) : name,
  );
}

export function derivedOf(specs: readonly MeasurementSpec[], theory: Theory): Record<string, string> {
  const named = specs.flatMap((spec) => {
    const observed = (family: string) => observedName(spec, family);
    const formulas = typeOf(spec).derived?.(spec, theory, observed) ?? {};
    return Object.entries(formulas).map(([name, formula]) => [observed(name), formula] as const);
  });
  return Object.fromEntries(named);
}

export function repeatedNames(specs: readonly MeasurementSpec[]): Problem[] {
  const taken = new Set<string>();
  return specs.flatMap((spec, index) => {
    const names = familiesOf(spec).map(({ name }) => name);
    const repeated = names.find((name) => taken.has(name));
    for (const name of names) taken.add(name);
    if (repeated === undefined) return [];
    return {
      field: `spec.measure.${index}.name`,
      message: `must differ, as an earlier measurement also observes "${repeated}"`,
    };
  });
}

export function checkMeasurements(specs: readonly MeasurementSpec[], theory: Theory): Problem[] {
  return specs.flatMap((spec, index) => {
    const ofSolver = spec.solver ? under('solver', checkSchwarz(spec.solver)) : [];
    return under(`spec.measure.${index}`, [...typeOf(spec).check(spec, theory), ...ofSolver]);
  });
}
