/**
 * Hashes and writes large content in a thread of its own. A `cuda` or `cpu` device blocks its thread while it
 * computes, so a write there would move one chunk on at each wait, and its hashing would hold up the launches.
 * A spool's memory is lent to the thread, not copied.
 */
import { once } from 'node:events';
import { parentPort, Worker } from 'node:worker_threads';
import { codeOf } from './error-code.js';
import { messageOf } from './message-of.js';
import { readSpool, Spool, type SpoolParts } from './spool.js';

/** Smaller content takes a few turns of the event loop, and is not worth the start of a thread. */
const SMALLEST_BYTES = 2 ** 20;

export type Write<Task, Answer> = (task: Task, content: AsyncIterable<Uint8Array>) => Promise<Answer>;

interface Order<Task> {
  task: Task;
  parts: SpoolParts;
}

type Report<Answer> = { parts: SpoolParts } & ({ answer: Answer } | { failure: { message: string } });

export class WriterThread<Task, Answer> {
  private worker: Worker | undefined;
  private idle: Promise<unknown> = Promise.resolve();

  /** `script` must call `serveWrites` with the same function as `writeHere`. */
  constructor(
    private readonly writeHere: Write<Task, Answer>,
    private readonly script: string,
    private readonly workerData?: unknown,
  ) {}

  write(task: Task, content: AsyncIterable<Uint8Array>): Promise<Answer> {
    if (!(content instanceof Spool) || content.bytes < SMALLEST_BYTES) return this.writeHere(task, content);
    const written = this.idle.then(() => this.writeThere(task, content));
    this.idle = written.catch(() => undefined);
    return written;
  }

  private async writeThere(task: Task, spool: Spool): Promise<Answer> {
    const { parts } = spool;
    // A thread that dies takes the pieces with it, and another try must not write what is left.
    if (parts.pieces.some((piece) => piece.byteLength === 0)) throw new Error('the writing thread has died');
    const worker = (this.worker ??= this.start());
    worker.ref();
    worker.postMessage({ task, parts } satisfies Order<Task>, parts.pieces);
    const [report] = (await once(worker, 'message').finally(() => worker.unref())) as [Report<Answer>];
    spool.parts = report.parts;
    if ('answer' in report) return report.answer;
    throw Object.assign(new Error(report.failure.message), report.failure);
  }

  private start(): Worker {
    const worker = new Worker(this.script, { workerData: this.workerData, execArgv: [] });
    return worker.on('error', () => (this.worker = undefined));
  }
}

/** An error crosses to another thread with only its message, so what else tells it apart is sent as data. */
function failureOf(error: unknown) {
  const { name, kind } = error as { name?: string; kind?: string };
  return { name, kind, message: messageOf(error), code: codeOf(error) };
}

export function serveWrites<Task, Answer>(write: Write<Task, Answer>): void {
  parentPort?.on('message', ({ task, parts }: Order<Task>) => {
    const report = (outcome: object) => parentPort?.postMessage({ parts, ...outcome }, parts.pieces);
    write(task, readSpool(parts)).then(
      (answer) => report({ answer }),
      (error: unknown) => report({ failure: failureOf(error) }),
    );
  });
}
