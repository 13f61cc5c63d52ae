/**
 * What the platform itself costs: `node dist/bench/platform.js [--only PART] [--scale 0.1] [--queue postgres|redis]`.
 * Each part starts its own PostgreSQL, API and runner. `--scale` shrinks its data, or its time.
 * `drain` starts 32 runners, which take some 10 GB, so it runs only when it is named.
 */
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { drainFigures } from './platform/drain.js';
import type { Figure } from './platform/figures.js';
import { fileFigures } from './platform/files.js';
import { jobFigures } from './platform/jobs.js';
import { seedStore } from './platform/seed.js';
import { withService } from './platform/service.js';
import { storeFigures } from './platform/store.js';
import { submissionFigures } from './platform/submissions.js';
import { writeFigures } from './platform/writes.js';

const QUEUES = ['postgres', 'redis'] as const;

const { values } = parseArgs({
  options: { scale: { type: 'string', default: '1' }, only: { type: 'string' }, queue: { type: 'string' } },
});
const scale = Number(values.scale);
if (!(scale >= 0.01 && scale <= 10)) throw new Error('--scale must be a number from 0.01 to 10');
const queues = chosen('queue', QUEUES);

const PARTS = {
  jobs: () => withService(jobFigures),
  store: () =>
    withService(async function* (service) {
      yield* storeFigures(service, await seedStore(service, scale));
    }),
  files: () => fileFigures(2e9 * scale),
  drain: () => drainFigures(scale, queues),
  submissions: () => submissionFigures(scale, queues),
  writes: () => withService(writeFigures, {}, { withRunner: false }),
} satisfies Record<string, () => AsyncIterable<Figure>>;

/** All of them, unless the flag names one. */
function chosen<Name extends string>(flag: 'only' | 'queue', names: readonly Name[]): Name[] {
  const matches = names.filter((name) => name === (values[flag] ?? name));
  if (matches.length === 0) throw new Error(`--${flag} must be one of ${names.join(', ')}`);
  return matches;
}

function print(name: string, figure: string): void {
  process.stdout.write(`${name.padEnd(58)}${figure}\n`);
}

const names = Object.keys(PARTS) as (keyof typeof PARTS)[];
const parts = chosen('only', names).filter((part) => part !== 'drain' || values.only === part);
print('machine', `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'an unknown processor'}`);
for (const part of parts) for await (const [name, figure] of PARTS[part]()) print(name, figure);
