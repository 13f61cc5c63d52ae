/** Reaching the private PostgreSQL that another process supervises. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ifMissing, readJson } from '../../io/durable.js';
import { isRunningHere, type ProcessIdentity } from '../../io/process-identity.js';
import { ROLE } from './cluster.js';

/** Undefined unless the server runs on this host. The fourth line of its pid file is its port. */
export async function runningPostgresUrl(folder: string): Promise<string | undefined> {
  const server = (await readJson(join(folder, 'server.json'))) as ProcessIdentity | undefined;
  const pidFile = await readFile(join(folder, 'data', 'postmaster.pid'), 'utf8').catch(ifMissing);
  const port = pidFile?.split('\n')[3];
  if (!server || !port || !isRunningHere(server)) return undefined;
  const password = (await readFile(join(folder, 'password'), 'utf8')).trim();
  return `postgresql://${ROLE}:${password}@127.0.0.1:${port}/ergodic?sslmode=disable`;
}
