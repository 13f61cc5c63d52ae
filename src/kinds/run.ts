/** Runs a job on a device, or on the devices of all its ranks. `ergodic run` and the runner differ only in their sinks. */
import { OutOfMemoryError } from '../compute/backend.js';
import { misfit, type PhaseTiming } from '../compute/description.js';
import type { Device } from '../compute/device.js';
import type { ByteSource } from '../io/byte-source.js';
import { InputError } from '../io/input-error.js';
import { decodeCheckpoint } from './checkpoint.js';
import { type Job, memoryOf, problemsOnRanks } from './job.js';
import type { Inputs, JsonObject, LogLevel, SavedState } from './kind.js';
import { kindNamed } from './registry.js';
import type { Checkpoint, Sink } from './sink.js';
import { advanceToEnd, YieldedError } from './steps.js';

export { type Checkpoint, type Sink, YieldedError };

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

export interface Outcome {
  result: JsonObject;
  /** Those that were left over when the simulation finished. */
  spareSteps: number;
  timings: PhaseTiming[];
}

/** What every rank starts from. */
interface Start {
  job: Job;
  inputs: Inputs;
  resumed: { step: number; timings: PhaseTiming[]; state: SavedState<ByteSource> } | undefined;
}

/**
 * Runs a job to its last step, which is always checkpointed so that the job can be extended.
 * When a step fails or `signal` aborts, the last whole step is checkpointed and the error or the signal's
 * reason is thrown. Bad input throws an InputError. The device is left as it was found.
 * Where the device is the first of several ranks, each of the others calls `followJob`.
 */
export async function runJob(run: Run): Promise<Outcome> {
  const began = performance.now();
  const { job, device, inputs } = run;
  let resumed: Start['resumed'];
  await device.world.agreeOn(() =>
    device.world.lead(async () => {
      await checkFit(run);
      resumed = run.checkpoint && (await decodeCheckpoint(run.checkpoint));
      return withFiles({ job, inputs, resumed }, ({ name, size }) => ({ name, size }) as ByteSource);
    }),
  );
  return simulate(run, { job, inputs, resumed }, began);
}

/** The part of every rank but the first in `runJob`. It has no files and no sink, and ends as the first does. */
export async function followJob(device: Device): Promise<void> {
  const briefing = await device.world.agreeOn(() => device.world.lead(() => undefined as unknown as Start));
  const start = withFiles(briefing, (file) => ({
    ...file,
    read: () => Promise.reject(new Error(`only the first rank can read ${file.name}`)),
  }));
  await simulate({ device }, start, 0);
}

function withFiles({ job, inputs, resumed }: Start, replace: (file: ByteSource) => ByteSource): Start {
  return {
    job,
    inputs: new Map([...inputs].map(([field, file]) => [field, replace(file)])),
    resumed: resumed && { ...resumed, state: { ...resumed.state, bytes: replace(resumed.state.bytes) } },
  };
}

async function checkFit({ job, device, inputs, sink }: Run): Promise<void> {
  const onTheseRanks = { ...job, ranks: device.world.size };
  checkRanksOf(onTheseRanks);
  const tooLarge = misfit(await memoryOf(onTheseRanks, inputs), device.info);
  if (tooLarge) throw new InputError(`the job is too large for the device: it ${tooLarge}`);
  if (device.handicap) sink.log('warning', `${device.handicap.problem}; ${device.handicap.remedy}`);
}

function checkRanksOf({ kind, spec, ranks }: Job): void {
  const problems = problemsOnRanks(kindNamed(kind), spec, ranks);
  if (problems.length > 0) throw new InputError(problems);
}

function simulate(run: Partial<Run> & { device: Device }, start: Start, began: number): Promise<Outcome> {
  const { device, sink, signal } = run;
  const { job, inputs, resumed } = start;
  const { world } = device;
  const kind = kindNamed(job.kind);

  return device.scope(async () => {
    device.timings.reset(resumed?.timings);
    const log = (level: LogLevel, message: string) => sink?.log(level, message);
    const context = { device, seed: job.seed, inputs, saved: resumed?.state, log };
    const simulation = await world
      .agreeOn(() =>
        device.interruptible(signal, () => device.phase('set-up', () => kind.start(job.spec, context))),
      )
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
    const course = { job, device, sink, signal, shouldYield, resumedFrom: resumed?.step, total };
    const last = await advanceToEnd(simulation, course);
    const result = await world.agreeOn(() => simulation.result());
    return { result, spareSteps: total - last, timings: device.timings.totals() };
  });
}
