/** The spec of `lattice.measure`. */
import Type, { type Static } from 'typebox';
import type { Problem } from '../../io/input-error.js';
import { BOUNDARIES } from '../../lattice/geometry.js';
import type { Theory } from '../../lattice/theory.js';
import { closed, defaulted } from '../schema.js';
import { domainsSchema } from './division.js';
import { measurementSchema, repeatedNames } from './measurements/specs.js';
import { configurationSchema, flavoursSchema } from './schema/common.js';
import { gaugeSchema } from './schema/gauge.js';
import { staggeredFields } from './schema/staggered.js';
import { wilsonFields } from './schema/wilson.js';
import { checkTheory, type TheorySpec } from './theory.js';

const workSchema = closed(
  {
    theory: Type.Unsafe<Theory>(Type.Object({}, { description: "The ensemble's lattice and action." })),
    alreadyMeasured: Type.Integer({ description: 'The configurations that are skipped.' }),
    configurations: Type.Array(
      closed({
        chainId: Type.String({ description: 'Its chain.' }),
        step: Type.Integer({ description: 'Its step in that chain.' }),
        file: Type.String({ description: 'Its file.' }),
        skip: Type.Array(Type.String(), { description: 'The measurements that it already has.' }),
      }),
      { description: 'One for each step.' },
    ),
  },
  { description: 'What is left to measure in `ensemble`. The service writes it at each submission.' },
);
export type Work = Static<typeof workSchema>;

/** An ensemble knows these itself. */
const theoryFields = {
  boundary: Type.Optional(
    Type.Enum(BOUNDARIES, { description: 'Of `configuration`. By default it is periodic.' }),
  ),
  gauge: Type.Optional(gaugeSchema),
  quarks: Type.Optional(
    Type.Array(
      Type.Union([
        closed({ ...wilsonFields, flavours: flavoursSchema }),
        closed({ ...staggeredFields, flavours: flavoursSchema }),
      ]),
      { maxItems: 16, description: 'The sea quarks of `configuration`, for the derivatives of its action.' },
    ),
  ),
  magneticFlux: Type.Optional(
    Type.Number({
      minimum: -1e6,
      maximum: 1e6,
      description: 'The field that charged quarks feel on `configuration`.',
    }),
  ),
};

export const measureSchema = closed({
  configuration: Type.Optional(configurationSchema),
  ensemble: Type.Optional(
    Type.String({
      pattern: '^[0-9a-f]{64}$',
      description: 'The id of a stored ensemble, in place of `configuration`.',
    }),
  ),
  work: Type.Optional(workSchema),
  ...theoryFields,
  domains: domainsSchema,
  measure: defaulted(
    Type.Array(measurementSchema(), {
      maxItems: 100,
      default: [],
      description: 'Beside the plaquette, the link trace and the Polyakov loop, which are always measured.',
    }),
  ),
});

export type MeasureSpec = Static<typeof measureSchema>;

export function statedTheory({
  boundary = 'periodic',
  gauge,
  quarks = [],
  magneticFlux = 0,
}: MeasureSpec): TheorySpec {
  return { boundary, gauge, quarks, magneticFlux };
}

export function checkMeasure(spec: MeasureSpec): Problem[] {
  const { configuration, ensemble, work, measure } = spec;
  if (!configuration && !ensemble)
    return [{ field: 'spec.configuration', message: 'is required, or else `ensemble`' }];
  if (configuration && ensemble)
    return [{ field: 'spec.ensemble', message: 'cannot be given beside `configuration`' }];
  if (configuration && work) return [{ field: 'spec.work', message: 'goes with `ensemble` only' }];
  const stated = Object.keys(theoryFields).find((field) => field in spec);
  if (ensemble && stated)
    return [
      { field: `spec.${stated}`, message: 'goes with `configuration` only, as an ensemble knows its own' },
    ];
  return [...checkTheory(statedTheory(spec)), ...repeatedNames(measure)];
}
