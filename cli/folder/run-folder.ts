/** The folder that `ergodic run` writes to and resumes from. The caller holds its lock. */
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DeviceInfo, PhaseTiming } from '../../src/compute/description.js';
import type { ByteSource } from '../../src/io/byte-source.js';
import { InputError } from '../../src/io/input-error.js';
import type { Job } from '../../src/kinds/job.js';
import type { JsonObject, OutputFile } from '../../src/kinds/kind.js';
import type { Checkpoint, Sink } from '../../src/kinds/run.js';
import { summarizeAll } from '../../src/kinds/series.js';
import { VERSION } from '../../src/version.js';
import type { Progress } from '../output/progress.js';
import type { Report } from '../output/report.js';
import { checkpointedSteps, findResumePoint, keepCheckpoints, saveCheckpoint } from './checkpoints.js';
import { readJson, writeJson } from '../../src/io/durable.js';
import { fileWriter } from './file-writer.js';
import { Journal, type JournalEntry } from './journal.js';
import { differencesBetween, fingerprintOf, FOLDER_FORMAT, type Provenance } from './provenance.js';

const PROVENANCE = 'provenance.json';
const RESULT = 'result.json';
const JOURNAL = 'steps.jsonl';
const CHECKPOINTS = 'checkpoints';
const OWN_NAMES = [RESULT, JOURNAL, CHECKPOINTS, PROVENANCE];
const DIFFERENCES_SHOWN = 3;

export type RunProgress = Pick<Progress, 'update' | 'note' | 'log'>;

/** Refuses a folder that holds another job, or someone else's files under our names. */
async function reconcile(path: string, given: Provenance): Promise<Provenance> {
  const stored = (await readJson(join(path, PROVENANCE))) as Provenance | null | undefined;
  if (!stored?.format) {
    const taken = OWN_NAMES.find((name) => existsSync(join(path, name)));
    if (!taken) return given;
    throw new InputError(`${path} has a ${taken} but no readable record of its job. Choose another --out`);
  }
  if (stored.format !== FOLDER_FORMAT)
    throw new InputError(`${path} was written by another version of Ergodic`);
  const differences = differencesBetween(stored, given).slice(0, DIFFERENCES_SHOWN);
  if (differences.length > 0) {
    throw new InputError(`${path} holds another job: ${differences.join('; ')}. Choose another --out`);
  }
  return { ...stored, job: { ...given.job, seed: stored.job.seed } };
}

export class RunFolder {
  /** The last step that is durable, if any is. */
  private checkpointedStep: number | undefined;
  private journal: Journal;
  private timings: PhaseTiming[] = [];
  private filesOfStep: JournalEntry['files'];
  private readonly isNew: boolean;
  private readonly warn = (message: string) => this.progress.log('warning', message);

  private constructor(
    readonly path: string,
    private readonly provenance: Provenance,
    readonly progress: RunProgress,
  ) {
    this.journal = new Journal(this.at(JOURNAL));
    this.isNew = provenance.attempts.length === 0;
  }

  static async open(path: string, given: Provenance, progress: RunProgress): Promise<RunFolder> {
    return new RunFolder(path, await reconcile(path, given), progress);
  }

  /** With the seed that the folder has always had. */
  get job(): Job {
    return this.provenance.job;
  }

  /** The report of a run that has finished here. The folder may have moved since. */
  async finishedReport(): Promise<Report | undefined> {
    const report = (await readJson(this.at(RESULT))) as Report | null | undefined;
    if (report?.state !== 'completed') return undefined;
    return { ...report, out: this.path, files: this.located(report.files.map(({ name }) => name)) };
  }

  /** Goes back to the newest sound checkpoint, and returns its content. */
  async rewind(): Promise<ByteSource | undefined> {
    const point = await findResumePoint(this.at(CHECKPOINTS), this.at(JOURNAL), this.warn);
    if (!point) return undefined;
    this.journal = point.journal;
    this.timings = point.timings;
    return point.state;
  }

