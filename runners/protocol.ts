/**
 * The messages between a runner and its children. A child has lanes: threads that each perform one attempt at a
 * time, on the same device. Each order but `stop` and `yield` is answered by one report from its lane.
 */
import type { BackendName, DeviceInfo, DeviceLimits } from '../src/compute/description.js';
import { InputError } from '../src/io/input-error.js';
import { messageOf } from '../src/io/message-of.js';
import type { Attempt } from '../src/platform/jobs/attempts.js';
import type { Ending } from '../src/platform/jobs/endings.js';
import type { Failure } from '../src/platform/jobs/resources.js';

export interface Assignment {
  /** Sent as a message, because any user of the machine can read a command line. */
  databaseUrl: string;
  device: 'auto' | BackendName;
  /** Which of the back end's devices. */
  index: number;
}

export type Question =
  | { type: 'count'; backend: BackendName }
  | ({ type: 'open' } & Assignment)
  | { type: 'measure' }
  | { type: 'freeMemory' }
  /** `sharers` is the most jobs that can be in the child while this one is. */
  | { type: 'perform'; attempt: Attempt; sharers: number };

export type Order = Question | { type: 'stop' } | { type: 'yield'; wanted: boolean };

export interface Performance {
  ending: Ending;
  /** What went wrong with the device or the host, whatever the ending. */
  fault?: 'device' | 'memory' | undefined;
}

export interface Answers {
  count: number;
  open: DeviceInfo;
  measure: DeviceLimits;
  /** In bytes, or null where the back end does not tell. */
  freeMemory: number | null;
  perform: Performance;
}

export type Report =
  | { answer: Answers[keyof Answers] }
  | { failure: Failure }
  /** The lane is stuck or dead, and will not answer again. */
  | { breakdown: string };

export type OnLane<Message> = Message & { lane: number };

export function reportOf(work: Promise<Answers[keyof Answers]>): Promise<Report> {
  return work.then(
    (answer) => ({ answer }),
    (error: unknown) => ({ failure: { message: messageOf(error), badInput: error instanceof InputError } }),
  );
}
