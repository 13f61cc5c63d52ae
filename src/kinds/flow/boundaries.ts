/** The part of `cfd.flow` that says what the velocity and the pressure do at the boundaries. */
import Type from 'typebox';
import type { Problem } from '../../io/input-error.js';
import {
  checkFormulas,
  checkSelector,
  formulaSchema,
  formulasSchema,
  nameSchema,
  selectorFields,
} from '../mesh/fields.js';
import { defaulted } from '../schema.js';
import type { Feature } from './feature.js';
import type { BoundarySpec } from './spec.js';

export const boundaryFields = {
  name: Type.Optional(
    nameSchema({ description: 'For `forces`. An inlet or outlet with a name has its volume flow reported.' }),
  ),
  ...selectorFields,
  type: defaulted(
    Type.Enum(['wall', 'velocity', 'outlet', 'slip', 'periodic'], {
      description: 'By default `velocity` if one is given, `outlet` if a pressure is, and else `wall`.',
    }),
  ),
  velocity: formulasSchema(
    'For the type `velocity`, or a `wall` that slides: a number or a [formula](formulas.md) for each axis.',
  ),
  pressure: Type.Optional(formulaSchema('For the type `outlet`: the pressure outside, by default 0.')),
  backflow: Type.Optional(
    Type.Enum(['auto', 'damped', 'free'], {
      description:
        'For the type `outlet`: how fluid that [enters through it](flow.md#outlets) is treated, by default `auto`.',
    }),
  ),
};

function impliedType({ velocity, pressure }: BoundarySpec): BoundarySpec['type'] {
  if (velocity) return 'velocity';
  return pressure === undefined ? 'wall' : 'outlet';
}

function completeBoundary(written: BoundarySpec): BoundarySpec {
  const boundary = { type: impliedType(written), ...(written as object) };
  return boundary.type === 'outlet' ? { pressure: 0, backflow: 'auto', ...boundary } : boundary;
}

function checkBoundary(boundary: BoundarySpec, index: number): Problem[] {
  const { type, velocity } = boundary;
  const field = `spec.boundaries.${index}`;
  const problems = [
    ...checkSelector(field, boundary),
    ...checkFormulas(`${field}.velocity`, velocity),
    ...checkFormulas(`${field}.pressure`, boundary.pressure),
  ];
  const refuse = (key: string, message: string) => problems.push({ field: `${field}.${key}`, message });

  if (type === 'velocity' && !velocity) refuse('velocity', 'is required for the type "velocity"');
  if (type !== 'velocity' && type !== 'wall' && velocity)
    refuse('velocity', 'is only for the types "velocity" and "wall"');
  for (const key of ['pressure', 'backflow'] as const) {
    if (type !== 'outlet' && boundary[key] !== undefined) refuse(key, 'is only for the type "outlet"');
  }
  return problems;
}

export const boundaries: Feature = {
  complete: (spec) => ({ ...spec, boundaries: spec.boundaries.map(completeBoundary) }),
  check: (spec) => spec.boundaries.flatMap(checkBoundary),
  vectors: (spec) =>
    spec.boundaries.map(({ velocity }, index) => [`spec.boundaries.${index}.velocity`, velocity]),
};
