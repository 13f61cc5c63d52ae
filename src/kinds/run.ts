/** The one loop that drives a simulation. `ergodic run` and the runner differ only in their sinks. */
import { OutOfMemoryError } from '../compute/backend.js';
import { misfit, type PhaseTiming } from '../compute/description.js';
import type { Device } from '../compute/device.js';
import type { ByteSource } from '../io/byte-source.js';
import { InputError } from '../io/input-error.js';
import { decodeCheckpoint, encodeCheckpoint } from './checkpoint.js';
import { type Job, memoryOf } from './job.js';
import type { Inputs, JsonObject, LogLevel, OutputFile, Simulation, StepOutput } from './kind.js';
import { kindNamed } from './registry.js';

/** Checkpoints by the clock come this often, or so much more rarely that they take no more than a share of the time. */
const CHECKPOINT_INTERVAL_MS = 30_000;
const CHECKPOINT_SHARE = 0.05;
/** One that was held up by an outage must not put off the next for days. */
const LONGEST_CHECKPOINT_INTERVAL_MS = 3_600_000;

export interface Checkpoint {
  step: number;
  /** Totals up to this step, over all attempts. */
  timings: PhaseTiming[];
  content: AsyncIterable<Uint8Array>;
}

/** Where a run's output goes. Whatever a sink throws ends the run at once, with no further checkpoint. */
export interface Sink {
  /**
   * `resumedFrom` is the checkpoint's step, which may be 0, and what was stored past it is void.
   * On a fresh start it is undefined, and all that was stored is void.
   */
  started(resumedFrom: number | undefined, total: number): Promise<void>;
  /** Called for every step, in order, after that step's files. Step 0 comes only from a simulation with `begin`. */
  stepped(step: number, observables: StepOutput['observables']): Promise<void>;
  file(step: number, file: OutputFile): Promise<void>;
  /** Everything up to `checkpoint.step` has been handed over, and must become durable together with it. */
  checkpoint(checkpoint: Checkpoint): Promise<void>;
  /** For a sink that writes in the background: how long the latest checkpoint took to store, or has taken so far. */
  lastCheckpointMs?(): number;
  log(level: LogLevel, message: string): void;
}

export interface Run {
  job: Job;
  device: Device;
  inputs: Inputs;
  sink: Sink;
  /** The content of an earlier checkpoint of this job, to resume from. */
  checkpoint?: ByteSource | undefined;
  signal?: AbortSignal | undefined;
  /** Asked between steps: whether another job should have the device. */
  shouldYield?: (() => boolean) | undefined;
}

/** The run has made way for another job, and has lost nothing: its last step is checkpointed. */
export class YieldedError extends Error {
  override readonly name = 'YieldedError';
}

export interface Outcome {
  result: JsonObject;
  /** Those that were left over when the simulation finished. */
  spareSteps: number;
  timings: PhaseTiming[];
}

/**
 * Runs a job to its last step, which is always checkpointed so that the job can be extended.
 * When a step fails or `signal` aborts, the last whole step is checkpointed and the error or the signal's
 * reason is thrown. Bad input throws an InputError. The device is left as it was found.
 */
export async function runJob(run: Run): Promise<Outcome> {
  const { job, device, inputs, sink } = run;
  const began = performance.now();
  const kind = kindNamed(job.kind);
  const tooLarge = misfit(await memoryOf(job, inputs), device.info);
  if (tooLarge) throw new InputError(`the job is too large for the device: it ${tooLarge}`);
  if (device.handicap) sink.log('warning', `${device.handicap.problem}; ${device.handicap.remedy}`);
  const resumed = run.checkpoint && (await decodeCheckpoint(run.checkpoint));

  return device.scope(async () => {
    device.timings.reset(resumed?.timings);
    const context = { device, seed: job.seed, inputs, saved: resumed?.state, log: sink.log.bind(sink) };
    const simulation = await device
      .interruptible(run.signal, () => device.phase('set-up', () => kind.start(job.spec, context)))
      .catch((error: unknown) => {
        if (!(error instanceof OutOfMemoryError)) throw error;
        throw new InputError(
          `the job is too large for the memory that is free on the device: ${error.message}`,
        );
      });
    const total = simulation.steps ?? kind.steps(job.spec);
    // However often it is asked to yield, a run computes for at least as long as it took to set up.
    const yieldsFrom = 2 * performance.now() - began;
    const shouldYield = () => performance.now() >= yieldsFrom && run.shouldYield?.() === true;
    const last = await advanceToEnd({ ...run, shouldYield }, simulation, resumed?.step, total);
    return { result: simulation.result(), spareSteps: total - last, timings: device.timings.totals() };
  });
}

