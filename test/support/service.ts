/** The API on a real database and queue, for the tests of one `describe` block or file. */
import supertest from 'supertest';
import { afterAll, beforeAll } from 'vitest';
import { type Api, startApi } from '../../api/server.js';
import { ErgodicClient } from '../../src/client/client.js';
import type { Role } from '../../src/platform/access/roles.js';
import { openPlatform, type Platform } from '../../src/platform/platform.js';
import { until } from './command.js';
import { startPostgres, startRedis, type TestService } from './services.js';

export const TOKEN = 'a-token-for-tests';
export const QUEUE_BACKENDS = ['postgres', 'redis'] as const;

/** A reconciler's rounds follow from its own lease, so a short one makes repairs quick. */
const SHORT_LEASE_SECONDS = 1;
/** For whatever must not lose its job, however loaded the machine is. */
export const LONG_LEASE_SECONDS = 600;

export function useService(backend: (typeof QUEUE_BACKENDS)[number] = 'postgres') {
  let servers: TestService[] = [];
  const service = {
    connections: { databaseUrl: '', redisUrl: undefined as string | undefined },
    api: undefined as unknown as Api,
    client: undefined as unknown as ErgodicClient,
    /** A second opening of the same store and queues, as a runner has. */
    platform: undefined as unknown as Platform,

    async startApi(port = 0) {
      const settings = { port, adminToken: TOKEN, leaseSeconds: SHORT_LEASE_SECONDS };
      service.api = await startApi({ ...service.connections, ...settings });
      service.client = new ErgodicClient({ url: service.api.url, token: TOKEN });
    },
    anonymous: () => supertest(service.api.url),
    get: (path: string) => service.anonymous().get(path).auth(TOKEN, { type: 'bearer' }),
    post: (path: string) => service.anonymous().post(path).auth(TOKEN, { type: 'bearer' }),
    delete: (path: string) => service.anonymous().delete(path).auth(TOKEN, { type: 'bearer' }),

    /** A new token, with a client that uses it. */
    async person(name: string, role: Role = 'submit') {
      const issued = await service.client.tokens.create({ name, role });
      return { ...issued, client: new ErgodicClient({ url: service.api.url, token: issued.token }) };
    },

    /** Waits for the job to meet a condition, and fails at once if it ends without doing so. */
    reaches(id: string, condition: (job) => boolean) {
      return until(async () => {
        const job = await service.client.job(id);
        if (condition(job)) return job;
        if (job.finishedAt) throw new Error(`the job is ${job.state}: ${job.error?.message}`);
        return undefined;
      });
    },
    completion: (id: string) => service.reaches(id, ({ state }) => state === 'completed'),
  };

  beforeAll(async () => {
    servers = await Promise.all(backend === 'redis' ? [startPostgres(), startRedis()] : [startPostgres()]);
    service.connections = { databaseUrl: servers[0].url, redisUrl: servers[1]?.url };
    await service.startApi();
    service.platform = await openPlatform({ ...service.connections, leaseSeconds: LONG_LEASE_SECONDS });
  });

  afterAll(async () => {
    await Promise.all([service.api?.close(), service.platform?.close()]);
    await Promise.all(servers.map((server) => server.stop()));
  });

  return service;
}

export const SMALL_DEVICE = {
  backend: 'cpu',
  name: 'a small device',
  compiler: 'none',
  memoryBytes: 2 ** 26,
  largestBufferBytes: 2 ** 26,
} as const;
