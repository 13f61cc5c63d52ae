import Type from 'typebox';
import { PRINTABLE } from '../../src/kinds/job.js';
import {
  cancelCampaign,
  deleteCampaign,
  pauseCampaign,
  resumeCampaign,
  retryCampaign,
} from '../../src/platform/campaigns/control.js';
import { additionSchema, campaignSchema, extensionSchema } from '../../src/platform/campaigns/documents.js';
import { addToCampaign, extendCampaign } from '../../src/platform/campaigns/growth.js';
import { listCampaigns, showCampaign } from '../../src/platform/campaigns/queries.js';
import {
  campaignResourceSchema,
  dryRunSchema,
  resultsSchema,
} from '../../src/platform/campaigns/resources.js';
import { resultTable } from '../../src/platform/campaigns/result-table.js';
import { campaignResults } from '../../src/platform/campaigns/results.js';
import { dryRunCampaign, submitCampaign } from '../../src/platform/campaigns/submit.js';
import { pageSchema } from '../../src/platform/resources.js';
import { idempotencyHeaders, idempotencyKeyOf } from '../idempotency.js';
import { pageQuery, refuseStrayRanks, workFilters } from '../requests.js';
import { formatOf, formatQuery, sendTable, tableResponse } from '../tables.js';
import { routes } from './routes.js';

const params = Type.Object({ id: Type.String({ description: "The campaign's id." }) });

const submitSchema = {
  operationId: 'submitCampaign',
  summary: 'Submit a campaign, or see what it would run',
  headers: idempotencyHeaders,
  querystring: Type.Object(
    {
      dryRun: Type.Optional(
        Type.Enum(['true', 'false'], {
          description: 'Checks everything, stores nothing, and answers 200 with the jobs and their memory.',
        }),
      ),
    },
    { additionalProperties: false },
  ),
  body: campaignSchema,
  response: { 200: dryRunSchema, 201: campaignResourceSchema },
};

const listSchema = {
  operationId: 'listCampaigns',
  summary: 'List campaigns, newest first',
  querystring: pageQuery(100, workFilters),
  response: { 200: pageSchema(campaignResourceSchema) },
};

const resultsRouteSchema = {
  operationId: 'campaignResults',
  summary: "A campaign's results, one item for each point",
  description: 'Only JSON is paged: the other formats hold every point.',
  params,
  querystring: pageQuery(1000, {
    observable: Type.Optional(
      Type.String({
        minLength: 1,
        pattern: PRINTABLE,
        description:
          'A name or a formula, or a dotted path into `result`. By default that of `until`, or else the first that the chains measure, or else all of `result`.',
      }),
    ),
    format: formatQuery,
  }),
  response: { 200: tableResponse(resultsSchema) },
};

function oneCampaignSchema(verb: string, summary: string) {
  return { operationId: `${verb}Campaign`, summary, params, response: { 200: campaignResourceSchema } };
}

const addSchema = { ...oneCampaignSchema('addTo', 'Add points or replicas'), body: additionSchema };

const extendSchema = {
  ...oneCampaignSchema('extend', "Change a campaign's goal, budget or cap, or make every chain longer"),
  body: extensionSchema,
};

const deleteSchema = {
  operationId: 'deleteCampaign',
  summary: 'Delete a campaign, with its jobs and all that they stored',
  params,
  response: { 204: Type.Null({ description: 'The campaign is gone.' }) },
};

const CONTROLS = [
  { verb: 'cancel', act: cancelCampaign, summary: 'Cancel every job of a campaign that has not ended' },
  {
    verb: 'pause',
    act: pauseCampaign,
    summary: "Checkpoint a campaign's jobs, and take them out of the queue",
  },
  { verb: 'resume', act: resumeCampaign, summary: 'Queue the jobs of a paused campaign again' },
  { verb: 'retry', act: retryCampaign, summary: "Queue a campaign's failed and cancelled jobs again" },
];

export const campaignRoutes = routes('campaigns', (app) => {
  const { platform } = app;

  app.post('/campaigns', { schema: submitSchema }, async (request, reply) => {
    const { body: document, caller } = request;
    if (request.query.dryRun === 'true') return dryRunCampaign(platform, document);
    const id = await submitCampaign(platform, {
      document,
      tokenId: caller.id,
      idempotencyKey: idempotencyKeyOf(request),
    });
    reply.code(201).header('location', `/v1/campaigns/${id}`);
    return showCampaign(platform, id);
  });

  app.get('/campaigns', { schema: listSchema }, ({ query }) => listCampaigns(platform, query));

  app.get('/campaigns/:id', { schema: oneCampaignSchema('show', 'Show a campaign') }, ({ params }) =>
    showCampaign(platform, params.id),
  );

  app.get('/campaigns/:id/results', { schema: resultsRouteSchema }, async (request, reply) => {
    const { params, query } = request;
    const format = formatOf(request);
    if (format === 'json') return campaignResults(platform, params.id, query);
    await sendTable(reply, format, await resultTable(platform, params.id, query.observable));
    return reply;
  });

  const preValidation = refuseStrayRanks(
    "can be changed only for one job at a time, through that job's own route",
  );
  for (const { verb, act, summary } of CONTROLS) {
    const schema = oneCampaignSchema(verb, summary);
    app.post(`/campaigns/:id/${verb}`, { schema, preValidation }, async ({ params }) => {
      await act(platform, params.id);
      return showCampaign(platform, params.id);
    });
  }

  app.post('/campaigns/:id/points', { schema: addSchema }, async ({ params, body }) => {
    await addToCampaign(platform, params.id, body);
    return showCampaign(platform, params.id);
  });

  app.post('/campaigns/:id/extend', { schema: extendSchema }, async ({ params, body }) => {
    await extendCampaign(platform, params.id, body);
    return showCampaign(platform, params.id);
  });

  app.delete('/campaigns/:id', { schema: deleteSchema }, async ({ params }, reply) => {
    await deleteCampaign(platform, params.id);
    return reply.code(204).send(null);
  });
});
