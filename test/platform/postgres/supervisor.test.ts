import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { identify, isRunningHere } from '../../../src/io/process-identity.js';
import { supervisePostgres } from '../../../src/platform/postgres/supervisor.js';
import { until } from '../../support/command.js';
import { scratchFolder } from '../../support/scratch.js';

async function query(url: string, sql: string) {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function start(folder: string) {
  const server = await supervisePostgres({ folder, disposable: true });
  onTestFinished(server.stop);
  return server;
}

const pidFileIn = (folder: string) => join(folder, 'data', 'postmaster.pid');
const serverIn = (folder: string) => identify(parseInt(readFileSync(pidFileIn(folder), 'utf8')));

test('a server under a long, odd, private path admits only its owner', async () => {
  const folder = join(scratchFolder(), `it's a "$long" päth ${'x'.repeat(120)}`);
  const { url, stop } = await start(folder);
  expect(await query(url, 'SHOW listen_addresses')).toEqual([{ listen_addresses: '127.0.0.1' }]);
  expect(statSync(folder).mode & 0o777).toBe(0o700);

  const guess = Object.assign(new URL(url), { password: 'guess' }).href;
  await expect(query(guess, 'SELECT')).rejects.toThrow('password authentication failed');
  await expect(supervisePostgres({ folder })).rejects.toThrow('is in use');

  const server = serverIn(folder);
  await stop();
  expect(isRunningHere(server)).toBe(false);
});

test('the data outlives a killed server, and a stale pid file harms no other process', async () => {
  const folder = scratchFolder();
  const first = await start(folder);
  await query(first.url, 'CREATE TABLE kept AS SELECT 42 AS answer');
  const killed = serverIn(folder);
  const pidFile = readFileSync(pidFileIn(folder), 'utf8');
  process.kill(killed.pid, 'SIGKILL');
  await until(() => !isRunningHere(killed));
  expect(await until(() => query(first.url, 'TABLE kept').catch(() => undefined))).toEqual([{ answer: 42 }]);
  await first.stop();

  // As after a reboot: the recorded id is now that of this very process.
  const record = JSON.parse(readFileSync(join(folder, 'server.json'), 'utf8'));
  writeFileSync(pidFileIn(folder), pidFile.replace(/^\d+/, String(process.pid)));
  writeFileSync(join(folder, 'server.json'), JSON.stringify({ ...record, host: 'node17' }));
  await expect(start(folder)).rejects.toThrow(/may still be running.* on node17/);
  writeFileSync(join(folder, 'server.json'), JSON.stringify({ ...record, pid: process.pid }));
  expect(await query((await start(folder)).url, 'TABLE kept')).toEqual([{ answer: 42 }]);
});

test('a setting that names no PostgreSQL is refused, not passed over', async () => {
  const folder = scratchFolder();
  vi.stubEnv('ERGODIC_POSTGRES_BIN', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(start(folder)).rejects.toThrow('ERGODIC_POSTGRES_BIN names no usable PostgreSQL');
  expect(existsSync(join(folder, 'data'))).toBe(false);
});
