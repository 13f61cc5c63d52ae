/** Process ids are reused, so a process is known by its id together with its start time and its host. */
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';

export interface ProcessIdentity {
  host: string;
  pid: number;
  /** Opaque; absent for a process that has ended, even if its parent has not yet noticed. */
  started: string | undefined;
}

function startTimeFromProc(pid: number): string | undefined {
  let status;
  try {
    status = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  // proc(5): the command name may hold anything; after it come the state and, 19 fields on, the start time.
  const fields = status.slice(status.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? undefined : fields[19];
}

function startTimeFromPs(pid: number): string | undefined {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const ps = spawnSync('ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  if (ps.error) return 'unknown';
  const [state, ...time] = ps.stdout.trim().split(/\s+/);
  return !state || state.startsWith('Z') ? undefined : time.join('').replaceAll(':', '');
}

export function identify(pid: number): ProcessIdentity {
  const started = process.platform === 'linux' ? startTimeFromProc(pid) : startTimeFromPs(pid);
  return { host: hostname(), pid, started };
}

export function isOnThisHost({ host }: ProcessIdentity): boolean {
  return host === hostname();
}

export function isRunningHere(identity: ProcessIdentity): boolean {
  if (!isOnThisHost(identity) || identity.started === undefined) return false;
  return identify(identity.pid).started === identity.started;
}
