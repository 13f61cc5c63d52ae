/** What Linux tells of the host's memory. On other systems there are no such files, and so no limit and no kills. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

function textOf(...path: string[]): string {
  try {
    return readFileSync(join(...path), 'utf8');
  } catch {
    return '';
  }
}

/** The folders of this process's memory cgroup and of those above it, of version 1 or 2, innermost first. */
function cgroupFolders(root: string): string[] {
  const membership = textOf(root, 'proc/self/cgroup');
  const old = /^\d+:(?:.*,)?memory(?:,.*)?:(\/.*)$/m.exec(membership)?.[1];
  const mount = join(root, 'sys/fs/cgroup', old === undefined ? '' : 'memory');
  const folders = [];
  for (let path = old ?? /^0::(\/.*)$/m.exec(membership)?.[1] ?? '/'; path !== '/'; path = dirname(path)) {
    folders.push(join(mount, path));
  }
  return [...folders, mount];
}

/** Slurm limits a job's cgroup and runs its tasks in others below that, where Node does not look for a limit. */
export function hostMemoryLimit(root = '/'): number {
  const limits = cgroupFolders(root).map((folder) =>
    Number(textOf(folder, 'memory.max') || textOf(folder, 'memory.limit_in_bytes')),
  );
  return Math.min(...limits.filter((limit) => limit > 0));
}

/** How many processes the kernel has killed for lack of memory: in this cgroup, or else on the host. */
export function oomKills(root = '/'): number {
  const counters = [
    ...cgroupFolders(root).map(
      (folder) => textOf(folder, 'memory.events') || textOf(folder, 'memory.oom_control'),
    ),
    textOf(root, 'proc/vmstat'),
  ];
  return Number(/^oom_kill (\d+)$/m.exec(counters.join('\n'))?.[1] ?? 0);
}

/** Where memory runs out, a simulation should be killed, and not its runner or a database on the same host. */
export function volunteerForOomKiller(): void {
  try {
    writeFileSync('/proc/self/oom_score_adj', '1000', { flag: 'r+' });
  } catch {
    // The kernel then chooses by size alone, which mostly comes to the same.
  }
}
