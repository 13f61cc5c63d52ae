/** What other processes use. */
import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

/** The unit of the times in /proc. */
const TICK_MS = 10;

export async function residentBytes(pid: number): Promise<number> {
  const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', `${pid}`]);
  return 1024 * Number(stdout);
}

/** Fields 4 and 14 to 17 of proc_pid_stat(5). The time includes that of children which have ended. */
async function statusOf(pid: number): Promise<{ parent: number; ms: number }> {
  const text = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  const fields = text
    .slice(text.lastIndexOf(')') + 2)
    .split(' ')
    .map(Number);
  const ticks = fields.slice(11, 15).reduce((sum, part) => sum + part, 0);
  return { parent: fields[1] ?? NaN, ms: text ? TICK_MS * ticks : NaN };
}

export async function parentOf(pid: number): Promise<number> {
  return (await statusOf(pid)).parent;
}

/** The processor time so far of a process and its children. NaN where there is no /proc. */
export async function processorMs(pid: number): Promise<number> {
  const pids = (await readdir('/proc').catch(() => [])).map(Number).filter(Number.isInteger);
  const children = (await Promise.all(pids.map(statusOf))).filter(({ parent }) => parent === pid);
  return children.reduce((sum, { ms }) => sum + ms, (await statusOf(pid)).ms);
}
