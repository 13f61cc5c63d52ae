/** The ranks of one attempt, as the process that launches them sees them. None outlives it. */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { basename } from 'node:path';
import { createInterface } from 'node:readline';
import { InputError } from '../../src/io/input-error.js';
import { exactJson } from '../../src/io/json.js';
import { packagePath } from '../../src/platform/package-root.js';
import { ChildLost } from '../child.js';
import { oomKills } from '../host-memory.js';
import { LastWords } from './last-words.js';
import { type Launcher, launchOf } from './launcher.js';
import {
  type DeviceFault,
  heartbeat,
  MARK,
  type RankOrder,
  type RankReport,
  packSeating,
  type Seating,
  type Start,
} from './protocol.js';

/** For the ranks to leave MPI once the first has answered, and for the launcher to end them once it is told to. */
const LEAVING_MS = 5000;
/** A cold node may take this long to load Node and MPI, however short the limit on a rank's silence. */
const LEAST_START_SECONDS = 120;

export class Crew<Answer, News = never> {
  /** It settles once the launcher has exited: with the first rank's answer, its bad input, or a ChildLost. */
  readonly answer: Promise<Answer>;
  /** The first that a rank's back end has thrown. */
  fault: DeviceFault | undefined;
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly lastWords = new LastWords();
  /** By rank. They count looks and read no clock, so the time for which a job was suspended does not count. */
  private readonly silences: { seconds: number; host?: string }[];
  private outcome: { answer: Answer } | { error: Error } | undefined;
  private isStopping = false;

  constructor(
    launcher: Launcher,
    seating: Seating,
    start: Start,
    private readonly onNews: (news: News) => void = () => undefined,
  ) {
    const { beatSeconds, silenceSeconds } = heartbeat();
    const program = [
      process.execPath,
      packagePath('dist', 'runners', 'ranks', 'rank-main.js'),
      packSeating(seating),
    ];
    const { args, env } = launchOf(launcher, seating.ranks, program);
    // Out of the terminal's process group: at a Ctrl-C it would kill the ranks before they have checkpointed.
    this.process = spawn(launcher.path, args, { env, detached: true });
    this.process.stdin.on('error', () => undefined);
    for (const input of [this.process.stdout, this.process.stderr])
      createInterface({ input }).on('line', (line) => this.read(line));
    this.send({ type: 'start', ...start });

    this.silences = Array.from({ length: seating.ranks }, () => ({ seconds: 0 }));
    const watch = setInterval(() => this.look(beatSeconds, silenceSeconds), 1000 * beatSeconds);
    const kill = () => this.kill();
    process.on('exit', kill);
    this.answer = this.untilExit(basename(launcher.path)).finally(() => {
      clearInterval(watch);
      process.off('exit', kill);
    });
  }

  /** Tells the ranks to checkpoint and end, and kills them if they have not after `graceMs`. */
  stop(reason: string, graceMs?: number): void {
    if (this.isStopping) return;
    this.isStopping = true;
    // The launcher may still be waiting for its nodes, and there is nothing to checkpoint.
    if (!this.hasStarted) this.end(new ChildLost(reason, 'dismissed'));
    this.send({ type: 'stop', reason });
    if (graceMs !== undefined) setTimeout(() => this.kill(), graceMs).unref();
  }

  wantYield(wanted: boolean): void {
    this.send({ type: 'yield', wanted });
  }

  kill(): void {
    this.end(new ChildLost('the ranks were ended by their runner', 'dismissed'));
  }

  private get hasStarted(): boolean {
    return this.silences.some(({ host }) => host !== undefined);
  }

  private async untilExit(name: string): Promise<Answer> {
    const killsBefore = oomKills();
    const how = await new Promise<string>((resolve) => {
      this.process.on('error', (error) => resolve(`could not be started: ${error.message}`));
      this.process.on('exit', (code, signal) => {
        const ended = () => resolve(signal ? `was killed by ${signal}` : `exited with status ${code ?? 0}`);
        // Its last output may still be in the pipes, which a helper of its own may hold open.
        this.process.on('close', ended);
        setTimeout(ended, LEAVING_MS).unref();
      });
    });
    if (this.outcome && 'answer' in this.outcome) return this.outcome.answer;
    if (this.outcome) throw this.outcome.error;
    if (oomKills() > killsBefore)
      throw new ChildLost(
        'a rank was killed, because the host or the allocation ran out of memory',
        'memory',
      );
    const { gist } = this.lastWords;
    const loss = this.hasStarted ? 'a rank was lost' : 'the ranks did not start';
    throw new ChildLost(`${loss}: ${name} ${how}${gist && `, saying: ${gist}`}`, 'died');
  }

  private read(line: string): void {
    const report = reportIn(line);
    switch (report?.type) {
      case 'alive':
        this.silences[report.rank] = { seconds: 0, host: report.host };
        break;
      case 'news':
        this.onNews(report.news as News);
        break;
      case 'fault':
        this.fault ??= report;
        break;
      case 'answer':
        this.outcome ??= { answer: report.answer as Answer };
        setTimeout(() => this.kill(), LEAVING_MS).unref();
        break;
      case 'failure':
        this.end(report.problems ? new InputError(report.problems) : new ChildLost(report.message, 'died'));
        break;
      case undefined:
        this.lastWords.add(`${line}\n`);
    }
  }

  private look(sinceLast: number, limit: number): void {
    for (const [rank, silence] of this.silences.entries()) {
      silence.seconds += sinceLast;
      const { seconds, host } = silence;
      if (seconds <= (host ? limit : Math.max(limit, LEAST_START_SECONDS))) continue;
      const what = host ? `on ${host} gave no sign of life for` : 'did not start within';
      const remedy = 'ERGODIC_RANK_TIMEOUT sets this limit';
      this.end(new ChildLost(`rank ${rank} ${what} ${Math.floor(seconds)} s; ${remedy}`, 'died'));
      silence.seconds = -Infinity;
    }
  }

  /** Only the launcher can reach the ranks on other nodes. Should it not obey, they see that it has died. */
  private end(error: Error): void {
    this.outcome ??= { error };
    // To some launchers a second signal says to exit at once, and leave their ranks.
    if (this.process.killed) return;
    this.process.kill('SIGTERM');
    setTimeout(() => this.process.kill('SIGKILL'), LEAVING_MS).unref();
  }

  private send(order: RankOrder): void {
    this.process.stdin.write(`${exactJson(order)}\n`);
  }
}

/** A launcher may put the rank's number before each line. */
function reportIn(line: string): RankReport | undefined {
  const start = line.indexOf(MARK);
  try {
    return start < 0 ? undefined : (JSON.parse(line.slice(start + MARK.length)) as RankReport);
  } catch {
    return undefined;
  }
}
