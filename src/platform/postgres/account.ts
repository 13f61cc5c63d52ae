/** PostgreSQL refuses to run as root, so root lends the server an ordinary account. */
import { closeSync, openSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { isRoot, runProgram } from './programs.js';

/** Options for `spawn`; empty where the server runs as ourselves. */
export interface Account {
  uid?: number;
  gid?: number;
}

const NOBODY = { uid: 65534, gid: 65534 };

async function accountNamed(name: string): Promise<Account | undefined> {
  const id = async (flag: string) => Number(await runProgram('id', [flag, name]));
  try {
    return { uid: await id('-u'), gid: await id('-g') };
  } catch {
    return undefined;
  }
}

/** The owner of an existing cluster keeps it, even if a `postgres` user has appeared since. */
export async function serverAccount(cluster?: string): Promise<Account> {
  if (!isRoot()) return {};
  const owner = cluster === undefined ? undefined : await stat(cluster).catch(() => undefined);
  if (owner && owner.uid !== 0) return { uid: owner.uid, gid: owner.gid };
  return (await accountNamed('postgres')) ?? (await accountNamed('nobody')) ?? NOBODY;
}

export async function handOver(path: string, { uid, gid }: Account): Promise<void> {
  if (uid === undefined || gid === undefined || (await stat(path)).uid === uid) return;
  await runProgram('chown', ['-R', `${uid}:${gid}`, path]);
}

/**
 * Lets a child under another account reach files below a private folder such as /root, and loosens no permission.
 * The child inherits descriptors from 3 on, and Linux resolves /proc/self/fd/N without walking the parents.
 * `start` gets the names that the child must use, and the descriptors to append to its `stdio`.
 */
export function lending<T>(
  account: Account,
  paths: string[],
  start: (names: string[], descriptors: number[]) => T,
): T {
  if (account.uid === undefined || process.platform !== 'linux') return start(paths, []);
  const descriptors = paths.map((path) => openSync(path, 'r'));
  const names = paths.map((_, index) => `/proc/self/fd/${3 + index}`);
  try {
    return start(names, descriptors);
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
  }
}

/** Our environment (LD_LIBRARY_PATH may matter), less what would redirect or translate PostgreSQL's programs. */
export function runAs(account: Account): Account & { cwd: string; env: NodeJS.ProcessEnv } {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(PG|ERGODIC_)/.test(name));
  return { ...account, cwd: '/', env: { ...Object.fromEntries(inherited), LC_ALL: 'C', TZ: 'GMT' } };
}
