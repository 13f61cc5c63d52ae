/** What computes an attempt for a runner: a lane of a warm child, or ranks that are launched for it. */
import { OutOfMemoryError } from '../src/compute/backend.js';
import type { Attempt } from '../src/platform/jobs/attempts.js';
import type { Ending } from '../src/platform/jobs/endings.js';
import { packagePath } from '../src/platform/package-root.js';
import { blame } from './blame.js';
import type { Child } from './child.js';
import type { Performance } from './protocol.js';
import { Crew } from './ranks/crew.js';
import type { AttemptTask } from './ranks/first-rank.js';
import type { Launcher } from './ranks/launcher.js';
import type { Placement } from './ranks/protocol.js';

export interface Performer {
  /** Aborts once its attempt should make way for a fresh process. */
  spent?: AbortSignal;
  /** It may throw a ChildLost. */
  perform(attempt: Attempt): Promise<Performance>;
  /** Whether to checkpoint and end once the step is done. */
  wantYield(wanted: boolean): void;
  /** To checkpoint and end, or else be killed after `graceMs`. */
  stop(graceMs: number): void;
  /** The attempt has lost its job. */
  abandon(graceMs: number): void;
  /** Its process is to get no more work. */
  retire?(): void;
}

export function laneOf(child: Child, lane: number, sharers: number): Performer {
  return {
    spent: child.spent,
    perform: (attempt) => child.ask({ type: 'perform', attempt, sharers }, lane),
    wantYield: (wanted) => child.wantYield(lane, wanted),
    stop: (graceMs) => child.stop(lane, graceMs),
    // What a lost attempt writes is refused, so it is merely stopped where a kill would hit other jobs.
    abandon: (graceMs) => (child.isAlone(lane) ? void child.kill() : child.stop(lane, graceMs)),
    retire: () => child.retire(),
  };
}

export interface Launch {
  launcher: Launcher;
  ranks: number;
  placement: Placement;
  databaseUrl: string;
  deviceName: string;
}

export function ranksOf({ launcher, ranks, placement, databaseUrl, deviceName }: Launch): Performer {
  const leader = packagePath('dist', 'runners', 'ranks', 'first-rank.js');
  let crew: Crew<Ending> | undefined;
  return {
    async perform(attempt) {
      const task: AttemptTask = { databaseUrl, attempt };
      crew = new Crew(launcher, { ranks, placement }, { leader, task });
      const ending = await crew.answer;
      const { fault } = crew;
      const error = fault && new (fault.isOutOfMemory ? OutOfMemoryError : Error)(fault.message);
      return blame(ending, error, deviceName);
    },
    wantYield: (wanted) => crew?.wantYield(wanted),
    stop: (graceMs) => crew?.stop('stopped by its runner', graceMs),
    abandon: () => crew?.kill(),
  };
}
