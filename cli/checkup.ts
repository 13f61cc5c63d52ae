/** What `ergodic doctor` looks at. It installs and changes nothing, and shows no secret. */
import { Redis } from 'ioredis';
import pg from 'pg';
import { findLauncher, versionOf } from '../runners/ranks/launcher.js';
import { ErgodicClient, ServiceError } from '../src/client/index.js';
import { type DeviceInfo, describeMemory } from '../src/compute/description.js';
import { surveyBackends } from '../src/compute/open.js';
import { serverAccount } from '../src/platform/postgres/account.js';
import { findPostgres, postgresSoftware } from '../src/platform/postgres/binaries.js';
import { canInstall, installCommand } from '../src/platform/postgres/install.js';
import { VERSION } from '../src/version.js';
import { messageOf } from '../src/io/message-of.js';
import { locateService } from './service/local.js';

const TIMEOUT_MS = 5000;

export interface Finding {
  subject: string;
  /** `limited` works but could be better; `absent` is not there; `broken` is asked for by a setting, and fails. */
  status: 'ok' | 'limited' | 'absent' | 'broken';
  details: string[];
  remedy?: string | undefined;
}

type Verdict = Omit<Finding, 'subject'>;

const ok = (...details: string[]): Verdict => ({ status: 'ok', details });

function broken(error: unknown, remedy: string): Verdict {
  return { status: 'broken', details: [messageOf(error)], remedy };
}

function describe(device: DeviceInfo): string {
  return `${device.name}, ${describeMemory(device)}, ${device.compiler}`;
}

async function checkBackends(): Promise<Finding[]> {
  return (await surveyBackends()).map(({ backend, devices, problem, remedy }) => {
    const whenPresent = problem === undefined ? 'ok' : 'limited';
    const details = [...devices.map(describe), ...(problem === undefined ? [] : [problem])];
    return { subject: backend, status: devices.length > 0 ? whenPresent : 'absent', details, remedy };
  });
}

async function checkMpi(): Promise<Verdict> {
  try {
    const launcher = findLauncher();
    (await import('../src/compute/ranks/shim.js')).loadShim();
    const version = /\d+\.\d+\S*/.exec(versionOf(launcher))?.[0];
    return ok([launcher.path, ...launcher.args].join(' ') + (version ? `, version ${version}` : ''));
  } catch (error) {
    if (process.env.ERGODIC_LAUNCHER)
      return broken(error, 'Correct ERGODIC_LAUNCHER, or unset it to use mpirun.');
    return { status: 'absent', details: ['only a job of several ranks needs it'], remedy: messageOf(error) };
  }
}

async function checkDatabaseUrl(connectionString: string): Promise<Verdict> {
  const client = new pg.Client({ connectionString, connectionTimeoutMillis: TIMEOUT_MS });
  try {
    await client.connect();
    const { rows } = await client.query<{ server_version: string }>('SHOW server_version');
    return ok(`${rows[0]?.server_version ?? ''}, at DATABASE_URL`);
  } finally {
    await client.end();
  }
}

async function checkPostgresPrograms(): Promise<Verdict> {
  const found = await findPostgres(await serverAccount());
  if (found) return ok(`${found.version}, in ${found.folder}`);
  const software = postgresSoftware();
  const remedy = canInstall(software) ? '`ergodic up` installs it' : installCommand(software);
  return { status: 'absent', details: ['the service needs it; `ergodic run` does not'], remedy };
}

function checkPostgres(): Promise<Verdict> {
  const { DATABASE_URL: url } = process.env;
  const remedy = `Correct ${url ? 'DATABASE_URL' : 'ERGODIC_POSTGRES_BIN'}, or unset it to let Ergodic find PostgreSQL.`;
  return (url ? checkDatabaseUrl(url) : checkPostgresPrograms()).catch((error: unknown) =>
    broken(error, remedy),
  );
}

async function checkRedis(): Promise<Verdict> {
  const { REDIS_URL: url } = process.env;
  if (!url) return ok('not needed: without REDIS_URL, the queue is kept in PostgreSQL');
  let redis: Redis | undefined;
  // The rejection only says that the connection closed; the event says why.
  let cause: unknown;
  try {
    const limits = { connectTimeout: TIMEOUT_MS, commandTimeout: TIMEOUT_MS, retryStrategy: () => null };
    redis = new Redis(url, { lazyConnect: true, ...limits }).on('error', (error) => (cause ??= error));
    await redis.connect();
    return ok(`${/redis_version:(\S+)/.exec(await redis.info('server'))?.[1] ?? ''}, at REDIS_URL`);
  } catch (error) {
    return broken(cause ?? error, 'Correct REDIS_URL, or unset it to keep the queue in PostgreSQL.');
  } finally {
    redis?.disconnect();
  }
}

function timeLimited<T>(work: Promise<T>, url: string): Promise<T> {
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(new ServiceError(`${url} does not answer`)), TIMEOUT_MS).unref();
    work.then(resolve, reject);
  });
}

async function checkService(): Promise<Verdict> {
  const { url, token, known } = await locateService();
  const absent: Verdict = {
    status: 'absent',
    details: ['none is running'],
    remedy: 'Start one with `ergodic up`.',
  };
  if (!token) return known ? broken('ERGODIC_URL is set without a token', 'Set ERGODIC_TOKEN.') : absent;
  try {
    const client = new ErgodicClient({ url, token });
    const runners = await timeLimited(client.runners(), url);
    const devices = runners.flatMap(({ host, devices }) => devices.map(({ name }) => `${name} on ${host}`));
    if (runners.length > 0) return ok(`at ${url}`, ...devices);
    return { status: 'limited', details: [`at ${url}, with no runner`], remedy: 'Start `ergodic runner`.' };
  } catch (error) {
    const unreachable = error instanceof ServiceError && error.status === undefined;
    return unreachable && !known ? absent : broken(error, 'Check ERGODIC_URL and ERGODIC_TOKEN.');
  }
}

export async function checkUp(): Promise<Finding[]> {
  return [
    {
      subject: 'Ergodic',
      ...ok(`${VERSION}, on Node ${process.versions.node}, ${process.platform} ${process.arch}`),
    },
    ...(await checkBackends()),
    { subject: 'MPI', ...(await checkMpi()) },
    { subject: 'PostgreSQL', ...(await checkPostgres()) },
    { subject: 'Redis', ...(await checkRedis()) },
    { subject: 'service', ...(await checkService()) },
  ];
}
