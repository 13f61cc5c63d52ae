/** The spec of `cfd.flow`: its schema, the defaults that depend on other fields, and its further checks. */
import Type, { type Static } from 'typebox';
import type { Problem } from '../../io/input-error.js';
import { checkFormulas, checkLength, formulaSchema, formulasSchema, nameSchema } from '../mesh/fields.js';
import { checkMesh, meshSchema } from '../mesh/schema.js';
import { closed, defaulted, positive } from '../schema.js';
import { boundaryFields } from './boundaries.js';
import { checkNames } from './feature.js';
import { FEATURES } from './features.js';
import { forcingFields } from './forcing.js';
import { heatFields } from './heat/heat.js';
import { motionFields } from './motion.js';
import { sampleFields } from './samples.js';
import { startFields } from './start.js';
import { MOST_STEPS, timeFields } from './time.js';
import { turbulenceFields } from './turbulence.js';

const DEFAULT_TOLERANCE = { steady: 1e-9, transient: 1e-6 };

const boundarySchema = closed({
  ...boundaryFields,
  ...turbulenceFields.boundary,
  ...heatFields.boundary,
  ...motionFields,
});

export const flowSchema = closed({
  mesh: meshSchema,
  fluid: Type.Optional(
    closed(
      {
        density: defaulted(positive('Mass per volume.', { default: 1 })),
        viscosity: positive('The dynamic viscosity.'),
      },
      { description: 'Without it, the job only [conducts heat](heat.md#conduction-alone).' },
    ),
  ),
  boundaries: defaulted(
    Type.Array(boundarySchema, {
      maxItems: 1000,
      default: [],
      description: 'A facet goes to the first that matches it, and is a wall if none does.',
    }),
  ),
  ...forcingFields,
  ...turbulenceFields.spec,
  ...heatFields.spec,
  initial: defaulted(
    closed(
      {
        ...startFields,
        velocity: formulasSchema(
          'At t = 0, or the first guess of a steady run. By default the fluid is at rest.',
        ),
        pressure: Type.Optional(
          formulaSchema('Only a first guess, as the velocity and the outlets determine it.'),
        ),
        ...heatFields.initial,
      },
      { default: {} },
    ),
  ),
  ...timeFields,
  solver: defaulted(
    closed(
      {
        tolerance: defaulted(
          positive(
            'Steady: for the scaled residual over the velocity, by default 1e-9. In time: the factor by which each step reduces its residual, by default 1e-6.',
            { maximum: 0.1 },
          ),
        ),
        maxIterations: defaulted(
          Type.Integer({
            minimum: 1,
            maximum: 1_000_000,
            default: 500,
            description: 'Steady: the most steps. In time: the most linear iterations in a step.',
          }),
        ),
      },
      { default: {} },
    ),
  ),
  ...sampleFields,
  forces: defaulted(
    Type.Array(Type.Union([nameSchema(), Type.Integer()]), {
      maxItems: 100,
      default: [],
      description:
        'The boundaries, or else groups of the mesh by name or tag, on which to report the fluid’s force.',
    }),
  ),
  saveEvery: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: MOST_STEPS,
      description: 'Steps between VTU files. The last step is always saved.',
    }),
  ),
});

export type FlowSpec = Static<typeof flowSchema>;
export type FluidSpec = FlowSpec & Required<Pick<FlowSpec, 'fluid'>>;
export type BoundarySpec = FlowSpec['boundaries'][number];

/** The boundaries whose volume flow is reported: those that have a name, and that fluid can cross. */
export function meteredNames({ boundaries }: FlowSpec): string[] {
  return boundaries.flatMap(({ name, type }) =>
    type === 'velocity' || type === 'outlet' ? (name ?? []) : [],
  );
}

export function completeFlow(written: FlowSpec): FlowSpec {
  const defaults = { tolerance: DEFAULT_TOLERANCE[written.time === 'steady' ? 'steady' : 'transient'] };
  const completed = FEATURES.reduce((spec, feature) => feature.complete?.(spec) ?? spec, written);
  return { ...completed, solver: { ...defaults, ...written.solver } };
}

export function checkDimension(spec: FlowSpec, dimension: number): Problem[] {
  return [
    ...FEATURES.flatMap((feature) => feature.vectors?.(spec) ?? []).flatMap(([field, vector]) =>
      checkLength(field, vector, dimension),
    ),
    ...checkLength('spec.initial.velocity', spec.initial.velocity, dimension),
  ];
}

export function checkFlow(spec: FlowSpec): Problem[] {
  const { mesh, boundaries, initial } = spec;
  return [
    ...checkMesh(mesh),
    ...('box' in mesh ? checkDimension(spec, mesh.box.min.length) : []),
    ...FEATURES.flatMap((feature) => feature.check?.(spec) ?? []),
    ...checkNames(
      boundaries.map(({ name }) => name),
      (index) => `spec.boundaries.${index}.name`,
    ),
    ...checkNames(spec.forces, (index) => `spec.forces.${index}`),
    ...checkFormulas('spec.initial.velocity', initial.velocity),
    ...checkFormulas('spec.initial.pressure', initial.pressure),
  ];
}
