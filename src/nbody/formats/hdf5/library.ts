/**
 * Puts queries to the HDF5 library, one at a time. Its thread starts at the first, and ends when it has been idle
 * for a while. There a corrupt file can neither block this process nor crash it.
 */
import { MessageChannel, Worker } from 'node:worker_threads';
import type { ByteSource } from '../../../io/byte-source.js';
import { InputError } from '../../../io/input-error.js';
import { escaped } from '../../../io/quoted.js';
import { Watchdog } from './watchdog.js';
import { type Answers, type Query, type Reply, type Request, serveHdf5, type WorkerData } from './worker.js';

const IDLE_MS = 5_000;
const MIB = 2 ** 20;

/** What a query may take, by the bytes of numbers that it has to unpack. Corrupt files claim gigabytes, or loop for ever. */
function allowanceFor(dataBytes: number) {
  return {
    seconds: Math.floor(3 + dataBytes / (10 * MIB)),
    // Chunks of a few bytes have more index than content.
    readBytes: 32 * MIB + 16 * dataBytes,
    heapBytes: 128 * MIB + 6 * dataBytes,
  };
}

/** The library prints a stack of lines such as "#003: H5Fsuper.c line 603 in H5F__super_read(): truncated file". */
function causeIn(complaints: string[]): string {
  const causes = complaints.flatMap((line) => /^\s*#\d+: .*?\(\): (.*)$/.exec(line)?.[1] ?? []);
  return escaped((causes.at(-1) ?? complaints[0] ?? 'no cause is given').slice(0, 300));
}

function workerScript(): string {
  // The package's own entry makes one instance for good, which prints to stderr; this module makes any number.
  const factory = new URL('hdf5_util.js', import.meta.resolve('h5wasm')).href;
  return `Promise.all([import('node:worker_threads'), import(${JSON.stringify(factory)})])
    .then(([threads, library]) => (${serveHdf5.toString()})(threads, library.default));`;
}

class LibraryThread {
  hasEnded = false;
  private readonly arrived = new Int32Array(new SharedArrayBuffer(4));
  private readonly channel = new MessageChannel();
  private readonly worker: Worker;
  private openFile: ByteSource | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private settle: ((outcome: Reply | Error) => void) | undefined;

  constructor() {
    const workerData: WorkerData = { bytesPort: this.channel.port2, arrived: this.arrived };
    const transferList = [workerData.bytesPort];
    this.worker = new Worker(workerScript(), { eval: true, execArgv: [], workerData, transferList });
    this.worker.on('message', (reply: Reply) => this.settle?.(reply));
    this.worker.on('error', (error: Error) => this.settle?.(error));
    this.worker.unref();
  }

  async ask(source: ByteSource, query: Query, dataBytes: number): Promise<unknown> {
    clearTimeout(this.idleTimer);
    const { seconds, readBytes, heapBytes } = allowanceFor(dataBytes);
    const newFileSize = source === this.openFile ? undefined : source.size;
    this.openFile = undefined;
    this.worker.postMessage({ ...query, newFileSize, largestHeap: heapBytes } satisfies Request);

    const giveUp = (cause: string): Reply => {
      this.end();
      return { failure: [cause] };
    };
    const watchdog = new Watchdog(seconds, () =>
      this.settle?.(giveUp(`it had not finished after ${seconds} s`)),
    );
    // Loading the library is no fault of the file's, and nor is waiting for its bytes.
    let isLoaded = newFileSize === undefined;
    let [lastOffset, bytesRead] = [0, 0];
    try {
      for (;;) {
        let reply = await (isLoaded ? watchdog.during(this.nextReply()) : this.nextReply());
        isLoaded = true;
        if ('read' in reply) {
          const [offset, length] = reply.read;
          [lastOffset, bytesRead] = [offset, bytesRead + length];
          if (bytesRead <= readBytes) await this.supply(source, offset, length);
          else reply = giveUp(`it asks for over ${Math.floor(readBytes / MIB)} MiB of the file`);
        }
        if ('answer' in reply) {
          this.openFile = source;
          return reply.answer;
        }
        if ('failure' in reply) {
          const place = `${query.path} near byte ${lastOffset}`;
          throw new InputError(`${source.name}, ${place}: HDF5 cannot read it: ${causeIn(reply.failure)}`);
        }
      }
    } finally {
      watchdog.stop();
      this.idleTimer = setTimeout(() => this.end(), IDLE_MS).unref();
    }
  }

  private async supply(source: ByteSource, offset: number, length: number): Promise<void> {
    try {
      // A view would be sent with all of its buffer.
      const bytes = new Uint8Array(offset < source.size ? await source.read(offset, length) : []);
      this.channel.port1.postMessage(bytes, [bytes.buffer]);
    } catch (error) {
      this.end();
      throw error;
    }
    Atomics.store(this.arrived, 0, 1);
    Atomics.notify(this.arrived, 0);
  }

  private nextReply(): Promise<Reply> {
    return new Promise((resolve, reject) => {
      this.settle = (outcome) => {
        if (outcome instanceof Error) {
          this.end();
          reject(outcome);
        } else resolve(outcome);
      };
    });
  }

  private end(): void {
    this.hasEnded = true;
    void this.worker.terminate();
  }
}

let thread: LibraryThread | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** `dataBytes` is what the query has to unpack. */
export function askHdf5<Q extends Query>(
  source: ByteSource,
  query: Q,
  dataBytes = 0,
): Promise<Answers[Q['ask']]> {
  const answer = queue.then(() => {
    if (!thread || thread.hasEnded) thread = new LibraryThread();
    return thread.ask(source, query, dataBytes);
  });
  queue = answer.then(
    () => undefined,
    () => undefined,
  );
  return answer as Promise<Answers[Q['ask']]>;
}
