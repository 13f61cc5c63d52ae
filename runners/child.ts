/** A child process, as its parent sees it. Simulations run there, so that nothing can stall the heartbeats. */
import { type ChildProcess, fork } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { InputError } from '../src/io/input-error.js';
import { packagePath } from '../src/platform/package-root.js';
import { within } from '../src/platform/timing.js';
import { oomKills } from './host-memory.js';
import type { Answers, OnLane, Order, Question, Report } from './protocol.js';
import { hangSeconds } from './pulse.js';

/** A process that is stuck in a GPU's driver outlives SIGKILL, and must not hold up its runner. */
const DYING_MS = 5000;

/** The child will not answer. */
export class ChildLost extends Error {
  constructor(
    message: string,
    /** `dismissed` where the runner has killed it. */
    readonly reason: 'dismissed' | 'memory' | 'died',
  ) {
    super(message);
  }
}

interface Waiter {
  resolve: (report: Report) => void;
  reject: (error: Error) => void;
  stopDeadline?: NodeJS.Timeout;
}

export class Child {
  /** Aborts once the child has died or is retired. It then gets no more work. */
  readonly spent: AbortSignal;
  private readonly spending = new AbortController();
  private readonly process: ChildProcess;
  private readonly exited: Promise<void>;
  /** By lane. */
  private readonly waiters = new Map<number, Waiter>();
  private loss: ChildLost | undefined;

  constructor(environment: NodeJS.ProcessEnv = {}) {
    this.spent = this.spending.signal;
    setMaxListeners(0, this.spent);
    const killsBefore = oomKills();
    this.process = fork(packagePath('dist', 'runners', 'child-main.js'), [String(hangSeconds())], {
      execArgv: [],
      env: { ...process.env, ...environment },
      // What a driver prints must not get into the parent's standard output.
      stdio: ['ignore', 2, 2, 'ipc'],
    });
    this.process.on('message', (report: OnLane<Report>) => {
      this.waiters.get(report.lane)?.resolve(report);
      if ('breakdown' in report) this.retire();
    });
    this.exited = new Promise((resolve) => {
      const end = (how: string, reason: ChildLost['reason'] = 'died') => {
        this.lose(how, reason);
        resolve();
      };
      this.process.on('error', (error) => end(`could not be started: ${error.message}`));
      this.process.on('exit', (code, signal) => {
        if (signal === 'SIGKILL' && oomKills() > killsBefore)
          end('was killed by the system, because the host or the allocation ran out of memory', 'memory');
        else end(signal ? `was killed by ${signal}` : `exited with status ${code ?? 0}`);
      });
    });
  }

  /** One question to a lane at a time. Throws its failure, or a ChildLost. */
  async ask<Type extends keyof Answers>(
    question: Question & { type: Type },
    lane = 0,
  ): Promise<Answers[Type]> {
    if (this.loss) throw this.loss;
    const report = await new Promise<Report>((resolve, reject) => {
      this.waiters.set(lane, { resolve, reject });
      this.send(lane, question);
    }).finally(() => {
      clearTimeout(this.waiters.get(lane)?.stopDeadline);
      this.waiters.delete(lane);
    });
    if ('answer' in report) return report.answer as Answers[Type];
    if ('breakdown' in report) throw new ChildLost(report.breakdown, 'died');
    const { message, badInput } = report.failure;
    throw badInput ? new InputError(message) : new Error(message);
  }

  /** Tells the lane's attempt to checkpoint and end, and kills the child if it has not after `graceMs`. */
  stop(lane: number, graceMs: number): void {
    const waiter = this.waiters.get(lane);
    if (!waiter || waiter.stopDeadline) return;
    this.send(lane, { type: 'stop' });
    waiter.stopDeadline = setTimeout(() => void this.kill(), graceMs);
  }

  /** Tells the lane's attempt whether to checkpoint and end once its step is done. */
  wantYield(lane: number, wanted: boolean): void {
    if (this.waiters.has(lane)) this.send(lane, { type: 'yield', wanted });
  }

  /** Whether this lane is at work, and no other. */
  isAlone(lane: number): boolean {
    return this.waiters.size === 1 && this.waiters.has(lane);
  }

  /** Marks it for replacement. */
  retire(): void {
    this.spending.abort();
  }

  /** A child holds nothing that is not stored, and the system frees its device. */
  async kill(): Promise<void> {
    this.lose('was ended by its runner', 'dismissed');
    this.process.kill('SIGKILL');
    await within(DYING_MS, 'the child', this.exited).catch(() => undefined);
  }

  private lose(how: string, reason: ChildLost['reason']): void {
    this.loss ??= new ChildLost(`the simulation's process ${how}`, reason);
    for (const { reject } of this.waiters.values()) reject(this.loss);
    this.retire();
  }

  private send(lane: number, order: Order): void {
    // A message is lost only to a child that has died, which its exit reports.
    this.process.send({ ...order, lane }, () => undefined);
  }
}
