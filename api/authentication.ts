import type { FastifyInstance } from 'fastify';
import { Refusal } from '../src/platform/errors.js';
import { tokenIdOf } from '../src/platform/tokens.js';

declare module 'fastify' {
  interface FastifyRequest {
    tokenId: number;
  }
}

/** Refuses a request to any route of `app` that brings no known token, before its body is read. */
export function requireToken(app: FastifyInstance): void {
  app.decorateRequest('tokenId', 0);
  app.addHook('onRequest', async (request, reply) => {
    const [, token] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '') ?? [];
    const tokenId = token === undefined ? undefined : await tokenIdOf(app.platform, token);
    if (tokenId === undefined) {
      reply.header('www-authenticate', 'Bearer');
      const message = token ? 'the token is not known here' : 'send the header "Authorization: Bearer TOKEN"';
      throw new Refusal('unauthorised', { field: 'Authorization', message });
    }
    request.tokenId = tokenId;
  });
}
