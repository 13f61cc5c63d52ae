/** Starts the whole service on a scratch folder and a free port, submits one job to it, and prints the result. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { packagePath } from '../../src/platform/package-root.js';
import { say } from '../output/terminal.js';

const JOB = 'examples/two-flavours.json';
/** The demo must not touch a real service or store, nor catch the jobs that are meant for one. */
const SETTINGS_OF_A_REAL_SERVICE = [
  'DATABASE_URL',
  'REDIS_URL',
  'ERGODIC_URL',
  'ERGODIC_TOKEN',
  'ERGODIC_FILES',
];

function environmentFor(scratch: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !SETTINGS_OF_A_REAL_SERVICE.includes(name),
  );
  const quiet = { ERGODIC_LOG_LEVEL: 'warn', ERGODIC_LOG_FORMAT: 'text' };
  return { ...quiet, ...Object.fromEntries(inherited), XDG_STATE_HOME: scratch };
}

function startCommand(args: string[], env: NodeJS.ProcessEnv, signal: AbortSignal) {
  const main = packagePath('dist', 'cli', 'main.js');
  const child = spawn(process.execPath, [main, ...args], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const stop = () => child.kill('SIGTERM');
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  const status = once(child, 'close').then(([code]) => (code as number | null) ?? 1);
  return { output: child.stdout, status, stop };
}

/** The service writes to standard output once, when it is up. */
async function comesUp({ output, status }: ReturnType<typeof startCommand>): Promise<boolean> {
  const banner = await Promise.race([once(output, 'data'), status.then(() => undefined)]);
  if (banner) process.stderr.write(banner[0] as Buffer);
  return banner !== undefined;
}

/** Returns the exit status. */
export async function runDemo(signal: AbortSignal): Promise<number> {
  const scratch = await mkdtemp(join(tmpdir(), 'ergodic-demo-'));
  const env = environmentFor(scratch);
  say('$ ergodic up');
  const service = startCommand(['up', '--data', join(scratch, 'data'), '--port', '0'], env, signal);
  let report = '';
  try {
    if (!(await comesUp(service))) return 1;
    say(`\n$ ergodic submit ${JOB} --wait`);
    const submission = startCommand(['submit', packagePath(JOB), '--wait'], env, signal);
    report = await text(submission.output);
    return await submission.status;
  } finally {
    service.stop();
    await service.status;
    await rm(scratch, { recursive: true, force: true });
    process.stdout.write(`\n${report}`);
  }
}
