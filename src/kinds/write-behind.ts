/**
 * Lets the device go on while a sink writes. Files and checkpoints are copied to the host at once, and all is
 * handed to the sink later, one thing at a time and in order. Nothing is handed over after a failure, so what is
 * stored has no gap. The run waits only when too much is unwritten.
 */
import { freemem, tmpdir, totalmem } from 'node:os';
import { Spool } from '../io/spool.js';
import type { LogLevel, OutputFile, StepOutput } from './kind.js';
import type { Checkpoint, Sink } from './run.js';

/** Steps and files. */
const MOST_UNWRITTEN = 10_000;
/** Of the machine's memory, or the job's allocation, for all jobs on one device. A node may have eight. */
const SHARE_OF_MEMORY = 1 / 16;

export interface WriteBuffer {
  bytes?: number;
  /** How many jobs may run on its device at once. They divide the default size. */
  sharers?: number | undefined;
  /** Takes the rest of a file or a checkpoint that alone is larger than the buffer. */
  overflowFolder?: string;
}

export function defaultBufferBytes(sharers = 1): number {
  const setting = process.env.ERGODIC_WRITE_BUFFER_MB;
  if (setting) {
    if (Number(setting) >= 0) return Number(setting) * 2 ** 20;
    throw new Error('ERGODIC_WRITE_BUFFER_MB must be a number, and not negative');
  }
  const allowed = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  // macOS counts little as free, so that limit applies only where the figure is known to include the page cache.
  const free = process.platform === 'linux' ? freemem() : Infinity;
  return Math.min(SHARE_OF_MEMORY * allowed, free / 2) / sharers;
}

export class WriteBehind implements Sink {
  /** For each thing that is unwritten, oldest first. They never reject. */
  private readonly queue: Promise<void>[] = [];
  private failure: { error: unknown } | undefined;
  private heldBytes = 0;
  private bufferBytes: number | undefined;
  private checkpointWritten: Promise<void> = Promise.resolve();
  private lastCheckpoint: { began: number; ended?: number } | undefined;

  constructor(
    private readonly sink: Sink,
    private readonly buffer: WriteBuffer = {},
  ) {
    this.bufferBytes = buffer.bytes;
  }

  started(resumedFrom: number | undefined, total: number): Promise<void> {
    return this.sink.started(resumedFrom, total);
  }

  async stepped(step: number, observables: StepOutput['observables'], expectedSteps?: number): Promise<void> {
    if (this.queue.length >= MOST_UNWRITTEN) await this.queue[0];
    this.throwFailure();
    void this.enqueue(() => this.sink.stepped(step, observables, expectedSteps));
  }

  async file(step: number, file: OutputFile): Promise<void> {
    const content = await this.copy(file.content);
    void this.enqueue(() => this.sink.file(step, { ...file, content }), content);
  }

  /** It waits for the checkpoint before, so a crash never costs more than two intervals. */
  async checkpoint(checkpoint: Checkpoint): Promise<void> {
    await this.checkpointWritten;
    const timing: typeof this.lastCheckpoint = (this.lastCheckpoint = { began: performance.now() });
    const content = await this.copy(checkpoint.content);
    this.checkpointWritten = this.enqueue(async () => {
      await this.sink.checkpoint({ ...checkpoint, content });
      timing.ended = performance.now();
    }, content);
  }

  lastCheckpointMs(): number {
    const { began = 0, ended = performance.now() } = this.lastCheckpoint ?? { ended: 0 };
    return ended - began;
  }

  log(level: LogLevel, message: string): void {
    this.sink.log(level, message);
  }

  /** Resolves once the sink has taken everything, and throws what the sink threw. */
  async drain(): Promise<void> {
    await this.queue.at(-1);
    this.throwFailure();
  }

  private throwFailure(): void {
    if (this.failure) throw this.failure.error;
  }

  private async copy(content: AsyncIterable<Uint8Array>): Promise<Spool> {
    const bufferBytes = (this.bufferBytes ??= defaultBufferBytes(this.buffer.sharers));
    const spool = new Spool(this.buffer.overflowFolder ?? tmpdir());
    try {
      this.throwFailure();
      for await (const piece of content) {
        const fits = () => this.heldBytes + spool.bytesInMemory + piece.length <= bufferBytes;
        while (!fits() && this.queue.length > 0) await this.queue[0];
        this.throwFailure();
        await spool.add(piece, fits());
      }
      return spool;
    } catch (error) {
      await spool.discard();
      throw error;
    }
  }

  private enqueue(write: () => Promise<void>, content?: Spool): Promise<void> {
    const bytes = content?.bytesInMemory ?? 0;
    const take = async (): Promise<void> => {
      try {
        await (this.failure ? Promise.resolve() : write()).finally(() => content?.discard());
      } catch (error) {
        this.failure ??= { error };
      }
      this.heldBytes -= bytes;
      void this.queue.shift();
    };
    const written = (this.queue.at(-1) ?? Promise.resolve()).then(take);
    this.heldBytes += bytes;
    this.queue.push(written);
    return written;
  }
}