/** Gives the last step. */
async function advanceToEnd(
  run: Run,
  simulation: Simulation,
  resumedFrom: number | undefined,
  total: number,
): Promise<number> {
  const { job, device, sink, signal } = run;
  const begin = resumedFrom === undefined ? simulation.begin?.bind(simulation) : undefined;
  let last = resumedFrom ?? 0;
  let unsaved = false;
  let latest = { at: performance.now(), tookMs: 0 };

  async function checkpoint(): Promise<void> {
    if (!unsaved) return;
    const began = performance.now();
    const timings = device.timings.totals();
    const content = encodeCheckpoint({ kind: job.kind, step: last, timings }, simulation.save());
    await device.phase('checkpoint', () => sink.checkpoint({ step: last, timings, content }));
    const now = performance.now();
    unsaved = false;
    latest = { at: now, tookMs: now - began };
  }

  function isTimeToCheckpoint(): boolean {
    const paced = (sink.lastCheckpointMs?.() ?? latest.tookMs) / CHECKPOINT_SHARE;
    const interval = Math.min(Math.max(CHECKPOINT_INTERVAL_MS, paced), LONGEST_CHECKPOINT_INTERVAL_MS);
    return performance.now() > latest.at + interval;
  }

  function checkpointIsDue({ files }: StepOutput): boolean {
    if (job.checkpointEvery !== undefined) return last > 0 && last % job.checkpointEvery === 0;
    return files.some(({ role }) => role === 'configuration') || isTimeToCheckpoint();
  }

  /** Gives the words for it in the error. The files are of the failed step, so a new attempt voids them. */
  async function keepEvidence(step: number): Promise<string> {
    const kept = [];
    try {
      for (const file of simulation.evidence?.(step) ?? []) {
        await sink.file(step, file);
        kept.push(file.name);
      }
    } catch (failure) {
      sink.log('warning', `the files of the failure could not be kept: ${String(failure)}`);
    }
    return kept.length > 0 ? `; see the files ${kept.join(' and ')}` : '';
  }

  async function compute(step: number, work: () => Promise<StepOutput>): Promise<StepOutput> {
    try {
      return await device.interruptible(signal, work);
    } catch (error) {
      await checkpoint().catch((failure: unknown) => {
        sink.log('warning', `step ${last} could not be checkpointed: ${String(failure)}`);
      });
      if (signal?.aborted || error instanceof InputError || !(error instanceof Error)) throw error;
      throw new Error(`step ${step}: ${error.message}${await keepEvidence(step)}`, { cause: error });
    }
  }

  async function take(step: number, work: () => Promise<StepOutput>): Promise<void> {
    const output = await compute(step, work);
    for (const file of output.files) await device.phase('output', () => sink.file(step, file));
    await sink.stepped(step, output.observables);
    last = step;
    unsaved = true;
    if (checkpointIsDue(output)) await checkpoint();
  }

  await sink.started(resumedFrom, total);
  if (begin) await take(0, begin);
  while (last < total && !simulation.isFinished?.()) {
    if (last > (resumedFrom ?? 0) && run.shouldYield?.()) {
      await checkpoint();
      throw new YieldedError(`yielded after step ${last}`);
    }
    const step = last + 1;
    await take(step, () => simulation.advance(step));
  }
  await checkpoint();
  return last;
}
