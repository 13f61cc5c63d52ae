import type { FastifyInstance } from 'fastify';
import { logRequests } from './request-log.js';

/** Before any other hook, so that a request which one of them refuses is seen too. */
export function monitor(app: FastifyInstance): void {
  logRequests(app);
}
