/** Real servers for tests, each fresh and empty. What the machine lacks is installed, as `ergodic up` does. */
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../src/platform/postgres/free-port.js';
import { findOrInstall, ownFolders } from '../../src/platform/postgres/install.js';
import { findProgram, foldersOnPath } from '../../src/platform/postgres/programs.js';
import { supervisePostgres } from '../../src/platform/postgres/supervisor.js';

export interface TestService {
  url: string;
  stop(): Promise<void>;
}

const REDIS = { title: 'Redis', conda: 'redis-server', apt: 'redis-server', dnf: 'redis', brew: 'redis' };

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

async function launchRedis(program: string): Promise<TestService> {
  const port = await freePort();
  const password = randomBytes(16).toString('hex');
  const child = spawn(program, ['-'], { cwd: tmpdir(), stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(`bind 127.0.0.1\nport ${port}\nrequirepass ${password}\nsave ""\n`);
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'close').finally(() => process.off('exit', kill));
  let log = '';
  await new Promise<void>((resolve, reject) => {
    child.stdout.on('data', (text) => {
      log += text;
      if (/ready to accept connections/i.test(log)) resolve();
    });
    exited.then(() => reject(new Error(`Redis did not start:\n${log}`)), reject);
  });
  return {
    url: `redis://:${password}@127.0.0.1:${port}`,
    async stop() {
      kill();
      await exited;
    },
  };
}

export async function startRedis(): Promise<TestService> {
  const find = async () => findProgram('redis-server', [...foldersOnPath(), ...ownFolders(REDIS)]);
  const program = await findOrInstall(REDIS, find, console.warn);
  // The free port may be taken before Redis binds it.
  return launchRedis(program).catch(() => launchRedis(program));
}
