import Type, { type TSchema } from 'typebox';
import { listObservables, observableTable, showObservable } from '../../src/platform/jobs/observables.js';
import { listLog, listOutputs, listTimings, outputFileId } from '../../src/platform/jobs/records.js';
import { onlyPage } from '../../src/platform/paging.js';
import {
  logSchema,
  observableSchema,
  outputSchema,
  seriesSchema,
  timingSchema,
} from '../../src/platform/jobs/resources.js';
import { pageSchema } from '../../src/platform/resources.js';
import { downloadResponses, sendFile } from '../download.js';
import { jobParams, pageQuery } from '../requests.js';
import { formatOf, formatQuery, sendTable, tableResponse } from '../tables.js';
import { routes } from './routes.js';

const namedParams = Type.Object({ ...jobParams.properties, name: Type.String() });
const querystring = pageQuery(1000, {});

function listSchema<Item extends TSchema>(operationId: string, summary: string, item: Item) {
  return { operationId, summary, params: jobParams, response: { 200: pageSchema(item) } };
}

const schemas = {
  observables: listSchema(
    'listObservables',
    "List a job's observables, with their averages",
    observableSchema,
  ),
  observable: {
    operationId: 'showObservable',
    summary: 'Show every value of one observable, and its average',
    description:
      'In place of a name, a chain takes a formula over means, such as `susceptibility(polyakovAbs)`. That has an estimate and no values.',
    params: namedParams,
    querystring: Type.Object(
      {
        after: Type.Optional(
          Type.Integer({
            minimum: -1,
            maximum: 2 ** 31 - 1,
            description: 'Only the values of later steps. The average is still that of the whole series.',
          }),
        ),
        format: formatQuery,
      },
      { additionalProperties: false },
    ),
    response: { 200: tableResponse(seriesSchema) },
  },
  timings: listSchema('listTimings', "Show where a job's time went", timingSchema),
  logs: { ...listSchema('listLog', "List a job's log, oldest line first", logSchema), querystring },
  files: { ...listSchema('listOutputs', 'List the files that a job has written', outputSchema), querystring },
  file: {
    operationId: 'downloadOutput',
    summary: "Download one of a job's files by its name",
    params: namedParams,
    response: downloadResponses,
  },
};

export const jobRecordRoutes = routes('results', (app) => {
  const { platform } = app;

  app.get('/jobs/:id/observables', { schema: schemas.observables }, async ({ params }) =>
    onlyPage(await listObservables(platform, params.id)),
  );

  app.get('/jobs/:id/observables/:name', { schema: schemas.observable }, async (request, reply) => {
    const { id, name } = request.params;
    const { after } = request.query;
    const format = formatOf(request);
    if (format === 'json') return showObservable(platform, id, name, after);
    await sendTable(reply, format, await observableTable(platform, id, name, after));
    return reply;
  });

  app.get('/jobs/:id/timings', { schema: schemas.timings }, async ({ params }) =>
    onlyPage(await listTimings(platform, params.id)),
  );

  app.get('/jobs/:id/logs', { schema: schemas.logs }, ({ params, query }) =>
    listLog(platform, params.id, query),
  );

  app.get('/jobs/:id/files', { schema: schemas.files }, ({ params, query }) =>
    listOutputs(platform, params.id, query),
  );

  app.get('/jobs/:id/files/:name', { schema: schemas.file }, async (request, reply) => {
    const { id, name } = request.params;
    return sendFile(request, reply, await outputFileId(platform, id, name));
  });
});
