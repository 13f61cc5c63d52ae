/** The manners of a process that computes for a parent. */

/** An orderly exit would wait for the threads, and a kernel may never let them go. */
export function die(): void {
  process.kill(process.pid, 'SIGKILL');
}

/** A terminal or a batch system signals the whole group. The parent decides what follows. */
export function leaveSignalsToParent(): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
}
