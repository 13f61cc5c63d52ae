/** Real servers for tests, each fresh and empty. What the machine lacks is installed, as `ergodic up` does. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { supervisePostgres } from '../../src/platform/postgres/supervisor.js';

export { startRedis } from '../../bench/platform/redis.js';

export interface TestService {
  url: string;
  stop(): Promise<void>;
}

export async function startPostgres(): Promise<TestService> {
  const folder = await mkdtemp(join(tmpdir(), 'ergodic-postgres-'));
  const server = await supervisePostgres({ folder, disposable: true, say: console.warn });
  return {
    url: server.url,
    async stop() {
      await server.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
