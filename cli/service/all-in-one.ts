/** `ergodic up`: the database, the API and a runner, started in that order and stopped in the reverse. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { startApi } from '../../api/server.js';
import { startRunner } from '../../runners/runner.js';
import { POSTGRES } from '../../src/platform/blobs/location.js';
import { supervisePostgres } from '../../src/platform/postgres/supervisor.js';
import { claimFolder } from '../folder/claim.js';
import { ifMissing, writeDurably } from '../../src/io/durable.js';
import type { RunnerFlags } from '../options.js';
import { messageOf } from '../../src/io/message-of.js';
import { table } from '../output/format.js';
import { print, say } from '../output/terminal.js';
import { announce } from './local.js';

export interface UpOptions extends RunnerFlags {
  data: string;
  host: string;
  port: number;
}

type CleanUp = () => Promise<void>;

interface Database {
  url: string;
  description: string;
  lost?: Promise<Error>;
}

async function openDatabase(data: string, cleanUps: CleanUp[]): Promise<Database> {
  const { DATABASE_URL: url } = process.env;
  if (url) return { url, description: 'DATABASE_URL' };
  const folder = join(data, 'postgres');
  const server = await supervisePostgres({ folder, say });
  cleanUps.push(() => server.stop());
  return { url: server.url, description: `PostgreSQL in ${folder}`, lost: server.lost };
}

/** A token that is made here is kept, so that scripts go on working after a restart. */
async function administratorToken(data: string): Promise<{ token: string; source: string }> {
  if (process.env.ERGODIC_TOKEN) return { token: process.env.ERGODIC_TOKEN, source: 'ERGODIC_TOKEN' };
  const path = join(data, 'token');
  const stored = (await readFile(path, 'utf8').catch(ifMissing))?.trim();
  const token = stored || randomBytes(24).toString('hex');
  if (!stored) await writeDurably(path, [Buffer.from(`${token}\n`)], { mode: 0o600 });
  return { token, source: `in ${path}` };
}

/** A browser never sends a fragment. Only a terminal is shown the token, since other output ends up in logs. */
function dashboardLink(url: string, token: string): string {
  return process.stdout.isTTY ? `${url}/#token=${encodeURIComponent(token)}` : `${url}/`;
}

async function serveUntil(signal: AbortSignal, options: UpOptions, cleanUps: CleanUp[]): Promise<void> {
  const stopped = once(signal, 'abort').then(() => undefined);
  const { host, port, data: dataFolder, ...runnerFlags } = options;
  const data = resolve(dataFolder);
  const claim = await claimFolder(data, 0o700);
  cleanUps.push(() => claim.release());

  const database = await openDatabase(data, cleanUps);
  const { token, source } = await administratorToken(data);
  const connections = { databaseUrl: database.url, redisUrl: process.env.REDIS_URL || undefined };
  signal.throwIfAborted();
  const api = await startApi({ ...connections, host, port, adminToken: token });
  cleanUps.push(() => api.close());
  // At once, since a script may submit as soon as /health answers.
  await announce({ url: api.url, token, data }).then(
    (withdraw) => cleanUps.push(withdraw),
    (error: unknown) => say(`warning: submit will need ERGODIC_URL and ERGODIC_TOKEN: ${messageOf(error)}`),
  );
  const runner = await startRunner({ ...connections, ...runnerFlags, signal });
  cleanUps.push(() => runner.close());

  const facts = [
    ['  Dashboard', dashboardLink(api.url, token)],
    ['  API reference', `${api.url}/docs`],
    ['  Token', source],
    ['  Database', database.description],
    ['  Queue', connections.redisUrl ? 'Redis, at REDIS_URL' : 'in the database'],
    ['  Files', api.files === POSTGRES ? 'in the database' : api.files],
    ...runner.devices.map(({ name, backend }) => ['  Device', `${name} (${backend})`]),
  ];
  print([`Ergodic is up at ${api.url}`, ...table(facts, 'll')].join('\n'));
  if (process.stdout.isTTY) say('Submit a job with `ergodic submit JOB --wait`. Ctrl-C stops the service.');
  const failure = await Promise.race(database.lost ? [stopped, database.lost] : [stopped]);
  if (failure) throw failure;
  say('Stopping the service.');
}

export async function runService(options: UpOptions, signal: AbortSignal): Promise<void> {
  const cleanUps: CleanUp[] = [];
  try {
    await serveUntil(signal, options, cleanUps);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    for (const cleanUp of cleanUps.reverse()) {
      await cleanUp().catch((error: unknown) => say(`warning: while stopping: ${messageOf(error)}`));
    }
  }
}
