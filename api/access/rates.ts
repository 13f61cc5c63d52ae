/** Rate limits, counted in this process's memory. */
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Refusal } from '../../src/platform/errors.js';

export interface Rate {
  /** Counts the request, and refuses it if it is one too many. */
  count(request: FastifyRequest): Promise<void>;
  /** Refuses the request if it would be one too many. */
  check(request: FastifyRequest): Promise<void>;
}

/** `what` is as in "requests from this token". Without `keyOf`, each address has its own count. */
export function rateOf(
  app: FastifyInstance,
  perSecond: number,
  what: string,
  keyOf?: (request: FastifyRequest) => number,
): Rate {
  const { windowSeconds } = app.limits;
  const max = Math.min(perSecond * windowSeconds, Number.MAX_SAFE_INTEGER);
  const limiter = app.createRateLimit({
    max,
    timeWindow: 1000 * windowSeconds,
    ...(keyOf && { keyGenerator: keyOf }),
  });

  async function judge(request: FastifyRequest, increment: boolean): Promise<void> {
    const verdict = await limiter(request, { increment });
    if (verdict.isAllowed || !verdict.isExceeded) return;
    const seconds = Math.max(1, verdict.ttlInSeconds);
    const message = `there were more than ${max} ${what} in ${windowSeconds} s; try again in ${seconds} s`;
    throw new Refusal('too-many', { message }, seconds);
  }

  return { count: (request) => judge(request, true), check: (request) => judge(request, false) };
}

/** For the pages that need no token. Under /v1 it is tokens that are counted, and a monitor is never refused. */
export function limitAddresses(app: FastifyInstance): void {
  const rate = rateOf(app, app.limits.requestsPerSecond, 'requests from this address');
  app.addHook('onRoute', (route) => {
    if (/^\/(v1|health|metrics)(\/|$)/.test(route.url)) return;
    route.onRequest = [(request) => rate.count(request), ...[route.onRequest ?? []].flat()];
  });
}
