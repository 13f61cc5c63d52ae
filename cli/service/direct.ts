/** For the commands that work on the database itself: that of DATABASE_URL, or the one in a data folder of `up`. */
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { FolderInUse } from '../../src/io/folder-lock.js';
import { InputError } from '../../src/io/input-error.js';
import { runningPostgresUrl } from '../../src/platform/postgres/running.js';
import { supervisePostgres } from '../../src/platform/postgres/supervisor.js';
import { connectTo, hasTable, migrate } from '../../src/platform/store/migrate.js';
import { openStore, type Store } from '../../src/platform/store/store.js';
import { say } from '../output/terminal.js';
import { defaultDataFolder } from './local.js';

interface Server {
  url: string;
  stop?(): Promise<void>;
}

/** The folder's server is started for the command, unless an `up` already runs it. */
async function serverIn(data: string, mayCreate: boolean): Promise<Server> {
  const folder = join(data, 'postgres');
  if (mayCreate) await mkdir(data, { recursive: true, mode: 0o700 });
  else if (!existsSync(join(folder, 'data'))) {
    throw new InputError(
      `${data} has no database. Name the folder of \`ergodic up\` with --data, or set DATABASE_URL`,
    );
  }
  try {
    return await supervisePostgres({ folder, say });
  } catch (error) {
    const url = error instanceof FolderInUse ? await runningPostgresUrl(folder) : undefined;
    if (url === undefined) throw error;
    return { url };
  }
}

/** `data` comes first, then DATABASE_URL, then the default folder. The database is taken as it is. */
export async function withDatabase<T>(
  data: string | undefined,
  work: (store: Store) => Promise<T>,
  mayCreate = true,
): Promise<T> {
  const url = data === undefined && process.env.DATABASE_URL;
  const server: Server = url ? { url } : await serverIn(resolve(data ?? defaultDataFolder()), mayCreate);
  try {
    const store = openStore(server.url);
    return await work(store).finally(() => store.close());
  } finally {
    await server.stop?.();
  }
}

/** The same for a database that a service has used. It is migrated, as by any other process. */
export function withInstallation<T>(
  data: string | undefined,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  async function checked(store: Store): Promise<T> {
    const client = await connectTo(store.pool);
    const isErgodic = await hasTable(client, 'installation').finally(() => client.release());
    if (!isErgodic) throw new InputError('this database has no tables of Ergodic. Is it the right one?');
    await migrate(store.pool);
    return work(store);
  }
  return withDatabase(data, checked, false);
}
