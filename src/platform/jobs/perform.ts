/** One attempt at a job, on an open device. This is what a runner's child does. */
import type { Device } from '../../compute/device.js';
import type { ByteSource } from '../../io/byte-source.js';
import { InputError } from '../../io/input-error.js';
import { messageOf } from '../../io/message-of.js';
import { NewerFormatError } from '../../kinds/checkpoint.js';
import { openInputs } from '../../kinds/job.js';
import { runJob, YieldedError } from '../../kinds/run.js';
import { WriteBehind, type WriteBuffer } from '../../kinds/write-behind.js';
import { openFile } from '../blobs/files.js';
import { withoutSecrets } from '../secrets.js';
import { isFull, type Patience, patiently, StoreError } from '../store/patience.js';
import { openStore, type Store } from '../store/store.js';
import type { Attempt } from './attempts.js';
import { soundCheckpoint } from './checkpoints.js';
import { DatabaseSink } from './database-sink.js';
import type { Ending } from './endings.js';
import { cannotRead, whyUnreadable } from './readability.js';
import { documentOf, findJob } from './rows.js';

/** One for batches of observables, and one for a file or a checkpoint. */
const CONNECTIONS = 2;

/** For one attempt at a time. */
export function openAttemptStore(databaseUrl: string): Store {
  return openStore(databaseUrl, { connections: CONNECTIONS });
}

/** Reads that wait for the store. It remembers their failure, which a parser may report as one of its own. */
class Reader {
  failure: StoreError | undefined;
  onWait: Patience['onWait'];

  constructor(
    private readonly store: Store,
    private readonly signal: AbortSignal,
  ) {}

  async read<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await patiently(this.store, { signal: this.signal, onWait: this.onWait }, work);
    } catch (error) {
      if (error instanceof StoreError) this.failure ??= error;
      throw error;
    }
  }

  source(source: ByteSource): ByteSource {
    return { ...source, read: (offset, length) => this.read(() => source.read(offset, length)) };
  }
}

function failed(message: string, badInput = false): Ending {
  return { outcome: 'failed', failure: { message, badInput } };
}

/** Another attempt may not meet the store's failure, but would meet a full disk. */
function endingFor(error: unknown): Ending {
  const message = withoutSecrets(messageOf(error));
  if (error instanceof YieldedError) return { outcome: 'yielded' };
  if (error instanceof NewerFormatError) return { outcome: 'declined', reason: cannotRead(message) };
  if (!(error instanceof StoreError)) return failed(message, error instanceof InputError);
  if (isFull(error.cause))
    return failed(`${message}. Free some space and retry the job, which goes on from its checkpoint`);
  return { outcome: 'crashed', cause: `its data could not be stored or read: ${message}` };
}

/** Never throws: whatever happens is an ending. An abort of `signal` checkpoints and stops. */
export async function perform(
  store: Store,
  device: Device,
  attempt: Attempt,
  signal: AbortSignal,
  shouldYield?: () => boolean,
  { run = runJob, sharers }: Pick<WriteBuffer, 'sharers'> & { run?: typeof runJob } = {},
): Promise<Ending> {
  const reader = new Reader(store, signal);
  try {
    const row = await reader.read(() => findJob(store, attempt.jobId));
    const reason = whyUnreadable(row);
    if (reason !== undefined) return { outcome: 'declined', reason };

    const job = documentOf(row);
    const database = new DatabaseSink(store, attempt, row);
    const sink = new WriteBehind(database, { sharers });
    reader.onWait = (trouble) => sink.log('warning', trouble);
    try {
      const open = async (id: string) => reader.source(await reader.read(() => openFile(store, id)));
      const inputs = await openInputs(job, open);
      const saved =
        attempt.number === 1
          ? undefined
          : await reader.read(() => soundCheckpoint(store, row.id, sink.log.bind(sink)));
      const checkpoint = saved && reader.source(saved);
      const outcome = await run({ job, device, inputs, sink, checkpoint, signal, shouldYield });
      return { outcome: 'completed', ...outcome };
    } finally {
      await sink.drain().finally(() => database.flush());
    }
  } catch (error) {
    return signal.aborted ? { outcome: 'stopped' } : endingFor(reader.failure ?? error);
  }
}