  sinkFor(device: DeviceInfo): Sink {
    let lastStep = 0;
    return {
      started: async (resumedFrom, total) => {
        lastStep = total;
        await this.begin(resumedFrom, device);
        this.progress.update(resumedFrom ?? 0, total);
      },
      stepped: (step, observables, expectedSteps) => {
        this.journal.add({ step, observables, files: this.filesOfStep });
        this.filesOfStep = undefined;
        this.progress.update(step, expectedSteps ?? lastStep, observables);
        return Promise.resolve();
      },
      file: (_step, file) => this.store(file),
      checkpoint: (checkpoint) => this.save(checkpoint),
      log: (level, message) => this.progress.log(level, message),
    };
  }

  /** What has been measured so far. */
  report(state: string, result: JsonObject | null = null, timings = this.timings): Report {
    const { job } = this;
    const device = this.provenance.attempts.at(-1)?.device;
    return {
      out: this.path,
      kind: job.kind,
      name: job.name,
      state,
      seed: job.seed,
      device: device ? { backend: device.backend, name: device.name } : null,
      result,
      observables: summarizeAll(job, this.journal.series),
      timings,
      files: this.located([...this.journal.fileNames, ...(this.filesOfStep ?? []).map(({ name }) => name)]),
    };
  }

  async finish(result: JsonObject, timings: PhaseTiming[]): Promise<Report> {
    const report = this.report('completed', result, timings);
    await writeJson(this.at(RESULT), report);
    return report;
  }

  /** Takes back the records of a new run that has stored nothing. Returns whether it was one. */
  async withdraw(): Promise<boolean> {
    if (!this.isNew || this.checkpointedStep !== undefined) return false;
    for (const name of [JOURNAL, PROVENANCE]) await rm(this.at(name), { force: true });
    return true;
  }

  private at(name: string): string {
    return join(this.path, name);
  }

  private located(names: string[]): Report['files'] {
    return names.map((name) => ({ name, path: this.at(name) }));
  }

  private async begin(resumedFrom: number | undefined, device: DeviceInfo): Promise<void> {
    const resumed = resumedFrom !== undefined;
    const step = resumedFrom ?? 0;
    const { attempts } = this.provenance;
    const { ranks = 1 } = this.job;
    const attempt = {
      startedAt: new Date().toISOString(),
      version: VERSION,
      device,
      ranks,
      resumedFromStep: step,
    };
    const previous = attempts.at(-1);
    if (resumed) this.progress.note(`Resuming after step ${step}.`);
    if (resumed && previous && fingerprintOf(previous) !== fingerprintOf(attempt)) {
      const change = `this run was on ${fingerprintOf(previous)}`;
      this.warn(`${change}, so from here on it may differ from an undisturbed one by rounding`);
    }
    attempts.push(attempt);
    await writeJson(this.at(PROVENANCE), this.provenance);
    const sound = (await checkpointedSteps(this.at(CHECKPOINTS))).filter((saved) => resumed && saved <= step);
    await keepCheckpoints(this.at(CHECKPOINTS), sound);
    await this.journal.dropVoidLines();
    this.checkpointedStep = resumedFrom;
  }

  private async store({ name, content }: OutputFile): Promise<void> {
    const { digest, warnings } = await fileWriter.write({ path: this.at(name), spares: true }, content);
    warnings.forEach(this.warn);
    (this.filesOfStep ??= []).push({ name, ...digest });
  }

  private async save(checkpoint: Checkpoint): Promise<void> {
    await saveCheckpoint(this.at(CHECKPOINTS), checkpoint, this.journal);
    await keepCheckpoints(this.at(CHECKPOINTS), [this.checkpointedStep ?? checkpoint.step, checkpoint.step]);
    this.checkpointedStep = checkpoint.step;
    this.timings = checkpoint.timings;
  }
}
