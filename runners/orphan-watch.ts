/** A thread that ends a child whose parent has died, even while a kernel blocks the child's event loop. */
import { workerData } from 'node:worker_threads';

const LOOK_EVERY_MS = 250;
const parentPid = workerData as number;

setInterval(() => {
  if (process.ppid !== parentPid) process.kill(process.pid, 'SIGKILL');
}, LOOK_EVERY_MS);
