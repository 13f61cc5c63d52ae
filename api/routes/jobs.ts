import Type from 'typebox';
import { JOB_ID } from '../../src/kinds/job-output.js';
import { jobSchema, MOST_RANKS, PRINTABLE } from '../../src/kinds/job.js';
import { KINDS } from '../../src/kinds/registry.js';
import {
  cancelJob,
  deleteJob,
  extendJob,
  pauseJob,
  resumeJob,
  retryJob,
} from '../../src/platform/jobs/control.js';
import { finishDispatching } from '../../src/platform/jobs/dispatch-soon.js';
import { listJobs, showJob } from '../../src/platform/jobs/queries.js';
import { submitJob } from '../../src/platform/jobs/submit.js';
import { jobResourceSchema } from '../../src/platform/jobs/resources.js';
import { pageSchema } from '../../src/platform/resources.js';
import { idempotencyHeaders, idempotencyKeyOf } from '../idempotency.js';
import {
  emptyByDefault,
  jobParams,
  judgedLater,
  pageQuery,
  refuseStrayRanks,
  workFilters,
} from '../requests.js';
import { routes } from './routes.js';

const submitSchema = {
  operationId: 'submitJob',
  summary: 'Submit a job',
  headers: idempotencyHeaders,
  body: {
    oneOf: KINDS.map(jobSchema),
    examples: KINDS.map(({ name, example }) => ({ kind: name, spec: example })),
  },
  response: { 201: jobResourceSchema },
};

const listSchema = {
  operationId: 'listJobs',
  summary: 'List jobs, newest first',
  querystring: pageQuery(100, {
    ...workFilters,
    campaign: Type.Optional(Type.String({ pattern: `^${JOB_ID}$`, description: "A campaign's id." })),
    ensemble: Type.Optional(Type.String({ pattern: PRINTABLE, description: "An ensemble's id." })),
  }),
  response: { 200: pageSchema(jobResourceSchema) },
};

function oneJobSchema(verb: string, summary: string) {
  return { operationId: `${verb}Job`, summary, params: jobParams, response: { 200: jobResourceSchema } };
}

const extendSchema = {
  ...oneJobSchema('extend', 'Make a chain longer, before or after it has completed'),
  body: Type.Object(
    { trajectories: Type.Integer({ minimum: 1, description: 'How many more.' }) },
    { additionalProperties: false },
  ),
};

const deleteSchema = {
  operationId: 'deleteJob',
  summary: 'Delete a job, with its records, its checkpoints and the files that nothing else uses',
  description:
    'Refused with 409 while the job runs, while another waits for it, or if it is part of a campaign.',
  params: jobParams,
  response: { 204: Type.Null({ description: 'The job is gone.' }) },
};

const STOPS = [
  { verb: 'cancel', act: cancelJob, summary: 'Cancel a queued, running or paused job' },
  { verb: 'pause', act: pauseJob, summary: 'Checkpoint a job, and take it out of the queue' },
];

const requeueBody = Type.Object(
  {
    ranks: Type.Optional(
      Type.Integer({ minimum: 1, maximum: MOST_RANKS, description: "In place of the job's own." }),
    ),
  },
  { minProperties: 0 },
);

const REQUEUES = [
  { verb: 'resume', act: resumeJob, summary: 'Queue a paused job again' },
  { verb: 'retry', act: retryJob, summary: 'Queue a failed or cancelled job again, from its checkpoint' },
];

export const jobRoutes = routes('jobs', (app) => {
  const { platform } = app;

  app.addHook('onClose', () => finishDispatching(platform));

  app.post('/jobs', { schema: submitSchema, validatorCompiler: judgedLater }, async (request, reply) => {
    const idempotencyKey = idempotencyKeyOf(request);
    const id = await submitJob(platform, {
      document: request.body,
      tokenId: request.caller.id,
      idempotencyKey,
    });
    reply.code(201).header('location', `/v1/jobs/${id}`);
    return showJob(platform, id);
  });

  app.get('/jobs', { schema: listSchema }, ({ query }) => listJobs(platform, query));

  app.get('/jobs/:id', { schema: oneJobSchema('show', 'Show a job') }, ({ params }) =>
    showJob(platform, params.id),
  );

  app.delete('/jobs/:id', { schema: deleteSchema }, async ({ params }, reply) => {
    await deleteJob(platform, params.id);
    return reply.code(204).send(null);
  });

  for (const { verb, act, summary } of STOPS) {
    app.post(`/jobs/:id/${verb}`, { schema: oneJobSchema(verb, summary) }, async ({ params }) => {
      await act(platform, params.id);
      return showJob(platform, params.id);
    });
  }

  const preValidation = [
    emptyByDefault,
    refuseStrayRanks('is not a known key; did you mean "ranks"?', 'ranks'),
  ];
  for (const { verb, act, summary } of REQUEUES) {
    const schema = { ...oneJobSchema(verb, summary), body: requeueBody };
    app.post(`/jobs/:id/${verb}`, { schema, preValidation }, async ({ params, body }) => {
      await act(platform, params.id, body.ranks);
      return showJob(platform, params.id);
    });
  }

  app.post('/jobs/:id/extend', { schema: extendSchema }, async ({ params, body }) => {
    await extendJob(platform, params.id, body.trajectories);
    return showJob(platform, params.id);
  });
});
