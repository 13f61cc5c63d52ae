import type { JsonObject, Kind } from '../../src/kinds/kind.js';
import { KINDS } from '../../src/kinds/registry.js';
import { onlyPage } from '../../src/platform/paging.js';
import { type KindResource, kindSchema, pageSchema } from '../../src/platform/resources.js';
import { routes } from './routes.js';

const schema = {
  operationId: 'listKinds',
  summary: 'List the kinds of job, each with its schema and an example',
  response: { 200: pageSchema(kindSchema) },
};

function describeKind(kind: Kind): KindResource {
  const { name, summary, example } = kind;
  return { name, summary, chain: kind.chain !== undefined, schema: kind.schema as JsonObject, example };
}

export const kindRoutes = routes('service', (app) => {
  app.get('/kinds', { schema }, () => onlyPage(KINDS.map(describeKind)));
});
