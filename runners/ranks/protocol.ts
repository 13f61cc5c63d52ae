/**
 * The messages between the ranks of a job and the process that launched them, each a line of JSON. Every launcher
 * carries its standard input to the first rank, and the output of all ranks back, from whichever node.
 */
import type { BackendName } from '../../src/compute/description.js';
import type { Device } from '../../src/compute/device.js';
import { timeoutSeconds } from '../../src/compute/ranks/settings.js';
import type { Problem } from '../../src/io/input-error.js';
import type { runJob } from '../../src/kinds/run.js';

/** Begins each report, as launchers and libraries write to the same output. */
export const MARK = '@ergodic ';

const SLOWEST_BEAT_SECONDS = 2;

/** How often each rank gives a sign of life, and after how long without one it is taken for lost. */
export function heartbeat() {
  const silenceSeconds = timeoutSeconds();
  return { silenceSeconds, beatSeconds: Math.min(SLOWEST_BEAT_SECONDS, silenceSeconds / 4) };
}

/** What the ranks on a node may use. */
export interface Placement {
  device: 'auto' | BackendName;
  /** By their indices. By default all. */
  gpus?: number[] | undefined;
  /** By default 1. */
  shareOfCores?: number | undefined;
}

/** What every rank needs before it can talk to another. */
export interface Seating {
  ranks: number;
  placement: Placement;
}

/** As a word of the command line, which no launcher's quoting can spoil. */
export function packSeating(seating: Seating): string {
  return Buffer.from(JSON.stringify(seating)).toString('base64url');
}

export function unpackSeating(word: string): Seating {
  return JSON.parse(Buffer.from(word, 'base64url').toString()) as Seating;
}

export interface Start {
  /** The path of the module whose default export, a `Leader`, the first rank runs. */
  leader: string;
  task: unknown;
}

export type RankOrder =
  ({ type: 'start' } & Start) | { type: 'stop'; reason: string } | { type: 'yield'; wanted: boolean };

export interface LeaderContext<News> {
  device: Device;
  signal: AbortSignal;
  shouldYield: () => boolean;
  /** For one job at most, which the other ranks follow. */
  runJob: typeof runJob;
  tell: (news: News) => void;
}

export type Leader<Task, Answer, News = never> = (
  task: Task,
  context: LeaderContext<News>,
) => Promise<Answer>;

export interface DeviceFault {
  message: string;
  isOutOfMemory: boolean;
}

export type RankReport =
  | { type: 'alive'; rank: number; host: string }
  | { type: 'news'; news: unknown }
  | { type: 'answer'; answer: unknown }
  /** The back end of this rank has thrown, which is no fault of the job. */
  | ({ type: 'fault' } & DeviceFault)
  /** The ranks cannot go on. There are `problems` where the input was bad. */
  | { type: 'failure'; message: string; problems?: readonly Problem[] | undefined };

/** From a rank's working thread to its main one. */
export type ThreadReport = RankReport | { type: 'joined'; rank: number } | { type: 'left' };
