/** The REST API as a Fastify app, apart from the server that listens. */
import rateLimit from '@fastify/rate-limit';
import type { FastifyPluginAsyncTypebox } from '@fastify/type-provider-typebox';
import Fastify, { type FastifyInstance } from 'fastify';
import { exactJson } from '../src/io/json.js';
import type { Platform } from '../src/platform/platform.js';
import { guardRoutes } from './access/guard.js';
import { limitAddresses } from './access/rates.js';
import { dropSlowClients, timeoutsOf } from './access/slow-clients.js';
import { BODY_LIMIT, type Limits, limitsFromEnvironment } from './limits.js';
import { monitor } from './monitoring.js';
import { describeRoutes } from './openapi.js';
import { answerError, answerUnknownRoute, answerUnreadable } from './problems.js';
import { parseJsonBody, validatorOf } from './requests.js';
import { analysisRoutes } from './routes/analyses.js';
import { campaignRoutes } from './routes/campaigns.js';
import { dashboardRoutes } from './routes/dashboard.js';
import { ensembleRoutes } from './routes/ensembles.js';
import { exportRoutes } from './routes/exports.js';
import { eventRoutes } from './routes/events.js';
import { fileRoutes } from './routes/files.js';
import { idRoutes } from './routes/ids.js';
import { jobRecordRoutes } from './routes/job-records.js';
import { jobRoutes } from './routes/jobs.js';
import { kindRoutes } from './routes/kinds.js';
import { runnerRoutes } from './routes/runners.js';
import { serviceRoutes } from './routes/service.js';
import { tokenRoutes } from './routes/tokens.js';

declare module 'fastify' {
  interface FastifyInstance {
    platform: Platform;
    limits: Limits;
  }
}

const RESOURCES = [
  jobRoutes,
  jobRecordRoutes,
  eventRoutes,
  campaignRoutes,
  ensembleRoutes,
  analysisRoutes,
  exportRoutes,
  fileRoutes,
  idRoutes,
  kindRoutes,
  runnerRoutes,
  tokenRoutes,
];

const version1: FastifyPluginAsyncTypebox = async (app) => {
  guardRoutes(app);
  app.setNotFoundHandler(answerUnknownRoute);
  for (const routes of RESOURCES) await app.register(routes);
};

/** Without a platform, the app can only describe itself. */
export async function buildApp(
  platform?: Platform,
  limits = limitsFromEnvironment(),
): Promise<FastifyInstance> {
  const app = Fastify({
    ...timeoutsOf(limits),
    bodyLimit: BODY_LIMIT,
    trustProxy: limits.proxies || false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 1000 },
    clientErrorHandler: answerUnreadable,
    frameworkErrors: (error, request, reply) => void answerError(error, request, reply),
  });
  app.decorate('limits', limits);
  if (platform) monitor(app.decorate('platform', platform));
  await app.register(rateLimit, { global: false });
  limitAddresses(app);
  dropSlowClients(app);

  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, parseJsonBody);
  app.setValidatorCompiler(validatorOf);
  app.setSerializerCompiler(() => exactJson);
  app.setErrorHandler(answerError);
  app.setNotFoundHandler(answerUnknownRoute);

  await describeRoutes(app);
  await app.register(serviceRoutes);
  await app.register(dashboardRoutes);
  await app.register(version1, { prefix: '/v1' });
  await app.ready();
  return app;
}
