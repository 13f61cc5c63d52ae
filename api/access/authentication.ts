import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Caller } from '../../src/platform/access/roles.js';
import { callerWith, hashOf } from '../../src/platform/access/secrets.js';
import { Refusal } from '../../src/platform/errors.js';
import { databaseDown } from '../problems.js';
import { rateOf } from './rates.js';
import { watchForSilence } from './silence.js';

export interface Credentials {
  caller: Caller;
  /** Of the secret. */
  hash: string;
}

/** Gives the function that says whose a request is, or refuses it. */
export function authenticator(app: FastifyInstance): (request: FastifyRequest) => Promise<Credentials> {
  const { failuresPerSecond, databaseSeconds } = app.limits;
  const failures = rateOf(app, failuresPerSecond, 'requests without a valid token from this address');
  /** These were valid when last seen. They are not held back by others who share their address, and guess. */
  const familiar = new Set<string>();
  let unlessSilent: ReturnType<typeof watchForSilence> | undefined;

  async function lookUp(hash: string): Promise<Caller | undefined> {
    try {
      unlessSilent ??= watchForSilence(app.platform, databaseSeconds);
      return await unlessSilent(callerWith(app.platform, hash));
    } catch (error) {
      app.platform.trouble(error);
      throw databaseDown();
    }
  }

  async function refuse(request: FastifyRequest, message: string): Promise<never> {
    await failures.count(request);
    throw new Refusal('unauthorised', { field: 'Authorization', message });
  }

  return async (request) => {
    const [, secret] = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '') ?? [];
    if (secret === undefined) return refuse(request, 'send the header "Authorization: Bearer TOKEN"');
    const hash = hashOf(secret);
    if (!familiar.has(hash)) await failures.check(request);
    const caller = await lookUp(hash);
    if (!caller) {
      familiar.delete(hash);
      return refuse(request, 'the token is not known here, or has been revoked or replaced');
    }
    familiar.add(hash);
    return { caller, hash };
  };
}
