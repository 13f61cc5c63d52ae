import Type, { type TSchema } from 'typebox';
import {
  listLog,
  listObservables,
  listOutputs,
  listTimings,
  outputFileId,
  showObservable,
} from '../../src/platform/jobs/records.js';
import { onlyPage } from '../../src/platform/paging.js';
import {
  logSchema,
  observableSchema,
  outputSchema,
  pageSchema,
  seriesSchema,
  timingSchema,
} from '../../src/platform/resources.js';
import { downloadResponses, sendFile } from '../download.js';
import { jobParams, pageQuery } from '../requests.js';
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
    params: namedParams,
    response: { 200: seriesSchema },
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

  app.get('/jobs/:id/observables/:name', { schema: schemas.observable }, ({ params }) =>
    showObservable(platform, params.id, params.name),
  );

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
