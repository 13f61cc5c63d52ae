/**
 * The sink of one attempt. Observables, progress and log lines are written in batches, while the device works.
 * Every write waits out an outage, and is stored once however often it is sent.
 */
import type { LogLevel, OutputFile, StepOutput } from '../../kinds/kind.js';
import type { Checkpoint, Sink } from '../../kinds/run.js';
import { type Batch, writeBatch } from '../store/measurements.js';
import { patiently } from '../store/patience.js';
import type { Store } from '../store/store.js';
import { asOwner, type Attempt, ownedBy, SupersededError } from './attempts.js';
import { dropCheckpointsAfter } from './checkpoints.js';
import type { JobRow, LockedJob } from './rows.js';
import { isUploaded, type Upload, uploaderFor } from './uploads.js';

const BATCH_MS = 200;
/** With this many measurements unwritten, the simulation waits for the database. */
const BACKLOG_LIMIT = 20_000;

export class DatabaseSink implements Sink {
  private pending: Batch;
  private timer: NodeJS.Timeout | undefined;
  /** Batches are written one after another, and none after one has failed, so a series has no gap. */
  private written: Promise<void> = Promise.resolve();
  private broken = false;

  /** `found` is the job's progress as the attempt found it. */
  constructor(
    private readonly store: Store,
    private readonly attempt: Attempt,
    private readonly found: Pick<JobRow, 'step' | 'totalSteps'>,
  ) {
    this.pending = { number: BigInt(attempt.number) << 32n, step: found.step, measurements: [], logs: [] };
  }

  async started(resumedFrom: number | undefined, totalSteps: number): Promise<void> {
    // Only a total that the inputs gave is written, so this cannot undo an `extend` that came meanwhile.
    if (totalSteps !== this.found.totalSteps) {
      await this.asOwner((job) => job.update({ totalSteps }));
    }
    if (this.attempt.number === 1) return;
    const step = resumedFrom ?? 0;
    this.pending.step = step;
    if (resumedFrom !== undefined) this.log('info', `resumed from the checkpoint of step ${step}`);
    await this.flush();
    await this.asOwner(async (job) => {
      await job.tx.attempt.updateMany({ where: this.attempt, data: { resumedFromStep: step } });
      await voidAfter(job, resumedFrom ?? -1);
    });
  }

  async stepped(step: number, observables: StepOutput['observables'], expectedSteps?: number): Promise<void> {
    if (this.broken || this.pending.measurements.length >= BACKLOG_LIMIT) await this.flush();
    for (const [name, value] of Object.entries(observables))
      this.pending.measurements.push({ name, step, value });
    this.pending.step = step;
    this.pending.expectedSteps = expectedSteps;
    this.flushSoon();
  }

  /** Here and in `checkpoint`, each try reads the content anew, as that of a WriteBehind allows. */
  file(step: number, { name, role, content }: OutputFile): Promise<void> {
    return this.upload({ attempt: this.attempt, output: { name, role, step } }, content);
  }

  /** Until the checkpoint commits, what was flushed for it counts as past the one before, and so as void. */
  async checkpoint({ content, ...checkpoint }: Checkpoint): Promise<void> {
    await this.flush();
    await this.upload({ attempt: this.attempt, checkpoint }, content);
  }

  log(level: LogLevel, message: string): void {
    this.pending.logs.push({ level, message });
    this.flushSoon();
  }

  /** Resolves once all that was handed over is stored. */
  flush(): Promise<void> {
    if (this.timer === undefined) return this.written;
    clearTimeout(this.timer);
    this.timer = undefined;
    const batch = this.pending;
    this.pending = { number: batch.number + 1n, step: batch.step, measurements: [], logs: [] };
    this.written = this.written.then(async () => {
      const isOwner = await this.patiently(() => writeBatch(this.store, ownedBy(this.attempt), batch));
      if (!isOwner) throw new SupersededError(this.attempt);
    });
    return this.written;
  }

  private upload(upload: Upload, content: AsyncIterable<Uint8Array>): Promise<void> {
    return this.patiently(async (isRetry) => {
      if (isRetry && (await isUploaded(this.store, upload))) return;
      await uploaderFor(this.store).write(upload, content);
    });
  }

  private asOwner(work: (job: LockedJob) => Promise<unknown>): Promise<unknown> {
    return this.patiently(() => asOwner(this.store, this.attempt, work));
  }

  /** A stop does not end the waiting, since what waits is finished work. The runner bounds a stop. */
  private patiently<T>(work: (isRetry: boolean) => Promise<T>): Promise<T> {
    return patiently(this.store, { onWait: (reason) => this.log('warning', reason) }, work);
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => void this.flushBehind(), BATCH_MS);
  }

  private async flushBehind(): Promise<void> {
    try {
      await this.written;
      await this.flush();
    } catch {
      // The next step meets the error in `written`.
      this.broken = true;
    }
  }
}

/** Deletes what earlier attempts stored past `step`, which this attempt is about to compute again. */
async function voidAfter({ tx, row, update }: LockedJob, step: number): Promise<void> {
  const jobId = row.id;
  await tx.$executeRaw`
    DELETE FROM measurements USING series WHERE series_id = series.id AND job_id = ${jobId}::uuid AND step > ${step}`;
  // On another device the files may come out differently, and these would then be left with no use.
  await tx.$executeRaw`
    WITH voided AS (DELETE FROM job_outputs WHERE job_id = ${jobId}::uuid AND step > ${step} RETURNING file_id)
    UPDATE files SET review_at = now()
    WHERE id IN (SELECT id FROM files JOIN voided ON id = file_id FOR NO KEY UPDATE OF files SKIP LOCKED)`;
  await tx.configuration.deleteMany({ where: { jobId, step: { gt: step } } });
  await dropCheckpointsAfter(tx, jobId, step);
  await update({ step: Math.max(step, 0), checkpointStep: step < 0 ? null : step });
}
