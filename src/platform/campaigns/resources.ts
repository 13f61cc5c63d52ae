/** What the service shows of a campaign. These schemas give both the OpenAPI document and the client's types. */
import Type, { type Static } from 'typebox';
import { anyObject, jobStateSchema, nullable, owner, time } from '../resources.js';
import { goalFields, parametersSchema } from './documents.js';

export type { Addition, CampaignDocument, Extension } from './documents.js';

const count = Type.Integer();
const parameters = parametersSchema('Keyed like `sweep`.');

const jobCountsSchema = Type.Object(
  {
    total: count,
    queued: count,
    running: count,
    paused: count,
    completed: count,
    failed: count,
    cancelled: count,
  },
  { description: 'Jobs by state.' },
);
export type JobCounts = Static<typeof jobCountsSchema>;

const outcomeSchema = Type.Enum(['reached', 'budget', 'abandoned'], {
  description:
    'Why `until` extends no further: the goal is `reached`, the `budget` has ended, or it is `abandoned` because every chain of a point has failed or was cancelled.',
});
export type Outcome = Static<typeof outcomeSchema>;

export const campaignResourceSchema = Type.Object(
  {
    id: Type.String({ format: 'uuid' }),
    kind: Type.String({ description: 'Of its jobs.' }),
    name: nullable(Type.String()),
    tags: Type.Array(Type.String()),
    owner,
    state: jobStateSchema,
    requestedState: Type.Optional(
      Type.Enum(['paused', 'cancelled'], { description: 'What its running jobs are being stopped for.' }),
    ),
    error: nullable(Type.Object({ message: Type.String() }), 'How many jobs of a failed campaign failed.'),
    jobs: jobCountsSchema,
    progress: Type.Object(
      { step: count, total: count },
      { description: 'Summed over the jobs. The total grows whenever `until` extends a chain.' },
    ),
    job: anyObject('As it was sent.'),
    paths: Type.Array(Type.String(), { description: "The keys of its points' `parameters`." }),
    points: Type.Integer({ description: 'How many it has.' }),
    replicas: count,
    seed: count,
    concurrency: nullable(count),
    until: nullable(Type.Object({ ...goalFields, maxTrajectories: count })),
    outcome: nullable(outcomeSchema, 'With `until`, once every point has one: the worst of them.'),
    outcomes: Type.Optional(
      Type.Object(
        { reached: count, budget: count, abandoned: count },
        { description: 'With `until`: the points that have each outcome.' },
      ),
    ),
    createdAt: time,
    finishedAt: nullable(time),
  },
  { title: 'Campaign' },
);
export type CampaignResource = Static<typeof campaignResourceSchema>;

export const dryRunSchema = Type.Object(
  {
    points: count,
    replicas: count,
    seed: Type.Integer({ description: 'Give it as `seed` to get these very jobs.' }),
    memoryBytes: Type.Integer({ description: 'Of the largest job.' }),
    jobs: Type.Array(
      Type.Object({
        point: count,
        replica: count,
        parameters,
        seed: count,
        memoryBytes: Type.Integer({ description: 'What it needs on a device.' }),
        steps: count,
        spec: anyObject('With every default filled in.'),
      }),
    ),
  },
  { title: 'CampaignDryRun' },
);
export type DryRunResource = Static<typeof dryRunSchema>;

export type Scalar = number | string | boolean | null;

export const resultSchema = Type.Object(
  {
    point: Type.Integer({ description: 'Counted from 0.' }),
    parameters,
    ensembleId: nullable(Type.String()),
    mean: nullable(Type.Number(), "Over the point's replicas. Null is a hole, which `warning` explains."),
    error: nullable(Type.Number(), 'Of the mean.'),
    tauInt: nullable(Type.Number(), 'The integrated autocorrelation time of a Monte Carlo series.'),
    samples: Type.Integer({ description: 'The values that entered the mean.' }),
    warning: Type.Optional(
      Type.String({ description: 'Why the estimate is missing, or not to be trusted.' }),
    ),
    values: Type.Optional(
      Type.Unsafe<Record<string, Scalar>>({
        type: 'object',
        additionalProperties: true,
        description: "From the jobs' `result`, by dotted path. Numbers are averaged over the replicas.",
      }),
    ),
    state: jobStateSchema,
    failure: Type.Optional(Type.String({ description: 'Why a job of this point failed.' })),
    outcome: Type.Optional(outcomeSchema),
    reason: Type.Optional(Type.String({ description: 'The outcome in words.' })),
    jobIds: Type.Array(Type.String(), { description: 'In the order of the replicas.' }),
  },
  { title: 'CampaignResult' },
);
export type ResultResource = Static<typeof resultSchema>;

export const resultsSchema = Type.Object({
  observable: nullable(Type.String(), 'What `mean` is of. Null where the items show all of `result`.'),
  observables: Type.Array(Type.String(), { description: 'The names that can be asked for.' }),
  items: Type.Array(resultSchema, { description: 'One for each point.' }),
  next: nullable(Type.String(), 'The `cursor` of the next page, or null on the last.'),
});
export type ResultsResource = Static<typeof resultsSchema>;
