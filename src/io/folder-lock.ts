/**
 * A lock on a folder that needs no clean-up after `kill -9`, and that works on shared file systems.
 * A contender first leaves a claim that names its process, then looks for other live claims and withdraws if
 * it finds one, so two can never both win. A claim from another host is live while its owner keeps touching it.
 */
import { randomInt } from 'node:crypto';
import { readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from './input-error.js';
import { identify, isOnThisHost, isRunningHere, type ProcessIdentity } from './process-identity.js';

const CLAIM = /^\.lock\.\d+\.(?<pid>\d+)\.(?<started>\w+)\.(?<host>.*)$/;
const TOUCH_EVERY_MS = 5_000;
const LAPSES_AFTER_MS = 120_000;
/** Contenders that arrive together all withdraw, so each tries a few times. */
const ATTEMPTS = 5;

export interface FolderLock {
  release(): Promise<void>;
}

export class FolderInUse extends InputError {
  constructor(folder: string, holder: ProcessIdentity) {
    const lapse = `if that has ended, its lock lapses within ${LAPSES_AFTER_MS / 1000} s`;
    const where = isOnThisHost(holder) ? '' : ` on ${holder.host}; ${lapse}`;
    super(`${folder} is in use by process ${holder.pid}${where}`);
  }
}

async function isLive(path: string, holder: ProcessIdentity): Promise<boolean> {
  if (isOnThisHost(holder)) return isRunningHere(holder);
  const status = await stat(path).catch(() => undefined);
  return status !== undefined && Date.now() - status.mtimeMs < LAPSES_AFTER_MS;
}

/** Also clears away the claims of the dead. */
async function findRival(folder: string, ownClaim: string): Promise<ProcessIdentity | undefined> {
  for (const name of await readdir(folder)) {
    const path = join(folder, name);
    const { pid, started, host } = CLAIM.exec(name)?.groups ?? {};
    if (host === undefined || path === ownClaim) continue;
    const holder = { pid: Number(pid), started, host: decodeURIComponent(host) };
    if (await isLive(path, holder)) return holder;
    await rm(path, { force: true });
  }
  return undefined;
}

function hold(claim: string): FolderLock {
  const toucher = setInterval(() => {
    const now = new Date();
    utimes(claim, now, now).catch(() => undefined);
  }, TOUCH_EVERY_MS).unref();
  return {
    release() {
      clearInterval(toucher);
      return rm(claim, { force: true });
    },
  };
}

/** Locks an existing folder, or throws FolderInUse. */
export async function lockFolder(folder: string): Promise<FolderLock> {
  const { pid, started = 'unknown', host } = identify(process.pid);
  const claim = join(folder, `.lock.${randomInt(2 ** 32)}.${pid}.${started}.${encodeURIComponent(host)}`);
  for (let attempt = 1; ; attempt++) {
    await writeFile(claim, '');
    const rival = await findRival(folder, claim);
    if (!rival) return hold(claim);
    await rm(claim);
    if (attempt === ATTEMPTS) throw new FolderInUse(folder, rival);
    await sleep(randomInt(10, 80));
  }
}
