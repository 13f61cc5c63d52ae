/** The fields that the kinds on a mesh share: vectors, names, formulas, and how a boundary picks its facets. */
import Type from 'typebox';
import type { Selector } from '../../fem/mesh/boundaries.js';
import type { Variable } from '../../formula/formula.js';
import { parseFormula } from '../../formula/parse.js';
import { InputError, type Problem } from '../../io/input-error.js';

export const AXES = ['x', 'y', 'z'] as const;
export const SPACE: readonly Variable[] = AXES;
export const perAxis = { minItems: 2, maxItems: 3 };

export function checkLength(
  field: string,
  vector: readonly unknown[] | undefined,
  dimension: number,
): Problem[] {
  return vector && vector.length !== dimension
    ? [{ field, message: `must have ${dimension} items, as the mesh is in ${dimension}D` }]
    : [];
}

export const nameSchema = (options = {}) =>
  Type.String({ minLength: 1, maxLength: 80, pattern: '^[^\\p{Cc}\\p{Cs}]*$', ...options });

/** A number, or a formula as text. */
export type Written = string | number;

export function formulaSchema(description?: string) {
  return Type.Union([Type.Number(), Type.String()], description === undefined ? {} : { description });
}

export const formulasSchema = (description: string) =>
  Type.Optional(Type.Array(formulaSchema(), { ...perAxis, description }));

/** Of one formula, or of one for each axis. Any may be left out. */
export function checkFormulas(
  field: string,
  written: Written | readonly (Written | null)[] | null | undefined,
  variables?: readonly Variable[],
): Problem[] {
  if (written === undefined || written === null) return [];
  if (typeof written === 'object')
    return written.flatMap((part, axis) => checkFormulas(`${field}.${axis}`, part, variables));
  try {
    parseFormula(written, variables);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [{ field, message: error.message }];
  }
}

const groupKeys = [Type.String({ minLength: 1 }), Type.Integer()] as const;

export const selectorFields = {
  group: Type.Optional(
    Type.Union([...groupKeys, Type.Array(Type.Union([...groupKeys]), { minItems: 1, maxItems: 10_000 })], {
      description: 'Picks the facets of a physical group, by its name or tag, or those of several.',
    }),
  ),
  where: Type.Optional(
    Type.String({
      description: 'Picks the facets at whose centre this formula holds. With `group`, both must hold.',
    }),
  ),
};

interface SelectorSpec {
  group?: Selector['group'];
  where?: string | undefined;
}

/** `field` is that of the object with the `selectorFields`, such as `spec.boundaries.0`. */
export function checkSelector(field: string, { group, where }: SelectorSpec): Problem[] {
  if (where !== undefined) return checkFormulas(`${field}.where`, where, SPACE);
  return group === undefined ? [{ field, message: 'needs "group" or "where", to pick its facets' }] : [];
}

export function selectorOf({ group, where }: SelectorSpec): Selector {
  return { group, where: where === undefined ? undefined : parseFormula(where, SPACE) };
}
