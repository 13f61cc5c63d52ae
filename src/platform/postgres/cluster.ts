/** The files of a private PostgreSQL: its data, its password and its log, in one folder closed to other users. */
import { randomBytes } from 'node:crypto';
import { chmod, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Account, handOver, lending, runAs, serverAccount } from './account.js';
import { findOrInstallPostgres } from './binaries.js';
import { runProgram } from './programs.js';

export const ROLE = 'ergodic';

export interface Cluster {
  folder: string;
  /** PostgreSQL's own data directory. */
  data: string;
  programs: string;
  account: Account;
  password: string;
  /** See `PostgresOptions`. */
  disposable: boolean;
}

async function majorVersionOf(data: string): Promise<number | undefined> {
  try {
    return parseInt(await readFile(join(data, 'PG_VERSION'), 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** The data directory appears by rename, so an interrupted first start leaves nothing half made. */
async function initialise(cluster: Omit<Cluster, 'password'>, passwordFile: string): Promise<void> {
  const { account, data } = cluster;
  const draft = `${data}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  await writeFile(passwordFile, randomBytes(24).toString('hex'), { mode: 0o600, flush: true });
  await handOver(draft, account);
  await handOver(passwordFile, account);
  const settings = [`--username=${ROLE}`, '--auth=scram-sha-256', '--encoding=UTF8', '--locale=C'];
  if (cluster.disposable) settings.push('--no-sync');
  await lending(account, [draft, passwordFile], ([pgdata = '', pwfile = ''], descriptors) =>
    runProgram(join(cluster.programs, 'initdb'), ['--pgdata', pgdata, '--pwfile', pwfile, ...settings], {
      ...runAs(account),
      stdio: ['ignore', 'ignore', 'pipe', ...descriptors],
    }),
  );
  await rename(draft, data);
}

export async function openCluster(
  folder: string,
  disposable: boolean,
  say: (message: string) => void,
): Promise<Cluster> {
  const data = join(folder, 'data');
  const passwordFile = join(folder, 'password');
  const major = await majorVersionOf(data);
  const account = await serverAccount(data);
  const binaries = await findOrInstallPostgres(account, major, say);
  const cluster = { folder, data, programs: binaries.folder, account, disposable };
  if (major === undefined) await initialise(cluster, passwordFile);
  // A restored copy may have lost its owner and its mode, and PostgreSQL insists on both.
  await handOver(data, account);
  await chmod(data, 0o700);
  return { ...cluster, password: (await readFile(passwordFile, 'utf8')).trim() };
}
