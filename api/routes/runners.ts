import { onlyPage } from '../../src/platform/paging.js';
import { pageSchema } from '../../src/platform/resources.js';
import { runnerSchema } from '../../src/platform/runner-resources.js';
import { listRunners } from '../../src/platform/runners.js';
import { routes } from './routes.js';

const schema = {
  operationId: 'listRunners',
  summary: 'List the connected runners, with their devices and jobs',
  response: { 200: pageSchema(runnerSchema) },
};

export const runnerRoutes = routes('service', (app) => {
  app.get('/runners', { schema }, async () => onlyPage(await listRunners(app.platform)));
});
