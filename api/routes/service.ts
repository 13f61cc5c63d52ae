/** The routes that need no token. They show nothing of any job. */
import { prometheusContentType } from 'prom-client';
import Type from 'typebox';
import { isReachable } from '../../src/platform/store/store.js';
import { VERSION } from '../../src/version.js';
import { media, openApiYaml } from '../openapi.js';
import { DATABASE_DOWN, sendProblem } from '../problems.js';
import { routes } from './routes.js';

function openSchema<Answer>(operationId: string, summary: string, answer: Answer) {
  return { schema: { operationId, summary, security: [], response: { 200: answer } } };
}

const health = openSchema(
  'health',
  'Say whether jobs can be accepted',
  Type.Object({ status: Type.Literal('ok'), version: Type.String() }),
);
const metrics = openSchema('metrics', 'Show metrics', media('text/plain', "In Prometheus's format."));
const description = openSchema('openapi', 'Describe the API', media('application/yaml', 'This document.'));

export const serviceRoutes = routes('service', (app) => {
  app.get('/health', health, async (_request, reply) => {
    if (!(await isReachable(app.platform))) return sendProblem(reply, 503, DATABASE_DOWN);
    return { status: 'ok' as const, version: VERSION };
  });

  app.get('/metrics', metrics, async (_request, reply) => {
    reply.type(prometheusContentType);
    return app.scrape();
  });

  app.get('/openapi.yaml', description, (_request, reply) =>
    reply.type('application/yaml').send(openApiYaml(app)),
  );
});
