/** One run of the server process, and the end of one that a crash left behind. */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, createReadStream, existsSync, fstatSync, openSync } from 'node:fs';
import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../io/input-error.js';
import { identify, isOnThisHost, isRunningHere, type ProcessIdentity } from '../../io/process-identity.js';
import { lending, runAs } from './account.js';
import type { Cluster } from './cluster.js';
import { lastLines } from './programs.js';

const POLL_MS = 20;
const PATIENCE_MS = 60_000;

export interface Postmaster {
  exited: Promise<unknown>;
  stop(): Promise<void>;
}

/** The data directory's inode tells the folder from a copy of it, whose server is not ours to stop. */
type ServerRecord = ProcessIdentity & { inode: number };

const recordOf = (cluster: Cluster) => join(cluster.folder, 'server.json');
const pidFileOf = (cluster: Cluster) => join(cluster.data, 'postmaster.pid');

/** SIGINT is PostgreSQL's fast, clean shutdown. After SIGQUIT it recovers from its log at the next start. */
async function shutDown(server: ProcessIdentity): Promise<void> {
  for (const signal of ['SIGINT', 'SIGQUIT', 'SIGKILL']) {
    if (!isRunningHere(server)) return;
    try {
      process.kill(server.pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    const deadline = Date.now() + PATIENCE_MS;
    while (isRunningHere(server) && Date.now() < deadline) await sleep(POLL_MS);
  }
}

/** The caller holds the folder's lock, so a server that still runs there has lost its supervisor. */
export async function clearLeftover(cluster: Cluster, say: (message: string) => void): Promise<void> {
  const record = await readFile(recordOf(cluster), 'utf8')
    .then((json) => JSON.parse(json) as ServerRecord)
    .catch(() => undefined);
  if (!record || !existsSync(pidFileOf(cluster))) return;
  if (record.inode === (await stat(cluster.data)).ino) {
    if (!isOnThisHost(record)) {
      throw new InputError(
        `the PostgreSQL in ${cluster.folder} may still be running, as process ${record.pid} on ${record.host}. ` +
          `Stop it there or, if it has ended, delete ${pidFileOf(cluster)}`,
      );
    }
    if (isRunningHere(record)) say(`Replacing the PostgreSQL that an earlier start left running.`);
    await shutDown(record);
  }
  // The id in it may by now be another program's. Surviving back ends are still noticed, by their shared memory.
  await rm(pidFileOf(cluster), { force: true });
}

function argumentsFor(cluster: Cluster, port: number): string[] {
  const settings = {
    port,
    // No Unix socket: its path may not pass about 100 bytes. The password keeps other local users out.
    listen_addresses: '127.0.0.1',
    unix_socket_directories: '',
    max_connections: 300,
    max_wal_size: '2GB',
    // These two speed up the writing of large files.
    wal_buffers: '64MB',
    wal_init_zero: 'off',
    jit: 'off',
    log_checkpoints: 'off',
    fsync: cluster.disposable ? 'off' : 'on',
  };
  return Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
}

/** The pid file's first line is the process id, and its eighth the server's state. */
async function isReady(cluster: Cluster, child: ChildProcess): Promise<boolean> {
  const lines = (await readFile(pidFileOf(cluster), 'utf8').catch(() => '')).split('\n');
  return Number(lines[0]) === child.pid && lines[7]?.trim() === 'ready';
}

/** Resolves once the server takes connections, however long its recovery lasts. */
export async function startPostmaster(cluster: Cluster, port: number): Promise<Postmaster> {
  const logFile = join(cluster.folder, 'server.log');
  const log = openSync(logFile, 'a', 0o600);
  const logStart = fstatSync(log).size;
  const child = lending(cluster.account, [cluster.data], ([data = ''], descriptors) =>
    spawn(join(cluster.programs, 'postgres'), ['-D', data, ...argumentsFor(cluster, port)], {
      ...runAs(cluster.account),
      stdio: ['ignore', log, log, ...descriptors],
      // Ctrl-C goes to the whole process group, and runners need the database to store their last checkpoint.
      detached: !cluster.disposable,
    }),
  );
  closeSync(log);
  await once(child, 'spawn');
  const stopWithUs = () => child.kill('SIGINT');
  process.once('exit', stopWithUs);
  const exited = once(child, 'exit').finally(() => process.off('exit', stopWithUs));

  const server = identify(child.pid ?? 0);
  const record: ServerRecord = { ...server, inode: (await stat(cluster.data)).ino };
  await writeFile(recordOf(cluster), JSON.stringify(record));
  while (!(await isReady(cluster, child))) {
    if (child.exitCode !== null || child.signalCode !== null) {
      const complaint = await text(createReadStream(logFile, { start: logStart }));
      throw new Error(`PostgreSQL did not start. From ${logFile}:\n${lastLines(complaint)}`);
    }
    await sleep(POLL_MS);
  }
  return {
    exited,
    async stop() {
      await shutDown(server);
      await exited;
    },
  };
}
