/** The processes that a test has started, directly or not. A minimal Linux has no `ps`. */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { identify } from '../../src/io/process-identity.js';

function rowsFromPs() {
  const listing = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' });
  return listing
    .trim()
    .split('\n')
    .map((line) => {
      const [pid, parent] = line.trim().split(/\s+/).map(Number);
      return { pid, parent, command: line };
    });
}

function rowsFromProc() {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    try {
      const [, parent] = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))!;
      const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
      return [{ pid: Number(pid), parent: Number(parent), command }];
    } catch {
      // It has ended meanwhile.
      return [];
    }
  });
}

const processTable = process.platform === 'linux' ? rowsFromProc : rowsFromPs;

export function descendantsOf(ancestor: number) {
  const rows = processTable();
  const below = (pid: number): number[] =>
    rows.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...below(child.pid)]);
  return below(ancestor).map(identify);
}

/** The processes of the ranks that a command or a runner has launched, the first rank first, and their launcher. */
export function ranksOf(ancestor: number) {
  const below = new Set(descendantsOf(ancestor).map(({ pid }) => pid));
  const [launcher, ...ranks] = processTable()
    .filter(({ pid, command }) => below.has(pid) && /rank-main/.test(command))
    .map(({ pid }) => identify(pid));
  return { launcher, ranks };
}

/** The process in which a runner simulates. */
export function childOf(runner: number) {
  const child = processTable().find(({ parent, command }) => parent === runner && /child-main/.test(command));
  if (!child) throw new Error(`process ${runner} has no child`);
  return identify(child.pid);
}
