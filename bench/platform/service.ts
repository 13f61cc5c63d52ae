/** A service as it is deployed: a PostgreSQL that syncs, and the API and a runner in processes of their own. */
import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../src/platform/package-root.js';
import { openPlatform, type Platform } from '../../src/platform/platform.js';
import { freePort } from '../../src/platform/postgres/free-port.js';
import { supervisePostgres } from '../../src/platform/postgres/supervisor.js';
import type { Figure } from './figures.js';

/** Rare enough not to disturb what is timed. Times are read from the jobs, not from the polling. */
const POLL_MS = 250;

export interface Service {
  platform: Platform;
  url: string;
  token: string;
  apiPid: number;
  /** A POST where there is a body. Throws unless the answer is a success. */
  request(path: string, body?: object): Promise<Response>;
  json<Answer>(path: string, body?: object): Promise<Answer>;
  /** Resolves once no job is queued or running. */
  idle(): Promise<void>;
  stop(): Promise<void>;
}

/** Resolves once the command has printed that it is ready. */
export async function startCommand(args: string[], settings: NodeJS.ProcessEnv): Promise<ChildProcess> {
  const child = spawn(process.execPath, [packagePath('dist', 'cli', 'main.js'), ...args], {
    env: { ...process.env, REDIS_URL: '', ERGODIC_LOG_FORMAT: 'json', ERGODIC_THREADS: '1', ...settings },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let lastWords = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    lastWords = text;
    for (const line of text.match(/^\{"level":"(warn|error)".*\n/gm) ?? []) process.stderr.write(line);
  });
  await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
  if (child.exitCode !== null) throw new Error(`ergodic ${args.join(' ')} did not start: ${lastWords}`);
  return child;
}

export async function stopCommand(child: ChildProcess): Promise<void> {
  if (child.exitCode === null && child.kill('SIGTERM')) await once(child, 'close');
}

/** `environment` has further settings for the API and the runner. */
export async function startService(
  environment: NodeJS.ProcessEnv = {},
  { withRunner = true, runnerFlags = ['--device', 'cpu'] } = {},
): Promise<Service> {
  const folder = await mkdtemp(join(tmpdir(), 'ergodic-bench-'));
  const cleanUps = [() => rm(folder, { recursive: true, force: true })];
  async function stop(): Promise<void> {
    for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  }
  try {
    return {
      ...(await startParts(folder, environment, withRunner ? runnerFlags : undefined, cleanUps)),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function startParts(
  folder: string,
  environment: NodeJS.ProcessEnv,
  runnerFlags: string[] | undefined,
  cleanUps: (() => Promise<void>)[],
): Promise<Omit<Service, 'stop'>> {
  const postgres = await supervisePostgres({ folder });
  cleanUps.push(() => postgres.stop());
  const platform = await openPlatform({ databaseUrl: postgres.url });
  cleanUps.push(() => platform.close());
  const token = randomBytes(16).toString('hex');
  const settings = { ...environment, DATABASE_URL: postgres.url, ERGODIC_TOKEN: token };
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const api = await startCommand(['serve', '--port', `${port}`], settings);
  cleanUps.push(() => stopCommand(api));
  if (runnerFlags) {
    const runner = await startCommand(['runner', ...runnerFlags], settings);
    cleanUps.push(() => stopCommand(runner));
  }

  async function request(path: string, body?: object): Promise<Response> {
    const response = await fetch(url + path, {
      headers: { authorization: `Bearer ${token}` },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
    return response;
  }

  async function idle(): Promise<void> {
    const where = { state: { in: ['queued' as const, 'running' as const] } };
    do await sleep(POLL_MS);
    while (await platform.db.job.findFirst({ where, select: { id: true } }));
  }

  async function json<Answer>(path: string, body?: object): Promise<Answer> {
    return (await (await request(path, body)).json()) as Answer;
  }

  return { platform, url, token, apiPid: api.pid ?? 0, request, json, idle };
}

/** The figures of a service that is started for them. */
export async function* withService(
  figures: (service: Service) => AsyncIterable<Figure>,
  ...settings: Parameters<typeof startService>
): AsyncGenerator<Figure> {
  const service = await startService(...settings);
  try {
    yield* figures(service);
  } finally {
    await service.stop();
  }
}
