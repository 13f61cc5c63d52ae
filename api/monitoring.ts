import type { FastifyInstance } from 'fastify';
import { startMetrics } from './metrics/scrape.js';
import { logRequests } from './request-log.js';

declare module 'fastify' {
  interface FastifyInstance {
    /** The metrics, in Prometheus's format. */
    scrape: () => Promise<string>;
  }
}

/** Before any other hook, so that a request which one of them refuses is seen too. */
export function monitor(app: FastifyInstance): void {
  logRequests(app);
  app.decorate('scrape', startMetrics(app));
}
