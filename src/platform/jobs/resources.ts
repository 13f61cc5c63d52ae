/** What the service shows of a job, and of what it has stored. */
import Type, { type Static } from 'typebox';
import { fileSchema } from '../blobs/resources.js';
import { anyObject, jobStateSchema, nullable, owner, time, type WorkFilter } from '../resources.js';
import { deviceSchema, limitsSchema, measuredDeviceSchema } from '../runner-resources.js';

const progressSchema = Type.Object({ step: Type.Integer(), total: Type.Integer() });

const failureSchema = Type.Object({
  message: Type.String(),
  badInput: Type.Boolean({ description: 'The job, or a file of it, was refused.' }),
  after: Type.Optional(
    Type.String({ description: 'The job that it waited for in vain, where that is the cause.' }),
  ),
});
export type Failure = Static<typeof failureSchema>;

const attemptSchema = Type.Object({
  number: Type.Integer(),
  host: Type.String(),
  device: deviceSchema,
  ranks: Type.Integer(),
  version: Type.String(),
  resumedFromStep: Type.Integer(),
  outcome: nullable(
    Type.Enum(['completed', 'failed', 'stopped', 'yielded', 'crashed']),
    'Null while it runs.',
  ),
  startedAt: time,
  endedAt: nullable(time),
});
export type AttemptResource = Static<typeof attemptSchema>;

export const jobResourceSchema = Type.Object(
  {
    id: Type.String({ format: 'uuid' }),
    kind: Type.String(),
    name: nullable(Type.String()),
    tags: Type.Array(Type.String()),
    owner,
    state: jobStateSchema,
    waiting: Type.Optional(Type.String({ description: 'Why a queued job has not started.' })),
    requestedState: Type.Optional(
      Type.Enum(['paused', 'cancelled'], { description: 'What a running job is being stopped for.' }),
    ),
    progress: progressSchema,
    result: nullable(anyObject('What the kind reports once the job has completed.')),
    error: nullable(failureSchema),
    seed: Type.Integer(),
    priority: Type.Integer(),
    checkpointEvery: Type.Optional(Type.Integer()),
    ranks: Type.Optional(Type.Integer({ description: 'Absent for one.' })),
    spec: anyObject('With every default filled in.'),
    ensembleId: Type.Optional(Type.String({ description: 'Shared by all chains with the same physics.' })),
    chainId: Type.Optional(
      Type.String({ description: 'Shared by jobs with the same ensemble, seed, start and algorithm.' }),
    ),
    campaign: Type.Optional(
      Type.Object(
        { id: Type.String({ format: 'uuid' }), point: Type.Integer(), replica: Type.Integer() },
        { description: 'Its place in a campaign, counted from 0.' },
      ),
    ),
    after: Type.Array(Type.String(), { description: 'The jobs that must complete before it starts.' }),
    omitted: Type.Optional(
      Type.Array(Type.Enum(['result', 'spec', 'provenance.inputs']), {
        description: 'In a list: what is too large for one, and is left empty. The job itself has it.',
      }),
    ),
    attempts: Type.Integer({ description: 'How often a runner has taken the job.' }),
    resumedFromStep: Type.Integer({ description: 'Where the latest attempt began; 0 is the beginning.' }),
    device: nullable(measuredDeviceSchema, 'That of the latest attempt.'),
    limits: Type.Optional(limitsSchema),
    provenance: Type.Object({
      version: Type.String({
        description: 'Of the Ergodic that accepted the job and filled in its defaults.',
      }),
      inputs: Type.Array(
        Type.Object({
          field: Type.String(),
          sha256: Type.String(),
          source: Type.Optional(
            Type.String({ description: '`job:ID/NAME`, for the output of another job.' }),
          ),
        }),
      ),
      attempts: Type.Array(attemptSchema),
    }),
    createdAt: time,
    startedAt: nullable(time),
    finishedAt: nullable(time),
  },
  { title: 'Job' },
);
export type JobResource = Static<typeof jobResourceSchema>;

export interface JobFilter extends WorkFilter {
  campaign?: string;
  ensemble?: string;
}

const estimateFields = {
  mean: Type.Optional(nullable(Type.Number(), 'Of a Monte Carlo series, without its thermalisation.')),
  error: Type.Optional(nullable(Type.Number(), 'Of the mean, with autocorrelation (the Gamma method).')),
  tauInt: Type.Optional(nullable(Type.Number(), 'The integrated autocorrelation time.')),
  samples: Type.Optional(Type.Integer({ description: 'The values that entered the mean.' })),
  thermalization: Type.Optional(
    Type.Object({
      steps: Type.Integer({ description: 'The last step that the mean leaves out, or 0.' }),
      detected: Type.Boolean({ description: 'Found from the series, as the job gives none.' }),
    }),
  ),
  warning: Type.Optional(Type.String({ description: 'Why the estimate should not be trusted.' })),
  formula: Type.Optional(
    Type.String({ description: 'Of a quantity that the job names, which has an estimate but no values.' }),
  ),
};

export const observableSchema = Type.Object({
  name: Type.String(),
  count: Type.Integer({ description: 'The values stored.' }),
  ...estimateFields,
});
export type ObservableResource = Static<typeof observableSchema>;

export const seriesSchema = Type.Object({
  steps: Type.Array(Type.Integer()),
  values: Type.Array(nullable(Type.Number()), { description: 'Exact to the bit; null where not finite.' }),
  ...estimateFields,
});
export type SeriesResource = Static<typeof seriesSchema>;

export const timingSchema = Type.Object({
  phase: Type.String(),
  seconds: Type.Number({ description: 'Wall time, without that of the phases nested inside.' }),
  calls: Type.Integer(),
  flops: Type.Number(),
  bytes: Type.Number({ description: 'The fewest bytes that the kernels had to move.' }),
  interactions: Type.Optional(
    Type.Object(
      { particles: Type.Number(), cells: Type.Number() },
      {
        description:
          'In a phase that sums forces: its targets times the particles, and the cells, that they felt.',
      },
    ),
  ),
});

export const outputSchema = Type.Object({
  name: Type.String(),
  role: Type.String({ description: '`configuration` for a member of the ensemble, otherwise `output`.' }),
  step: Type.Integer(),
  ...fileSchema.properties,
});
export type OutputResource = Static<typeof outputSchema>;

export const logSchema = Type.Object({
  time,
  level: Type.Enum(['info', 'warning', 'error']),
  message: Type.String(),
});
export type LogResource = Static<typeof logSchema>;

export type JobEvent =
  | { event: 'state'; data: JobResource }
  | { event: 'progress'; data: Static<typeof progressSchema> }
  | { event: 'observables'; data: { step: number; values: Record<string, number | null> } }
  | { event: 'log'; data: LogResource };
