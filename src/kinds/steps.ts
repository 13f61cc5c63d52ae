/**
 * The one loop that drives a simulation. Every rank runs it. Only the first has a sink, a signal and a clock that
 * counts, so it tells the others what it decides.
 */
import type { Device } from '../compute/device.js';
import { InputError } from '../io/input-error.js';
import { messageOf } from '../io/message-of.js';
import { encodeCheckpoint } from './checkpoint.js';
import type { Job } from './job.js';
import type { Simulation, StepOutput } from './kind.js';
import type { Sink } from './sink.js';

/** Checkpoints by the clock come this often, or so much more rarely that they take no more than a share of the time. */
const CHECKPOINT_INTERVAL_MS = 30_000;
const CHECKPOINT_SHARE = 0.05;
/** One that was held up by an outage must not put off the next for days. */
const LONGEST_CHECKPOINT_INTERVAL_MS = 3_600_000;

/** The run has made way for another job, and has lost nothing: its last step is checkpointed. */
export class YieldedError extends Error {
  override readonly name = 'YieldedError';
}

interface Course {
  job: Job;
  device: Device;
  sink: Sink | undefined;
  signal: AbortSignal | undefined;
  shouldYield: () => boolean;
  resumedFrom: number | undefined;
  total: number;
}

/** Gives the last step. */
export async function advanceToEnd(simulation: Simulation, course: Course): Promise<number> {
  const { job, device, sink, signal, resumedFrom, total } = course;
  const { world } = device;
  const begin = resumedFrom === undefined ? simulation.begin?.bind(simulation) : undefined;
  let last = resumedFrom ?? 0;
  let unsaved = false;
  let latest = { at: performance.now(), tookMs: 0 };

  /** On the first rank, while the others serve it. */
  function withSink(work: (sink: Sink) => Promise<void>): Promise<void> {
    // What `lead` returns is sent to every rank, so nothing of the sink's is.
    const led = async () => {
      await work(sink as Sink);
    };
    return world.agreeOn(() => world.lead(led));
  }

  async function checkpoint(): Promise<void> {
    if (!unsaved) return;
    const began = performance.now();
    const timings = device.timings.totals();
    const state = await world.agreeOn(() => simulation.save());
    const content = encodeCheckpoint({ kind: job.kind, step: last, timings }, state);
    await withSink((sink) =>
      device.phase('checkpoint', () => sink.checkpoint({ step: last, timings, content })),
    );
    const now = performance.now();
    unsaved = false;
    latest = { at: now, tookMs: now - began };
  }

  function isTimeToCheckpoint(): boolean {
    const paced = (sink?.lastCheckpointMs?.() ?? latest.tookMs) / CHECKPOINT_SHARE;
    const interval = Math.min(Math.max(CHECKPOINT_INTERVAL_MS, paced), LONGEST_CHECKPOINT_INTERVAL_MS);
    return performance.now() > latest.at + interval;
  }

  function checkpointIsDue({ files }: StepOutput): boolean {
    if (job.checkpointEvery !== undefined) return last > 0 && last % job.checkpointEvery === 0;
    return files.some(({ role }) => role === 'configuration') || isTimeToCheckpoint();
  }

  /** Gives the words for it in the error. The files are of the failed step, so a new attempt voids them. */
  async function keepEvidence(step: number): Promise<string> {
    const kept: string[] = [];
    try {
      const files = await world.agreeOn(() => simulation.evidence?.(step) ?? []);
      await withSink(async (sink) => {
        for (const file of files) {
          await sink.file(step, file);
          kept.push(file.name);
        }
      });
    } catch (failure) {
      sink?.log('warning', `the files of the failure could not be kept: ${String(failure)}`);
    }
    return kept.length > 0 ? `; see the files ${kept.join(' and ')}` : '';
  }

  async function compute(step: number, work: () => Promise<StepOutput>): Promise<StepOutput> {
    const outcome = await world.attempt(() => device.interruptible(signal, work));
    if ('value' in outcome) return outcome.value;

    const { error, isTorn } = outcome;
    if (!isTorn) {
      await checkpoint().catch((failure: unknown) => {
        sink?.log('warning', `step ${last} could not be checkpointed: ${String(failure)}`);
      });
    }
    if (world.share(signal?.aborted === true || error instanceof InputError || !(error instanceof Error)))
      throw error;
    const evidence = isTorn ? '' : await keepEvidence(step);
    throw new Error(`step ${step}: ${messageOf(error)}${evidence}`, { cause: error });
  }

  async function take(step: number, work: () => Promise<StepOutput>): Promise<void> {
    const output = await compute(step, work);
    await withSink(async (sink) => {
      for (const file of output.files) await device.phase('output', () => sink.file(step, file));
      await sink.stepped(step, output.observables, output.expectedSteps);
    });
    last = step;
    unsaved = true;
    if (world.share(checkpointIsDue(output))) await checkpoint();
  }

  await withSink((sink) => sink.started(resumedFrom, total));
  if (begin) await take(0, begin);
  while (last < total && !simulation.isFinished?.()) {
    if (last > (resumedFrom ?? 0) && world.share(course.shouldYield())) {
      await checkpoint();
      throw new YieldedError(`yielded after step ${last}`);
    }
    const step = last + 1;
    await take(step, () => simulation.advance(step));
  }
  await checkpoint();
  return last;
}
