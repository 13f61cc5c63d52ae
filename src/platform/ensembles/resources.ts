/** What the service shows of ensembles, and what it takes to import into them and to fork their chains. */
import Type, { type Static } from 'typebox';
import { COMMON_FIELDS, PRINTABLE } from '../../kinds/job.js';
import { closed } from '../../kinds/schema.js';
import { fileSchema } from '../blobs/resources.js';
import { anyObject, nullable } from '../resources.js';

const MOST_FORKS = 1000;
const MOST_IMPORTS = 10_000;
const LAST_STEP = 2 ** 31 - 1;

export const ensembleSchema = Type.Object(
  {
    id: Type.String({ description: 'The SHA-256 of `key`.' }),
    kind: Type.String({ description: 'That of its chains.' }),
    key: anyObject('The physics, with defaults filled in and quarks sorted, and the `version` of this form.'),
    tags: Type.Array(Type.String(), { description: 'Those of its jobs and its imports.' }),
    chains: Type.Integer({ description: 'Each counted once, however often it was submitted.' }),
    configurations: Type.Integer(),
    trajectories: Type.Integer({ description: 'Checkpointed, and past any given thermalisation.' }),
    stale: Type.Boolean({
      description: 'The ensemble has changed since `asOf`, and newer figures are being computed.',
    }),
    asOf: Type.String({ format: 'date-time', description: 'When the figures were computed.' }),
    createdAt: Type.String({ format: 'date-time' }),
  },
  { title: 'Ensemble' },
);
export type EnsembleResource = Static<typeof ensembleSchema>;

const estimateFields = {
  mean: nullable(Type.Number(), 'Over all chains, without their thermalisation.'),
  error: nullable(Type.Number(), 'Of the mean, by the Gamma method over replicas.'),
  tauInt: nullable(Type.Number(), 'The integrated autocorrelation time, in samples.'),
  samples: Type.Integer({ description: 'The values that entered the mean.' }),
  warning: Type.Optional(Type.String({ description: 'Why the estimate should be read with care.' })),
};

const averageSchema = Type.Object({ name: Type.String(), ...estimateFields });
export type AverageResource = Static<typeof averageSchema>;

const measurementSchema = Type.Object({
  name: Type.String({ description: 'Its observables in this ensemble are NAME.0, NAME.1 and so on.' }),
  givenName: Type.String({ description: 'Its name in the jobs. It differs where an earlier one has that.' }),
  parameters: anyObject('All that decides its values.'),
});
export type MeasurementResource = Static<typeof measurementSchema>;

export const ensembleSummarySchema = Type.Object(
  {
    ...ensembleSchema.properties,
    observables: Type.Array(averageSchema),
    measurements: Type.Array(measurementSchema),
  },
  { title: 'EnsembleSummary' },
);
export type EnsembleSummary = Static<typeof ensembleSummarySchema>;

const parentSchema = Type.Object(
  {
    ensembleId: Type.String(),
    configurationId: Type.Integer(),
    chainId: Type.String(),
    jobId: nullable(Type.String(), 'Null for an imported configuration.'),
    step: Type.Integer(),
  },
  { description: 'The stored configuration that the chain began with.' },
);

const originSchema = Type.Object(
  {
    type: Type.String({ description: '`hot`, `cold`, `file`, `fork` or `import`.' }),
    file: Type.Optional(Type.String({ description: 'The id of the file that the chain began with.' })),
    parent: Type.Optional(parentSchema),
    name: Type.Optional(Type.String({ description: 'That of an imported chain.' })),
  },
  { title: 'Origin', description: 'Where a chain comes from.' },
);
export type Origin = Static<typeof originSchema>;

export const chainSchema = Type.Object(
  {
    id: Type.String({ description: 'The SHA-256 of its ensemble, seed, start and algorithm.' }),
    jobId: nullable(Type.String(), 'The job that has gone furthest. Null for an imported chain.'),
    jobIds: Type.Array(Type.String(), { description: 'Every job that ran it, oldest first.' }),
    seed: nullable(Type.Integer(), 'Null for an imported chain.'),
    origin: originSchema,
    steps: Type.Integer({ description: 'Checkpointed, thermalisation included.' }),
    thermalization: nullable(Type.Integer(), 'As given in that job. Null where it is detected.'),
    trajectories: Type.Integer({ description: 'The steps past it.' }),
    configurations: Type.Integer(),
  },
  { title: 'Chain' },
);
export type ChainResource = Static<typeof chainSchema>;

