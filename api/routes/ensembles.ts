import Type, { type TSchema } from 'typebox';
import { PRINTABLE } from '../../src/kinds/job.js';
import { closed } from '../../src/kinds/schema.js';
import { Catalogue } from '../../src/platform/ensembles/catalogue.js';
import { KEY_FILTERS, refuseUnknownFilters } from '../../src/platform/ensembles/filters.js';
import { forkConfiguration, forkJob } from '../../src/platform/ensembles/fork.js';
import { importEnsemble, importInto } from '../../src/platform/ensembles/import.js';
import { findConfiguration, listChains, listConfigurations } from '../../src/platform/ensembles/lineage.js';
import { showEnsembleObservable, tableOf } from '../../src/platform/ensembles/observables.js';
import * as resources from '../../src/platform/ensembles/resources.js';
import { showJob } from '../../src/platform/jobs/queries.js';
import { onlyPage } from '../../src/platform/paging.js';
import { jobResourceSchema } from '../../src/platform/jobs/resources.js';
import { pageSchema } from '../../src/platform/resources.js';
import { downloadResponses, sendFile } from '../download.js';
import { emptyByDefault, jobParams, pageQuery } from '../requests.js';
import { formatOf, formatQuery, sendTable, tableResponse } from '../tables.js';
import { routes } from './routes.js';

const text = (description: string) => Type.Optional(Type.String({ pattern: PRINTABLE, description }));

const params = Type.Object({ id: Type.String({ description: "The ensemble's id." }) });
const configurationParams = Type.Object({
  ...params.properties,
  n: Type.String({ description: "The configuration's id." }),
});
const wait = Type.Optional(
  Type.Enum(['true', 'false'], {
    description: 'Whether to wait for current figures, however long they take.',
  }),
);
const filters = Object.fromEntries(
  [...KEY_FILTERS].map(([name, { type, description }]) => {
    const takesRange = type === 'number' || type === 'total';
    return [
      name,
      text(takesRange ? `${description} A number, or a range: \`A..B\`, \`A..\` or \`..B\`.` : description),
    ];
  }),
);

function posting<Body extends TSchema, Answer extends TSchema>(
  operationId: string,
  summary: string,
  body: Body,
  answer: Answer,
) {
  return { operationId, summary, body, response: { 201: answer } };
}

const forks = pageSchema(jobResourceSchema);
const schemas = {
  list: {
    operationId: 'listEnsembles',
    summary: 'List ensembles, newest first',
    querystring: pageQuery(100, { ...filters, tag: text('Of any of its jobs or imports.'), wait }),
    response: { 200: pageSchema(resources.ensembleSchema) },
  },
  show: {
    operationId: 'showEnsemble',
    summary: 'Show an ensemble, with the average of each observable',
    params,
    querystring: closed({ wait }),
    response: { 200: resources.ensembleSummarySchema },
  },
  chains: {
    operationId: 'listChains',
    summary: "List an ensemble's chains",
    params,
    querystring: pageQuery(100, {}),
    response: { 200: pageSchema(resources.chainSchema) },
  },
  configurations: {
    operationId: 'listConfigurations',
    summary: "List an ensemble's configurations, with their lineage",
    params,
    querystring: pageQuery(1000, { chain: text("A chain's id.") }),
    response: { 200: pageSchema(resources.configurationSchema) },
  },
  file: {
    operationId: 'downloadConfiguration',
    summary: 'Download a configuration, or a range of it',
    params: configurationParams,
    response: downloadResponses,
  },
  observable: {
    operationId: 'showEnsembleObservable',
    summary: 'Show an observable or a formula over all chains of an ensemble',
    params: Type.Object({
      ...params.properties,
      name: Type.String({ description: 'An observable, or a formula.' }),
    }),
    querystring: closed({ format: formatQuery }),
    response: { 200: tableResponse(resources.ensembleObservableSchema) },
  },
  import: posting(
    'importEnsemble',
    'Import configurations, given their physics',
    resources.ensembleImportSchema,
    resources.importResultSchema,
  ),
  importInto: {
    ...posting(
      'importConfigurations',
      'Import configurations into an ensemble',
      resources.importSchema,
      resources.importResultSchema,
    ),
    params,
  },
  fork: {
    ...posting('forkConfiguration', 'Start new chains from a configuration', resources.forkSchema, forks),
    params: configurationParams,
  },
  forkJob: {
    ...posting(
      'forkJob',
      "Start new chains from one of a job's configurations",
      resources.jobForkSchema,
      forks,
    ),
    params: jobParams,
  },
};

export const ensembleRoutes = routes('ensembles', (app) => {
  const { platform } = app;
  const catalogue = new Catalogue(platform);
  const showJobs = async (ids: string[]) =>
    onlyPage(await Promise.all(ids.map((id) => showJob(platform, id))));

  app.addHook('onClose', () => catalogue.close());
  app.addHook('preValidation', emptyByDefault);
  app.addHook('preValidation', (request, _reply, done) => {
    if (request.routeOptions.schema?.operationId === schemas.list.operationId)
      refuseUnknownFilters(request.query as object);
    done();
  });

  app.get('/ensembles', { schema: schemas.list }, ({ query }) =>
    catalogue.list({ ...query, wait: query.wait === 'true' }),
  );

  app.get('/ensembles/:id', { schema: schemas.show }, ({ params, query }) =>
    catalogue.show(params.id, query.wait === 'true'),
  );

  app.get('/ensembles/:id/chains', { schema: schemas.chains }, ({ params, query }) =>
    listChains(platform, params.id, query),
  );

  app.get('/ensembles/:id/configurations', { schema: schemas.configurations }, ({ params, query }) =>
    listConfigurations(platform, params.id, query),
  );

  app.get('/ensembles/:id/configurations/:n/file', { schema: schemas.file }, async (request, reply) => {
    const { fileId } = await findConfiguration(platform, request.params.id, request.params.n);
    return sendFile(request, reply, fileId);
  });

  app.get('/ensembles/:id/observables/:name', { schema: schemas.observable }, async (request, reply) => {
    const observable = await showEnsembleObservable(platform, request.params.id, request.params.name);
    const format = formatOf(request);
    await (format === 'json' ? reply.send(observable) : sendTable(reply, format, tableOf(observable)));
  });

  app.post('/ensembles', { schema: schemas.import }, async ({ body, caller }, reply) => {
    const result = await importEnsemble(platform, body, caller);
    reply.code(201).header('location', `/v1/ensembles/${result.ensembleId}`);
    return result;
  });

  app.post('/ensembles/:id/configurations', { schema: schemas.importInto }, (request, reply) => {
    reply.code(201);
    return importInto(platform, request.params.id, request.body, request.caller);
  });

  app.post('/ensembles/:id/configurations/:n/fork', { schema: schemas.fork }, async (request, reply) => {
    const from = await findConfiguration(platform, request.params.id, request.params.n);
    reply.code(201);
    return showJobs(await forkConfiguration(platform, from, request.body, request.caller.id));
  });

  app.post('/jobs/:id/fork', { schema: schemas.forkJob }, async (request, reply) => {
    reply.code(201);
    return showJobs(await forkJob(platform, request.params.id, request.body, request.caller.id));
  });
});
