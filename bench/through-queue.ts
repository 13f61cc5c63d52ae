/**
 * The time of a job through the queue, with its checkpoints and files, beside that of `ergodic run`:
 * `node dist/bench/through-queue.js [--device cuda] [--length 1] [--trials 3] [--only TEXT]`.
 * The two take turns, and the median leaves out the trial that compiles.
 */
import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import type { PhaseTiming } from '../src/compute/description.js';
import { packagePath } from '../src/platform/package-root.js';
import { median } from './platform/figures.js';
import { type Service, startService } from './platform/service.js';

const { values } = parseArgs({
  options: {
    device: { type: 'string', default: 'cuda' },
    length: { type: 'string', default: '1' },
    trials: { type: 'string', default: '3' },
    only: { type: 'string', default: '' },
  },
});

/** It saves a configuration, with a checkpoint, about once a second on an H100. */
function chain(extent: number, saveEvery: number, physics: object) {
  const trajectories = Math.ceil(5 * saveEvery * Number(values.length));
  const lattice = [extent, extent, extent, extent];
  return {
    kind: 'lattice.hmc',
    spec: { lattice, ...physics, thermalization: 0, trajectories, saveEvery },
  };
}

const JOBS = {
  'quenched 8^4': chain(8, 300, { gauge: { beta: 6 }, integrator: { steps: 20 } }),
  'two flavours 16^4': chain(16, 6, {
    gauge: { beta: 5.6 },
    quarks: [{ flavours: 2, kappa: 0.15 }],
    start: 'hot',
    integrator: { steps: 20 },
  }),
};

/** `whole` is from the command, or the submission, to the end. `steps` leaves out starting and loading kernels. */
interface Seconds {
  whole: number;
  steps: number;
}

interface Trial {
  here: Seconds;
  queued: Seconds;
}

function secondsIn(timings: unknown, ...phases: string[]): number {
  const chosen = (timings as PhaseTiming[]).filter(({ phase }) => phases.includes(phase));
  return chosen.reduce((sum, { seconds }) => sum + seconds, 0);
}

async function runHere(job: object): Promise<Seconds> {
  const out = await mkdtemp(join(tmpdir(), 'ergodic-bench-'));
  const read = async (name: string) => JSON.parse(await readFile(join(out, name), 'utf8')) as unknown;
  try {
    await writeFile(join(out, 'job.json'), JSON.stringify(job));
    const args = ['run', join(out, 'job.json'), '--device', values.device, '--out', out];
    const began = Date.now();
    await promisify(execFile)(process.execPath, [packagePath('dist', 'cli', 'main.js'), ...args]);
    const { mtimeMs: ended } = await stat(join(out, 'result.json'));
    const { attempts } = (await read('provenance.json')) as { attempts: [{ startedAt: string }] };
    const { timings } = (await read('result.json')) as { timings: unknown };
    const steps = (ended - Date.parse(attempts[0].startedAt)) / 1000 - secondsIn(timings, 'compile');
    return { whole: (ended - began) / 1000, steps };
  } finally {
    await rm(out, { recursive: true });
  }
}

async function runInQueue(service: Service, job: object): Promise<Seconds> {
  const { id } = await service.json<{ id: string }>('/v1/jobs', job);
  await service.idle();
  const row = await service.platform.db.job.findUniqueOrThrow({ where: { id } });
  if (row.state !== 'completed') throw new Error(`the job is ${row.state}: ${JSON.stringify(row.error)}`);
  const since = (time: Date | null) => (Number(row.finishedAt) - Number(time)) / 1000;
  return {
    whole: since(row.createdAt),
    steps: since(row.startedAt) - secondsIn(row.timings, 'compile', 'set-up'),
  };
}

function compared(trials: readonly Trial[], part: keyof Seconds): string {
  const queued = median(trials.map((trial) => trial.queued[part]));
  const here = median(trials.map((trial) => trial.here[part]));
  return `${queued.toFixed(2)} s against ${here.toFixed(2)} s (${(queued / here).toFixed(3)})`;
}

const service = await startService(
  { ERGODIC_THREADS: process.env.ERGODIC_THREADS },
  { runnerFlags: ['--device', values.device] },
);
try {
  for (const [title, job] of Object.entries(JOBS).filter(([title]) => title.includes(values.only))) {
    const trials: Trial[] = [];
    for (let seed = 1; seed <= Number(values.trials); seed++) {
      const seeded = { ...job, seed };
      trials.push({ here: await runHere(seeded), queued: await runInQueue(service, seeded) });
    }
    const figures = `in all ${compared(trials, 'whole')}; its steps ${compared(trials, 'steps')}`;
    process.stdout.write(`${title.padEnd(20)}${figures}\n`);
  }
} finally {
  await service.stop();
}
