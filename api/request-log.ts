/** A line in the log for each request, when its answer has ended or its client has left. */
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Caller } from '../src/platform/access/roles.js';

/** No standard has a status for a client that left before its answer. This is nginx's. */
const CLIENT_LEFT = 499;
const LONGEST_PATH = 200;

export interface AnsweredRequest {
  method: string;
  /** The pattern, such as /v1/jobs/:id, so that there are few. */
  route: string;
  status: number;
  seconds: number;
}

type Listener = (answered: AnsweredRequest, request: FastifyRequest) => void;

/** Fastify's onResponse hook misses a stream that its client leaves. */
export function onAnswered(app: FastifyInstance, listener: Listener): void {
  app.addHook('onRequest', (request: FastifyRequest, { raw }: FastifyReply, done) => {
    const start = performance.now();
    raw.once('close', () => {
      const route = request.routeOptions.url ?? 'unknown';
      const status = raw.headersSent ? raw.statusCode : CLIENT_LEFT;
      listener(
        { method: request.method, route, status, seconds: (performance.now() - start) / 1000 },
        request,
      );
    });
    done();
  });
}

/** Dashboards, health checks and scrapes read all day, so a read that went well is only for debugging. */
function levelOf({ method, status }: AnsweredRequest) {
  if (status >= 500) return 'warn';
  const isRead = method === 'GET' || method === 'HEAD';
  return isRead && (status < 400 || status === CLIENT_LEFT) ? 'debug' : 'info';
}

/** Neither the query, the headers nor the body is logged. */
export function logRequests(app: FastifyInstance): void {
  onAnswered(app, (answered, request) => {
    const { log } = app.platform;
    const level = levelOf(answered);
    if (!log.isLevelEnabled(level)) return;
    const { method, status, seconds } = answered;
    const path = request.url.split('?')[0]?.slice(0, LONGEST_PATH);
    // There is none until a token has been accepted.
    const caller = request.caller as Caller | undefined;
    const ms = Math.round(10_000 * seconds) / 10;
    log[level]({ method, path, status, ms, tokenId: caller?.id, from: request.ip }, 'request');
  });
}
