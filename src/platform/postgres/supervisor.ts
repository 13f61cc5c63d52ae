/** A real PostgreSQL in a private folder, kept running for as long as its owner wants it. */
import { chmod, mkdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { lockFolder } from '../../io/folder-lock.js';
import { type Cluster, openCluster, ROLE } from './cluster.js';
import { freePort } from './free-port.js';
import { clearLeftover, type Postmaster, startPostmaster } from './postmaster.js';

const DATABASE = 'ergodic';
const START_ATTEMPTS = 6;

export interface PostgresOptions {
  /** Made if it does not exist, and closed to other users. */
  folder: string;
  /** For data that nobody will miss: the server never syncs, and Ctrl-C reaches it directly. */
  disposable?: boolean;
  say?: (message: string) => void;
}

export interface SupervisedPostgres {
  /** Holds the password. It stays the same when the server is restarted. */
  url: string;
  /** Resolves only if the server has died and cannot be started again. */
  lost: Promise<Error>;
  stop(): Promise<void>;
}

function urlOf(cluster: Cluster, port: number, database: string): string {
  return `postgresql://${ROLE}:${cluster.password}@127.0.0.1:${port}/${database}?sslmode=disable`;
}

/** A free port may be taken before it is used, and a dead server's back ends take a moment to leave. */
async function startPatiently(cluster: Cluster, say: (message: string) => void, fixedPort?: number) {
  for (let attempt = 1; ; attempt++) {
    await clearLeftover(cluster, say);
    const port = fixedPort ?? (await freePort());
    try {
      return { port, postmaster: await startPostmaster(cluster, port) };
    } catch (error) {
      if (attempt === START_ATTEMPTS) throw error;
      await sleep(100 * 2 ** attempt);
    }
  }
}

async function ensureDatabase(cluster: Cluster, port: number): Promise<void> {
  const client = new pg.Client(urlOf(cluster, port, 'postgres'));
  await client.connect();
  try {
    const { rowCount } = await client.query('SELECT FROM pg_database WHERE datname = $1', [DATABASE]);
    if (rowCount === 0) await client.query(`CREATE DATABASE ${DATABASE}`);
  } finally {
    await client.end();
  }
}

/** Starts the server again whenever it dies, until `stop`. */
function keepRunning(first: Postmaster, restart: () => Promise<Postmaster>) {
  let current = Promise.resolve(first);
  const stopping = new AbortController();
  async function watch(): Promise<void> {
    await (
      await current
    ).exited;
    if (stopping.signal.aborted) return;
    current = restart();
    return watch();
  }
  return {
    lost: new Promise<Error>((report) => void watch().catch(report)),
    async stop() {
      stopping.abort();
      const postmaster = await current.catch(() => undefined);
      await postmaster?.stop();
    },
  };
}

/** Throws FolderInUse where another supervisor has the folder. */
export async function supervisePostgres(options: PostgresOptions): Promise<SupervisedPostgres> {
  const { disposable = false, say = () => undefined } = options;
  const folder = resolve(options.folder);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await chmod(folder, 0o700);
  const lock = await lockFolder(folder);
  let server: ReturnType<typeof keepRunning> | undefined;
  async function stop(): Promise<void> {
    await server?.stop();
    await lock.release();
  }

  try {
    const cluster = await openCluster(folder, disposable, say);
    const { port, postmaster } = await startPatiently(cluster, say);
    server = keepRunning(postmaster, async () => {
      say('PostgreSQL stopped unexpectedly. Starting it again.');
      return (await startPatiently(cluster, say, port)).postmaster;
    });
    await ensureDatabase(cluster, port);
    return { url: urlOf(cluster, port, DATABASE), lost: server.lost, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
