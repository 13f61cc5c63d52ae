/** A fresh Redis that saves nothing. Where the machine has none, it is installed as `ergodic up` installs PostgreSQL. */
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { freePort } from '../../src/platform/postgres/free-port.js';
import { findOrInstall, ownFolders } from '../../src/platform/postgres/install.js';
import { findProgram, foldersOnPath } from '../../src/platform/postgres/programs.js';

export interface RedisServer {
  url: string;
  stop(): Promise<void>;
}

const REDIS = { title: 'Redis', conda: 'redis-server', apt: 'redis-server', dnf: 'redis', brew: 'redis' };

async function launchRedis(program: string): Promise<RedisServer> {
  const port = await freePort();
  const password = randomBytes(16).toString('hex');
  const child = spawn(program, ['-'], { cwd: tmpdir(), stdio: ['pipe', 'pipe', 'inherit'] });
  child.stdin.end(`bind 127.0.0.1\nport ${port}\nrequirepass ${password}\nsave ""\n`);
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'close').finally(() => process.off('exit', kill));
  let log = '';
  await new Promise<void>((resolve, reject) => {
    child.stdout.on('data', (text: Buffer) => {
      log += text.toString();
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

export async function startRedis(): Promise<RedisServer> {
  const find = () => Promise.resolve(findProgram('redis-server', [...foldersOnPath(), ...ownFolders(REDIS)]));
  const program = await findOrInstall(REDIS, find, console.warn);
  // The free port may be taken before Redis binds it.
  return launchRedis(program).catch(() => launchRedis(program));
}