export const configurationSchema = Type.Object(
  {
    id: Type.Integer({ description: 'Names it in `/configurations/{n}`.' }),
    chainId: Type.String(),
    jobId: nullable(Type.String(), 'The job that saved it. Null for an imported one.'),
    step: Type.Integer(),
    origin: originSchema,
    file: fileSchema,
  },
  { title: 'Configuration' },
);
export type ConfigurationResource = Static<typeof configurationSchema>;

const replicaSchema = Type.Object({
  chainId: Type.String(),
  jobId: nullable(Type.String(), 'The job that has the most of it. Null for an imported chain.'),
  thermalization: Type.Integer({ description: 'Steps up to this one are left out of the mean.' }),
  detected: Type.Boolean({ description: 'The thermalisation was not given.' }),
  samples: Type.Integer(),
  mean: nullable(Type.Number(), 'Of this chain alone.'),
  steps: Type.Optional(Type.Array(Type.Integer(), { description: 'Absent for a formula.' })),
  values: Type.Optional(Type.Array(nullable(Type.Number(), 'Null where not finite.'))),
});

export const ensembleObservableSchema = Type.Object(
  {
    name: Type.String(),
    ...estimateFields,
    agreement: Type.Optional(Type.Number({ description: 'Q: the chance of chains that differ this much.' })),
    chains: Type.Array(replicaSchema),
  },
  { title: 'EnsembleObservable' },
);
export type EnsembleObservable = Static<typeof ensembleObservableSchema>;

const importedFileSchema = closed({
  file: Type.String({ description: 'The id of a stored file.' }),
  step: Type.Optional(
    Type.Integer({
      minimum: 1,
      maximum: LAST_STEP,
      description: 'Its place in the chain. By default, one past the last so far.',
    }),
  ),
});

export const importSchema = closed({
  configurations: Type.Array(importedFileSchema, { minItems: 1, maxItems: MOST_IMPORTS }),
  chain: Type.Optional(
    Type.String({
      minLength: 1,
      maxLength: 200,
      pattern: PRINTABLE,
      description: 'A name for the outside chain that they come from. By default `imported`.',
    }),
  ),
  tags: COMMON_FIELDS.tags,
});
export type ImportRequest = Static<typeof importSchema>;

export const ensembleImportSchema = closed({
  kind: Type.Optional(Type.String({ description: 'A kind of chain. By default `lattice.hmc`.' })),
  spec: anyObject('The physics, as in the `spec` of that kind.'),
  ...importSchema.properties,
});
export type EnsembleImportRequest = Static<typeof ensembleImportSchema>;

export const importResultSchema = Type.Object({
  ensembleId: Type.String(),
  chainId: Type.String(),
  imported: Type.Integer(),
  skipped: Type.Integer({ description: 'Files that the ensemble already had.' }),
});
export type ImportResult = Static<typeof importResultSchema>;

export const forkSchema = closed({
  count: Type.Optional(Type.Integer({ minimum: 1, maximum: MOST_FORKS, description: 'By default 1.' })),
  spec: Type.Optional(anyObject("Changes to the parent's spec, as a JSON merge patch (RFC 7386).")),
  seed: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: Number.MAX_SAFE_INTEGER,
      description: "Each fork's seed is derived from this one. Drawn at random when absent.",
    }),
  ),
  name: COMMON_FIELDS.name,
  tags: Type.Optional(Type.Array(COMMON_FIELDS.tags.items, { description: "By default the parent's." })),
  priority: Type.Optional(Type.Integer({ description: "By default the parent's." })),
  ranks: Type.Optional(Type.Integer({ description: "By default the parent's." })),
});
export type ForkRequest = Static<typeof forkSchema>;

export const jobForkSchema = closed({
  step: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: LAST_STEP,
      description: 'Of a saved configuration. By default the last.',
    }),
  ),
  ...forkSchema.properties,
});
export type JobForkRequest = Static<typeof jobForkSchema>;
