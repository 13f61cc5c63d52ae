import type { PhaseTiming } from '../compute/description.js';
import type { LogLevel, OutputFile, StepOutput } from './kind.js';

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
  stepped(step: number, observables: StepOutput['observables'], expectedSteps?: number): Promise<void>;
  file(step: number, file: OutputFile): Promise<void>;
  /** Everything up to `checkpoint.step` has been handed over, and must become durable together with it. */
  checkpoint(checkpoint: Checkpoint): Promise<void>;
  /** For a sink that writes in the background: how long the latest checkpoint took to store, or has taken so far. */
  lastCheckpointMs?(): number;
  log(level: LogLevel, message: string): void;
}
