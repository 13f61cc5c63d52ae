/** PostgreSQL holds the truth. This opens it. */
import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { InputError } from '../../io/input-error.js';
import { FileStores } from '../blobs/stores.js';
import { within } from '../timing.js';
import { type Prisma, PrismaClient } from './generated/client.js';

const CONNECT_TIMEOUT_MS = 30_000;
const PING_TIMEOUT_MS = 5000;
/** Without probes this early, a connection to a host that has vanished hangs for two hours. */
const KEEP_ALIVE_MS = 10_000;
const TRANSACTION_TIMEOUT_MS = 120_000;
/** The server ends a transaction that idles this long, so that a frozen process holds no lock for ever. */
const IDLE_IN_TRANSACTION_MS = 10_000;

export type Transaction = Prisma.TransactionClient;

export interface Store {
  db: PrismaClient;
  /** The connections under `db`, for bulk data: Prisma copies it many times over, and rounds some doubles. */
  pool: pg.Pool;
  blobs: FileStores;
  close(): Promise<void>;
}

/** The driver's own parser judges, since it also takes forms that are no URL, such as those of Unix sockets. */
function isDatabaseUrl(text: string): boolean {
  try {
    new pg.Client(text);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_INVALID_URL') return false;
  }
  return /^postgres(ql)?:\/\//.test(text);
}

export interface StoreOptions {
  /** The most that are open at once. */
  connections?: number | undefined;
  /** Has ERGODIC_FILES, and what S3 needs. */
  environment?: NodeJS.ProcessEnv | undefined;
}

export function openStore(databaseUrl: string, options: StoreOptions = {}): Store {
  const { connections = 10, environment = process.env } = options;
  if (!isDatabaseUrl(databaseUrl)) {
    throw new InputError(
      'DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, ' +
        'with any # / or ? in the password written as %23, %2F or %3F',
    );
  }
  const pool = new pg.Pool({
    connectionString: databaseUrl,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    max: connections,
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_MS,
    idle_in_transaction_session_timeout: IDLE_IN_TRANSACTION_MS,
    // Prisma's adapter takes every time for UTC.
    options: '-c TimeZone=UTC',
  });
  // A broken connection fails the query that meets it, and is replaced. Unheard, it would end the process.
  pool.on('error', () => undefined);
  pool.on('connect', (client) => client.on('error', () => undefined));

  const db = new PrismaClient({
    adapter: new PrismaPg(pool),
    errorFormat: 'minimal',
    transactionOptions: { maxWait: CONNECT_TIMEOUT_MS, timeout: TRANSACTION_TIMEOUT_MS },
  });
  const close = () => db.$disconnect().finally(() => pool.end());
  return { db, pool, blobs: new FileStores(pool, environment), close };
}

export async function isReachable({ pool }: Store): Promise<boolean> {
  try {
    await within(PING_TIMEOUT_MS, 'the database', pool.query('SELECT'));
    return true;
  } catch {
    return false;
  }
}

/** A message may quote a damaged file, and PostgreSQL's text holds neither NUL nor half a surrogate pair. */
export function storable(text: string): string {
  return text.replace(/[\0\p{Cs}]/gu, '\uFFFD');
}
