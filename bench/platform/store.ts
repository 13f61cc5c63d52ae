/** How the service answers once its store is full. */
import { formatBytes } from '../../src/compute/description.js';
import { reconcile } from '../../src/platform/reconciler.js';
import { connectedClasses } from '../../src/platform/runners.js';
import { every } from '../../src/platform/timing.js';
import { type Figure, median, milliseconds, timesOf } from './figures.js';
import type { Seeded } from './seed.js';
import type { Service } from './service.js';
import { residentBytes } from './usage.js';

const REPEATS = 11;
const MEMORY_SAMPLE_MS = 200;

function pathsOf({ campaignId, ensembleId }: Seeded): string[] {
  const filters = [
    ...['state=completed', 'state=failed', 'state=queued', 'kind=lattice.hmc', 'kind=cfd.flow'],
    ...['tag=common', 'tag=rare', 'tag=rare&state=completed', 'name=job+777', 'owner=ERGODIC_TOKEN'],
    ...[`campaign=${campaignId}`, `ensemble=${ensembleId}`],
  ];
  return [
    '/v1/jobs',
    ...filters.map((filter) => `/v1/jobs?${filter}`),
    '/v1/campaigns',
    '/v1/ensembles',
    '/v1/ensembles?beta=6..6.05',
    `/v1/ensembles/${ensembleId}`,
    '/metrics',
  ];
}

async function timed(name: string, work: () => Promise<unknown>): Promise<Figure> {
  const [first = NaN, ...later] = await timesOf(REPEATS, work);
  return [name, `${milliseconds(median(later))} (median; the first time ${milliseconds(first)})`];
}

/** Memory that is constant has the same peak in both halves of the export. */
async function* exportFigures(service: Service, format: string): AsyncGenerator<Figure> {
  const memory = [await residentBytes(service.apiPid)];
  const sample = async () => void memory.push(await residentBytes(service.apiPid));
  const sampler = every(MEMORY_SAMPLE_MS, sample, service.platform.trouble);
  const began = performance.now();
  let bytes = 0;
  try {
    const { body } = await service.request(`/v1/export?format=${format}`);
    for await (const chunk of body as AsyncIterable<Uint8Array>) bytes += chunk.length;
  } finally {
    await sampler.stop();
  }
  const seconds = (performance.now() - began) / 1000;
  yield [`GET /v1/export?format=${format}`, `${formatBytes(bytes)} in ${seconds.toFixed(1)} s`];
  const half = Math.floor(memory.length / 2);
  const peaks = [memory.slice(0, 1), memory.slice(0, half + 1), memory.slice(half)];
  const figure = peaks.map((part) => formatBytes(Math.max(...part))).join(', ');
  yield ["  the API's memory before, and its peak in each half", figure];
}

export async function* storeFigures(service: Service, seeded: Seeded): AsyncGenerator<Figure> {
  const { platform } = service;
  const [jobs, measurements] = [await platform.db.job.count(), await platform.db.measurement.count()];
  yield ['stored', `${jobs} jobs, ${measurements} measurements`];
  for (const path of pathsOf(seeded)) {
    const name = `GET ${path.replace(/[0-9a-f-]{36,}/, 'ID')}`;
    yield await timed(name, async () => (await service.request(path)).arrayBuffer());
  }
  yield await timed('a round of the reconciler', () => reconcile(platform, () => connectedClasses(platform)));
  for (const format of ['csv', 'parquet']) yield* exportFigures(service, format);
}
