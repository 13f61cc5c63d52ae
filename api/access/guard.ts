/** The one gate before every route under /v1: the token, its rate, its role, what it owns, and what it has open. */
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { requireOwner } from '../../src/platform/access/owners.js';
import { type Caller, hasRole } from '../../src/platform/access/roles.js';
import { Refusal } from '../../src/platform/errors.js';
import { every, type Routine } from '../../src/platform/timing.js';
import { authenticator } from './authentication.js';
import { OpenRequests } from './open-requests.js';
import { rateOf } from './rates.js';
import { describeRule, ruleFor } from './rules.js';

/** How soon a transfer ends when another process has revoked its token. */
const REVIEW_MS = 500;

declare module 'fastify' {
  interface FastifyInstance {
    openRequests: OpenRequests;
  }
  interface FastifyRequest {
    /** Under /v1, once the token has been accepted. */
    caller: Caller;
  }
  interface FastifyContextConfig {
    isEventStream?: boolean;
  }
}

async function authorise({ server, caller, method, routeOptions, params }: FastifyRequest): Promise<void> {
  // There is no such route.
  if (routeOptions.url === undefined) return;
  const { role, owns } = ruleFor(method, routeOptions.url);
  if (!hasRole(caller, role)) {
    const message = `this needs the role ${role}, and the token ${caller.name} has the role ${caller.role}`;
    throw new Refusal('forbidden', { field: 'Authorization', message });
  }
  if (owns) await requireOwner(server.platform, caller, owns, (params as { id: string }).id);
}

/** To be called before any route is added to `app`. A request is refused before its body is read. */
export function guardRoutes(app: FastifyInstance): void {
  const authenticate = authenticator(app);
  const rate = rateOf(
    app,
    app.limits.requestsPerSecond,
    'requests with this token',
    ({ caller }) => caller.id,
  );
  const openRequests = new OpenRequests(app.limits);
  app.decorate('openRequests', openRequests);
  app.decorateRequest('caller');

  app.addHook('onRoute', (route) => {
    const needs = describeRule(ruleFor(String(route.method), route.url));
    route.schema = { ...route.schema, description: `${route.schema?.description ?? ''} ${needs}`.trim() };
  });

  app.addHook('onRequest', async (request, reply) => {
    const credentials = await authenticate(request);
    request.caller = credentials.caller;
    await rate.count(request);
    await authorise(request);
    openRequests.admit(credentials, reply);
  });

  let reviews: Routine | undefined;
  app.addHook('onListen', (done) => {
    reviews = every(REVIEW_MS, () => openRequests.cutOffRevoked(app.platform), app.platform.trouble);
    done();
  });
  // A review that waits for a frozen database must not hold up the end.
  app.addHook('onClose', (_app, done) => {
    void reviews?.stop();
    done();
  });
}
