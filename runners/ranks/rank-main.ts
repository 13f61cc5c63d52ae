/**
 * What a launcher starts for each rank. As in a runner's child, another thread computes. This one passes messages,
 * so neither a kernel nor a wait in MPI can keep it from giving signs of life, or from dying with its launcher.
 */
import { hostname } from 'node:os';
import { createInterface } from 'node:readline';
import { SHARE_ENV, Worker } from 'node:worker_threads';
import { messageOf } from '../../src/io/message-of.js';
import { volunteerForOomKiller } from '../host-memory.js';
import { die, leaveSignalsToParent } from '../subordinate.js';
import { hangSeconds, Pulse, watchPulse } from '../pulse.js';
import { heartbeat, MARK, type RankReport, type ThreadReport, unpackSeating } from './protocol.js';

const ORPHAN_LOOK_MS = 250;

const { beatSeconds, silenceSeconds } = heartbeat();
const launcherPid = process.ppid;
const pulse = new Pulse();
const thread = new Worker(new URL('rank-thread.js', import.meta.url), {
  workerData: { ...unpackSeating(process.argv[2] ?? ''), pulse: pulse.memory },
  env: SHARE_ENV,
});

/** A launcher may mix the ranks' output in mid-line, so what can be long has a stream that only the first rank uses. */
function report(message: RankReport): void {
  const stream = message.type === 'answer' || message.type === 'news' ? process.stdout : process.stderr;
  stream.write(`${MARK}${JSON.stringify(message)}\n`);
}

function fail(what: string): void {
  report({ type: 'failure', message: `a rank on ${hostname()} ${what}` });
}

function begin(rank: number): void {
  const beat = () => report({ type: 'alive', rank, host: hostname() });
  beat();
  setInterval(beat, 1000 * beatSeconds);
  if (rank > 0) return;
  createInterface({ input: process.stdin })
    .on('line', (line) => thread.postMessage(JSON.parse(line)))
    // The parent has died. The launcher ends the other ranks once it has lost this one.
    .on('close', die);
}

thread.on('error', (error) => fail(`died: ${messageOf(error)}`));
thread.on('message', (message: ThreadReport) => {
  if (message.type === 'joined') begin(message.rank);
  else if (message.type === 'left') process.stdout.write('', () => process.exit());
  else report(message);
});

// A call into the back end may wait for another rank, which has a time limit of its own.
watchPulse(pulse, hangSeconds() + silenceSeconds, (seconds) => {
  fail(`hung: its device did not answer for ${Math.ceil(seconds)} s`);
});
setInterval(() => process.ppid !== launcherPid && die(), ORPHAN_LOOK_MS);
for (const stream of [process.stdout, process.stderr]) stream.on('error', die);
leaveSignalsToParent();
volunteerForOomKiller();
