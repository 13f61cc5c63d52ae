/** A real S3 server on loopback, for the benchmark and the tests: SeaweedFS, from conda-forge if it is not on PATH. */
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectToS3 } from '../../src/platform/blobs/s3/connection.js';
import { freePort } from '../../src/platform/postgres/free-port.js';
import { findOrInstall, ownFolders } from '../../src/platform/postgres/install.js';
import { findProgram, foldersOnPath, lastLines } from '../../src/platform/postgres/programs.js';

const SEAWEEDFS = { title: 'SeaweedFS', conda: 'seaweedfs', brew: 'seaweedfs' };
const BUCKET = 'ergodic';
const START_PATIENCE_MS = 120_000;

export interface S3Server {
  bucket: string;
  pid: number;
  /** The endpoint and the keys, under the names that Ergodic reads. */
  environment: Record<string, string> & { AWS_ENDPOINT_URL: string };
  stop(): Promise<void>;
}

async function argumentsFor(folder: string): Promise<{ port: number; args: string[] }> {
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const ports = new Set<number>();
  while (ports.size < names.length) ports.add(await freePort());
  const settings = {
    ...Object.fromEntries(names.map((name, index) => [name, [...ports][index] ?? 0])),
    dir: folder,
    ip: '127.0.0.1',
    's3.config': join(folder, 'keys.json'),
    's3.port.iceberg': 0,
    's3.localSocket': join(folder, 's3.sock'),
    'filer.localSocket': join(folder, 'filer.sock'),
    'master.telemetry': false,
    'master.raftHashicorp': true,
    'master.electionTimeout': '100ms',
    'master.heartbeatInterval': '50ms',
    'volume.max': 100,
    'volume.minFreeSpace': '100MiB',
  };
  const flags = Object.entries(settings).map(([name, value]) => `-${name}=${value}`);
  return { port: [...ports][0] ?? 0, args: ['-logtostderr', 'server', '-s3', ...flags] };
}

async function launch(program: string): Promise<S3Server> {
  const folder = await mkdtemp(join(tmpdir(), 'ergodic-s3-'));
  const keys = { accessKey: randomBytes(10).toString('hex'), secretKey: randomBytes(20).toString('hex') };
  const identities = [{ name: 'ergodic', credentials: [keys], actions: ['Admin', 'Read', 'Write', 'List'] }];
  await writeFile(join(folder, 'keys.json'), JSON.stringify({ identities }));
  const { port, args } = await argumentsFor(folder);
  const child = spawn(program, args, {
    cwd: folder,
    env: { HOME: folder },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (log = lastLines(log + text)));
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const exited = once(child, 'close').finally(() => process.off('exit', kill));
  async function stop(): Promise<void> {
    kill();
    await exited;
    await rm(folder, { recursive: true, force: true });
  }

  const environment = {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
    AWS_ENDPOINT_URL_S3: '',
    AWS_ACCESS_KEY_ID: keys.accessKey,
    AWS_SECRET_ACCESS_KEY: keys.secretKey,
    AWS_SESSION_TOKEN: '',
  };
  const s3 = connectToS3(
    { kind: 's3', bucket: BUCKET, prefix: '', endpoint: environment.AWS_ENDPOINT_URL },
    environment,
  );
  const deadline = performance.now() + START_PATIENCE_MS;
  while (child.exitCode === null && performance.now() < deadline) {
    try {
      await s3({ method: 'PUT', expected: ['BucketAlreadyOwnedByYou', 'BucketAlreadyExists'] });
      await s3({ method: 'PUT', key: 'ready', body: randomBytes(8192) });
      return { bucket: BUCKET, pid: child.pid ?? 0, environment, stop };
    } catch {
      await sleep(100);
    }
  }
  await stop();
  throw new Error(`SeaweedFS did not start:\n${log}`);
}

export async function startS3(): Promise<S3Server> {
  const find = () => Promise.resolve(findProgram('weed', [...foldersOnPath(), ...ownFolders(SEAWEEDFS)]));
  const program = await findOrInstall(SEAWEEDFS, find, (message) => process.stderr.write(`${message}\n`));
  // A free port may be taken before the server binds it.
  return launch(program).catch(() => launch(program));
}
