/** The spec of `structure.static`. */
import Type, { type Static } from 'typebox';
import type { Problem } from '../../io/input-error.js';
import { checkFormulas, checkLength, formulaSchema, formulasSchema, perAxis, SPACE } from '../mesh/fields.js';
import { closed, defaulted, positive } from '../schema.js';
import {
  bodyFields,
  checkBody,
  checkBodyDimension,
  checkDensities,
  checkPicking,
  pickingFields,
  pointSchema,
} from './spec.js';

const loadSchema = closed({
  ...pickingFields(
    'facets, edges or points',
    'Picks the facets at whose centre this formula holds, or for a `force` also edges or nodes.',
  ),
  at: pointSchema('The point at which a `force` acts. It need not be a node.'),
  traction: formulasSchema('Force per area: a number or a [formula](formulas.md) for each axis.'),
  pressure: Type.Optional(formulaSchema('Force per area along the normal. A positive one pushes inward.')),
  force: pointSchema('The whole force, spread evenly over what is picked.'),
});

export const staticSchema = closed({
  ...bodyFields,
  loads: defaulted(
    Type.Array(loadSchema, {
      maxItems: 10_000,
      default: [],
      description: 'Each has a traction, a pressure or a force. They add up.',
    }),
  ),
  gravity: formulasSchema('The acceleration that pulls on every mass: a number or a formula for each axis.'),
  probes: defaulted(
    Type.Array(Type.Array(Type.Number(), perAxis), {
      maxItems: 10_000,
      default: [],
      description: 'Points at which to report displacement and stress.',
    }),
  ),
  solver: defaulted(
    Type.Enum(['direct', 'amg'], {
      default: 'direct',
      description: 'A Cholesky factorisation, or conjugate gradients with multigrid.',
    }),
  ),
  tolerance: defaulted(
    positive('For `amg`: the residual, as a share of the forces.', { exclusiveMaximum: 1, default: 1e-8 }),
  ),
  maxIterations: defaulted(
    Type.Integer({ minimum: 1, maximum: 1_000_000, default: 5000, description: 'For `amg`.' }),
  ),
});

export type StaticSpec = Static<typeof staticSchema>;
export type LoadSpec = StaticSpec['loads'][number];

function checkLoad(load: LoadSpec, index: number): Problem[] {
  const { at, traction, pressure, force } = load;
  const field = `spec.loads.${index}`;
  const given = [traction, pressure, force].filter((value) => value !== undefined).length;
  return [
    ...checkPicking(field, load),
    ...(given === 1 ? [] : [{ field, message: 'needs exactly one of "traction", "pressure" and "force"' }]),
    ...(at && given === 1 && !force
      ? [{ field: `${field}.at`, message: 'is only for a "force", as a point has no area' }]
      : []),
    ...checkFormulas(`${field}.traction`, traction, SPACE),
    ...checkFormulas(`${field}.pressure`, pressure, SPACE),
  ];
}

export function checkStaticDimension(spec: StaticSpec, dimension: number): Problem[] {
  const ofLoad = (load: LoadSpec, index: number) =>
    (['at', 'traction', 'force'] as const).flatMap((key) =>
      checkLength(`spec.loads.${index}.${key}`, load[key], dimension),
    );
  return [
    ...checkBodyDimension(spec, dimension),
    ...spec.loads.flatMap(ofLoad),
    ...checkLength('spec.gravity', spec.gravity, dimension),
    ...spec.probes.flatMap((point, index) => checkLength(`spec.probes.${index}`, point, dimension)),
  ];
}

export function checkStatic(spec: StaticSpec): Problem[] {
  const { mesh, loads, gravity } = spec;
  return [
    ...checkBody(spec),
    ...('box' in mesh ? checkStaticDimension(spec, mesh.box.min.length) : []),
    ...loads.flatMap(checkLoad),
    ...checkFormulas('spec.gravity', gravity, SPACE),
    ...(gravity ? checkDensities(spec, 'gravity') : []),
  ];
}
