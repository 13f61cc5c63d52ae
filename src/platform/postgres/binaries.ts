/** Where PostgreSQL's server programs are: a setting, PATH, the usual folders, or our own installation. */
import { readdir, realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../io/input-error.js';
import { type Account, runAs } from './account.js';
import { findOrInstall, ownFolders, type Software } from './install.js';
import { foldersOnPath, isExecutable, runProgram } from './programs.js';

/** BullMQ's PostgreSQL back end needs this one or a later. */
const OLDEST_MAJOR = 13;

/** Debian's, Homebrew's, Postgres.app's and Red Hat's: a folder, and the names of the installations inside it. */
const USUAL_PLACES: [string, RegExp][] = [
  ['/usr/lib/postgresql', /^\d+$/],
  ['/opt/homebrew/opt', /^postgresql/],
  ['/usr/local/opt', /^postgresql/],
  ['/home/linuxbrew/.linuxbrew/opt', /^postgresql/],
  ['/Applications/Postgres.app/Contents/Versions', /^\d+$/],
  ['/usr', /^pgsql-\d+$/],
];

export interface Binaries {
  folder: string;
  version: string;
}

/** A cluster opens only under the major version that made it. */
export function postgresSoftware(major?: number): Software {
  const named = (name: string, separator: string) => (major ? `${name}${separator}${major}` : name);
  return {
    title: named('PostgreSQL', ' '),
    conda: named('postgresql', '='),
    apt: named('postgresql', '-'),
    dnf: 'postgresql-server',
    brew: `postgresql@${major ?? 17}`,
  };
}

async function usualFolders(): Promise<string[]> {
  const folders = [];
  for (const [parent, pattern] of USUAL_PLACES) {
    const names = (await readdir(parent).catch(() => [])).filter((name) => pattern.test(name));
    const newestFirst = names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));
    folders.push(...newestFirst.map((name) => join(parent, name, 'bin')));
  }
  return folders;
}

/** Tries the programs under the server's own account, which cannot run those in root's home folder. */
async function examine(candidate: string, account: Account, major?: number): Promise<Binaries> {
  const server = join(candidate, 'postgres');
  if (!isExecutable(server)) throw new Error(`${server} does not exist`);
  const folder = dirname(await realpath(server));
  await runProgram(join(folder, 'initdb'), ['--version'], runAs(account));
  const banner = await runProgram(join(folder, 'postgres'), ['--version'], runAs(account));
  const version = /\(PostgreSQL\) (\S+)/.exec(banner)?.[1] ?? 'unknown';
  const suits = major ? parseInt(version) === major : parseInt(version) >= OLDEST_MAJOR;
  if (!suits) throw new Error(`it is version ${version}, not ${major ?? `${OLDEST_MAJOR} or later`}`);
  return { folder, version };
}

export async function findPostgres(account: Account, major?: number): Promise<Binaries | undefined> {
  const setting = process.env.ERGODIC_POSTGRES_BIN;
  if (setting) {
    return examine(resolve(setting), account, major).catch((error: unknown) => {
      throw new InputError(`ERGODIC_POSTGRES_BIN names no usable PostgreSQL: ${(error as Error).message}`);
    });
  }
  const own = [postgresSoftware(), postgresSoftware(major)].flatMap(ownFolders);
  for (const folder of [...foldersOnPath(), ...(await usualFolders()), ...own]) {
    const binaries = await examine(folder, account, major).catch(() => undefined);
    if (binaries) return binaries;
  }
  return undefined;
}

export function findOrInstallPostgres(
  account: Account,
  major: number | undefined,
  say: (message: string) => void,
): Promise<Binaries> {
  return findOrInstall(postgresSoftware(major), () => findPostgres(account, major), say);
}
