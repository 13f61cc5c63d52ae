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

export interface Checkpoint {
  step: number;
  /** Totals up to this step, over all attempts. */
  timings: PhaseTiming[];
  content: AsyncIterable<Uint8Array>;
}

/** Where a run's output goes. Whatever a sink throws ends the run at once, with no further checkpoint. */
export interface Sink {
  /** The simulation stands after `step`: 0, or the checkpoint's. What was stored past it is void. */
  started(step: number, total: number): Promise<void>;
  /** Called for every step, in order, after that step's files. */
  stepped(step: number, observables: StepOutput['observables']): Promise<void>;
  file(step: number, file: OutputFile): Promise<void>;
  /** Everything up to `checkpoint.step` has been handed over, and must become durable together with it. */
  checkpoint(checkpoint: Checkpoint): Promise<void>;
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
    const total = kind.steps(job.spec);
    const last = await advanceToEnd(run, simulation, resumed?.step ?? 0, total);
    return { result: simulation.result(), spareSteps: total - last, timings: device.timings.totals() };
  });
}

/** Gives the last step. */
async function advanceToEnd(run: Run, simulation: Simulation, first: number, total: number): Promise<number> {
  const { job, device, sink, signal } = run;
  let saved = { step: first, nextAt: performance.now() + CHECKPOINT_INTERVAL_MS };

  async function checkpoint(step: number): Promise<void> {
    if (step === saved.step) return;
    const began = performance.now();
    const timings = device.timings.totals();
    const content = encodeCheckpoint({ kind: job.kind, step, timings }, simulation.save());
    await device.phase('checkpoint', () => sink.checkpoint({ step, timings, content }));
    const now = performance.now();
    saved = { step, nextAt: now + Math.max(CHECKPOINT_INTERVAL_MS, (now - began) / CHECKPOINT_SHARE) };
  }

  function checkpointIsDue(step: number, { files }: StepOutput): boolean {
    if (job.checkpointEvery !== undefined) return step % job.checkpointEvery === 0;
    return files.some(({ role }) => role === 'configuration') || performance.now() > saved.nextAt;
  }

  async function advance(step: number): Promise<StepOutput> {
    try {
      return await device.interruptible(signal, () => simulation.advance(step));
    } catch (error) {
      await checkpoint(step - 1).catch((failure: unknown) => {
        sink.log('warning', `step ${step - 1} could not be checkpointed: ${String(failure)}`);
      });
      if (signal?.aborted || error instanceof InputError || !(error instanceof Error)) throw error;
      throw new Error(`step ${step}: ${error.message}`, { cause: error });
    }
  }

  await sink.started(first, total);
  for (let step = first + 1; step <= total && !simulation.isFinished?.(); step++) {
    const output = await advance(step);
    for (const file of output.files) await device.phase('output', () => sink.file(step, file));
    await sink.stepped(step, output.observables);
    if (step === total || simulation.isFinished?.() || checkpointIsDue(step, output)) await checkpoint(step);
  }
  return saved.step;
}
