/** The queues on BullMQ, with its PostgreSQL back end or its Redis one. Nothing else imports BullMQ. */
import {
  type BackendFactory,
  createPostgresBackend,
  createRedisBackend,
  type IQueueBackend,
  type JobProgress,
  Queue,
  Worker,
} from 'bullmq';
import { Redis } from 'ioredis';
import pg from 'pg';
import { InputError } from '../../io/input-error.js';
import { PRIORITY_LIMIT } from '../../kinds/job.js';
import { messageOf } from '../../io/message-of.js';
import { pause, within } from '../timing.js';
import type { Consumer, Dispatch, Queues } from './queues.js';

/** BullMQ waits for ever for a Redis that is down. The reconciler makes up for a call that was given up. */
const ANSWER_MS = 5000;
const RETRY_MS = 1000;

interface QueueSettings {
  databaseUrl: string;
  redisUrl: string | undefined;
  installation: string;
  leaseMs: number;
  trouble: (error: unknown) => void;
}

interface Backend<Connection> {
  factory: BackendFactory<IQueueBackend, Connection>;
  options: { connection: Connection; prefix?: string };
  /** For a consumer, where it differs. */
  consumerConnection?: Connection;
}

/** BullMQ takes connections from its pool without listening to them, so one that broke would end the process. */
class HeardClient extends pg.Client {
  constructor(settings?: pg.ClientConfig) {
    super(settings);
    this.on('error', () => undefined);
  }
}

export async function openBullQueues(settings: QueueSettings): Promise<Queues> {
  const { databaseUrl, redisUrl, installation } = settings;
  if (redisUrl === undefined) {
    const connection = { connectionString: databaseUrl, max: 2, Client: HeardClient };
    await migrateQueueTables(connection);
    // A consumer asks one thing at a time, and opens another connection to listen on.
    const consumerConnection = { ...connection, max: 1 };
    return queuesOn(
      { factory: createPostgresBackend, options: { connection }, consumerConnection },
      settings,
    );
  }
  await checkRedis(redisUrl);
  const connection = { url: redisUrl, retryStrategy: () => RETRY_MS };
  const options = { connection, prefix: `ergodic-${installation}` };
  return queuesOn({ factory: createRedisBackend, options }, settings);
}

async function migrateQueueTables(connection: { connectionString: string }): Promise<void> {
  const backend = createPostgresBackend('migration', { connection: { ...connection, migrate: true } });
  await backend.waitUntilReady().finally(() => backend.close());
}

async function checkRedis(url: string): Promise<void> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError('REDIS_URL must look like redis://HOST:PORT');
  }
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null });
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    await within(ANSWER_MS, 'it', redis.ping());
  } catch (error) {
    throw new Error(`cannot connect to the Redis of REDIS_URL: ${messageOf(cause ?? error)}`, {
      cause: error,
    });
  } finally {
    redis.disconnect();
  }
}

function asBullJob({ id, dispatch, priority }: Dispatch) {
  return {
    name: 'dispatch',
    data: { id, dispatch, priority },
    opts: {
      // BullMQ ignores an id that it holds, and refuses one with a colon.
      jobId: `${id}_${dispatch}`,
      // It runs the lowest number first, but 0 means no priority and overtakes all.
      priority: PRIORITY_LIMIT + 1 - priority,
      removeOnComplete: true,
      removeOnFail: true,
    },
  };
}

function queuesOn<Connection>(backend: Backend<Connection>, { leaseMs, trouble }: QueueSettings): Queues {
  type Producer = Queue<Dispatch, void, string, Dispatch, void, string, IQueueBackend, Connection>;
  const producers = new Map<string, Producer>();

  async function ask<T>(name: string, question: (queue: Producer) => Promise<T>): Promise<T> {
    let queue = producers.get(name);
    if (!queue) {
      queue = new Queue(name, backend.options, backend.factory);
      queue.on('error', trouble);
      producers.set(name, queue);
    }
    try {
      return await within(ANSWER_MS, 'the queue', question(queue));
    } catch (error) {
      // A producer whose first connection failed would repeat that failure for ever.
      if (producers.get(name) === queue) producers.delete(name);
      void closeOrDrop(queue, queue.close());
      throw error;
    }
  }

  async function closeOrDrop(client: { disconnect(): Promise<void> }, closing: Promise<void>): Promise<void> {
    await within(ANSWER_MS, 'the queue', closing).catch(() => void client.disconnect().catch(trouble));
  }

  function newWorker(name: string, take: (dispatch: Dispatch) => Promise<void>) {
    const worker = new Worker<Dispatch, void, string, IQueueBackend, JobProgress, Connection>(
      name,
      ({ data }) => take(data),
      {
        ...backend.options,
        connection: backend.consumerConnection ?? backend.options.connection,
        lockDuration: leaseMs,
        stalledInterval: Math.ceil(leaseMs / 2),
        // The database counts crashes. A stalled dispatch just goes round again, to be claimed or dropped.
        maxStalledCount: 1_000_000,
        runRetryDelay: RETRY_MS,
        autorun: false,
      },
      backend.factory,
    );
    return worker.on('error', trouble);
  }

  function consume(name: string, take: (dispatch: Dispatch) => Promise<void>): Consumer {
    let inHand = Promise.resolve();
    const open = () => newWorker(name, (dispatch) => (inHand = take(dispatch).catch(trouble)));
    let worker = open();
    const stopping = new AbortController();
    const isStopping = () => stopping.signal.aborted;

    // A worker whose first connection failed would repeat that failure for ever, and never leave the event loop a turn.
    async function runOnceConnected(): Promise<void> {
      for (;;) {
        try {
          await worker.waitUntilReady();
          break;
        } catch (error) {
          if (!isStopping()) trouble(error);
          await pause(RETRY_MS, stopping.signal);
          if (isStopping()) return;
          void closeOrDrop(worker, worker.close());
          worker = open();
        }
      }
      if (!isStopping()) await worker.run();
    }
    runOnceConnected().catch(trouble);

    return {
      async close() {
        stopping.abort();
        const closing = worker.close();
        await inHand;
        await closeOrDrop(worker, closing);
      },
    };
  }

  return {
    async offer(name, dispatches) {
      if (dispatches.length > 0) await ask(name, (queue) => queue.addBulk(dispatches.map(asBullJob)));
    },
    async withdraw(name, dispatch) {
      await ask(name, (queue) => queue.remove(asBullJob(dispatch).opts.jobId));
    },
    size: (name) => ask(name, (queue) => queue.getJobCountByTypes('waiting', 'prioritized', 'active')),
    consume,
    async close() {
      await Promise.all([...producers.values()].map((queue) => closeOrDrop(queue, queue.close())));
    },
  };
}
