/** A client that stops sending or reading loses its connection. One that waits for an answer does not. */
import type { FastifyInstance, FastifyServerOptions } from 'fastify';
import type { ServerOptions } from 'node:http';
import { Refusal } from '../../src/platform/errors.js';
import type { Limits } from '../limits.js';
import { jsonBodyBytes } from '../requests.js';

const CHECKS_PER_DEADLINE = 10;

export function timeoutsOf(limits: Limits): FastifyServerOptions & { http: ServerOptions } {
  const headersTimeout = 1000 * limits.arrivalSeconds;
  return {
    connectionTimeout: 1000 * limits.stallSeconds,
    http: { headersTimeout, connectionsCheckingInterval: Math.ceil(headersTimeout / CHECKS_PER_DEADLINE) },
  };
}

export function dropSlowClients(app: FastifyInstance): void {
  const { arrivalSeconds, connections } = app.limits;
  app.server.maxConnections = connections;

  app.addHook('preParsing', (request, reply, _payload, done) => {
    const { raw, socket } = request;
    // With a listener, it is no longer Node that ends a silent connection.
    reply.raw.on('timeout', () => {
      if (!raw.complete || socket.writableLength > 0) socket.destroy();
    });
    if (!raw.complete && jsonBodyBytes(request) > 0) {
      const deadline = setTimeout(() => {
        if (raw.complete || reply.sent) return;
        const message = `the body did not arrive within ${arrivalSeconds} s`;
        void reply.header('connection', 'close').send(new Refusal('too-slow', { message }));
      }, 1000 * arrivalSeconds).unref();
      reply.raw.once('close', () => clearTimeout(deadline));
    }
    done();
  });

  // Node discards the rest of a body that was refused, for some clients read no answer before they have sent all.
  app.addHook('onResponse', ({ raw, socket }, _reply, done) => {
    if (!raw.complete) setTimeout(() => raw.complete || socket.destroy(), 1000 * arrivalSeconds).unref();
    done();
  });
}
