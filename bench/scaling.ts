/**
 * Weak scaling over MPI: `node dist/bench/scaling.js [--device cpu] [--ranks 1,2,4,8] [--extents 8,16] [--particles N]`
 * sets measured times beside the model's. `--project` applies the model to a cluster of devices like this one.
 */
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { findLauncher, launchOf } from '../runners/ranks/launcher.js';
import { BACKEND_NAMES } from '../src/compute/description.js';
import { comparison } from './scaling/comparison.js';
import { projection } from './scaling/projection.js';
import type { Measured, Request } from './scaling/rank.js';

const RANK = fileURLToPath(new URL('scaling/rank.js', import.meta.url));

const { values } = parseArgs({
  options: {
    device: { type: 'string', default: 'cpu' },
    ranks: { type: 'string', default: '1,2,4,8' },
    extents: { type: 'string' },
    particles: { type: 'string' },
    project: { type: 'boolean' },
  },
});

function counts(flag: string, list: string): number[] {
  if (!/^\d+(,\d+)*$/.test(list)) throw new Error(`--${flag} must be whole numbers with commas between`);
  return list.split(',').map(Number).filter(Boolean);
}

const backend = BACKEND_NAMES.find((name) => name === values.device);
if (!backend) throw new Error('--device must be cpu or cuda');
const isCpu = backend === 'cpu';
const extents = counts('extents', values.extents ?? (isCpu ? '8,16' : '16,32'));
const [particles = 0] = counts('particles', values.particles ?? String(isCpu ? 2 ** 16 : 2 ** 22));
const rankCounts = [...new Set([1, ...counts('ranks', values.ranks)])].sort((a, b) => a - b);

function measureOnEach(request: Request): Map<number, Measured> {
  const launcher = findLauncher();
  const measure = (ranks: number) => {
    const { args, env } = launchOf(launcher, ranks, [process.execPath, RANK, JSON.stringify(request)]);
    const output = execFileSync(launcher.path, args, {
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    return JSON.parse(output.slice(output.indexOf('{'))) as Measured;
  };
  return new Map(rankCounts.map((ranks) => [ranks, measure(ranks)]));
}

process.env.ERGODIC_THREADS ??= '1';
const lines = values.project
  ? projection(backend, extents, measureOnEach({ backend, extents: [], particles, countsOnly: true }))
  : comparison(measureOnEach({ backend, extents, particles }));
for await (const line of lines) process.stdout.write(`${line}\n`);
