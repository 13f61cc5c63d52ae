/**
 * How soon `ergodic run` computes, once its kernels are in the cache: `node dist/bench/start-up.js [JOB…]`.
 * The time is from the command's start until its set-up is done and it takes its first step, on `cpu`.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { packagePath } from '../src/platform/package-root.js';
import { median, milliseconds } from './platform/figures.js';

const EXAMPLES = [
  'two-flavours.json',
  'quenched-pion.yaml',
  'cavity.yaml',
  'plummer.yaml',
  'convection-diffusion.yaml',
];
const TRIALS = 3;

async function msToFirstStep(job: string): Promise<number> {
  const out = await mkdtemp(join(tmpdir(), 'ergodic-bench-'));
  const began = performance.now();
  const args = [packagePath('dist', 'cli', 'main.js'), 'run', job, '--device', 'cpu', '--out', out];
  const command = spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(command, 'close');
  let said = '';
  try {
    for await (const text of command.stderr.setEncoding('utf8')) {
      said += text as string;
      if (/^step 0\//m.test(said)) return performance.now() - began;
    }
    throw new Error(`${job} did not start: ${said}`);
  } finally {
    command.kill('SIGKILL');
    await closed;
    await rm(out, { recursive: true });
  }
}

const given = process.argv.slice(2);
for (const job of given.length > 0 ? given : EXAMPLES.map((name) => packagePath('examples', name))) {
  await msToFirstStep(job);
  const times = [];
  while (times.length < TRIALS) times.push(await msToFirstStep(job));
  process.stdout.write(`${basename(job).padEnd(30)}${milliseconds(median(times))}\n`);
}
