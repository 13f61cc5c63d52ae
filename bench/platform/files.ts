/** How fast one large file goes up and comes down through the API, in each store, and what the API holds meanwhile. */
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { type IncomingMessage, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Figure } from './figures.js';
import { startS3 } from './s3-server.js';
import { type Service, startService } from './service.js';
import { parentOf, processorMs } from './usage.js';

const BLOCK_BYTES = 2 ** 20;
export const FILE_STORES = ['postgres', 'folder', 's3'] as const;

/** Random, so that nothing compresses, and with each block numbered, so that a mix-up changes the hash. */
function* noise(bytes: number): Generator<Buffer> {
  const random = randomBytes(BLOCK_BYTES);
  for (let offset = 0; offset < bytes; offset += BLOCK_BYTES) {
    const block = Buffer.from(random);
    block.writeDoubleLE(offset);
    yield block.subarray(0, bytes - offset);
  }
}

async function exchange(service: Service, path: string, body?: Iterable<Buffer>): Promise<IncomingMessage> {
  const headers = { authorization: `Bearer ${service.token}` };
  const sending = request(service.url + path, { method: body ? 'POST' : 'GET', headers });
  const [answered] = await Promise.all([once(sending, 'response'), pipeline(body ?? [], sending)]);
  const response = answered[0] as IncomingMessage;
  if ((response.statusCode ?? 0) < 300) return response;
  throw new Error(`${path} gave ${JSON.stringify(await json(response))}`);
}

async function peakMemory(pid: number): Promise<string> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  const kibibytes = /VmHWM:\s*(\d+)/.exec(status)?.[1];
  return kibibytes ? `${((Number(kibibytes) * 1024) / 1e6).toFixed(0)} MB` : 'not known on this system';
}

type Processes = Record<string, number>;

/** The speed of `work`, and what it costs each process, which a busy machine changes far less. */
async function timed(processes: Processes, bytes: number, work: () => Promise<void>): Promise<string> {
  const spent = () => Promise.all(Object.values(processes).map(processorMs));
  const before = await spent();
  const began = performance.now();
  await work();
  const speed = bytes / 1000 / (performance.now() - began);
  const after = await spent();
  const costs = Object.keys(processes).map((name, index) => {
    const ms = (after[index] ?? NaN) - (before[index] ?? NaN);
    return `${name} ${((1e6 * ms) / bytes).toFixed(1)}`;
  });
  return `${speed.toFixed(0)} MB/s; processor seconds a GB: ${costs.join(', ')}`;
}

async function transfer(
  settings: NodeJS.ProcessEnv,
  bytes: number,
  others: Processes = {},
): Promise<Figure[]> {
  const service = await startService(settings, { withRunner: false });
  let id = '';
  async function upload(): Promise<void> {
    ({ id } = (await json(await exchange(service, '/v1/files', noise(bytes)))) as { id: string });
  }
  async function download(): Promise<void> {
    const hash = createHash('sha256');
    for await (const piece of await exchange(service, `/v1/files/${id}`)) hash.update(piece as Buffer);
    if (hash.digest('hex') !== id) throw new Error('the file came back changed');
  }
  try {
    const { rows } = await service.platform.pool.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
    const processes = { API: service.apiPid, PostgreSQL: await parentOf(rows[0]?.pid ?? 0), ...others };
    const idle = await peakMemory(service.apiPid);
    return [
      ['up', await timed(processes, bytes, upload)],
      ['down', await timed(processes, bytes, download)],
      ["the API's peak memory", `${await peakMemory(service.apiPid)}, from ${idle} at its start`],
    ];
  } finally {
    await service.stop();
  }
}

async function transferWith(store: (typeof FILE_STORES)[number], bytes: number): Promise<Figure[]> {
  if (store === 'postgres') return transfer({ ERGODIC_FILES: store }, bytes);
  if (store === 'folder') {
    const folder = await mkdtemp(join(tmpdir(), 'ergodic-bench-'));
    return transfer({ ERGODIC_FILES: folder }, bytes).finally(() => rm(folder, { recursive: true }));
  }
  const s3 = await startS3();
  const settings = { ...s3.environment, ERGODIC_FILES: `s3://${s3.bucket}` };
  return transfer(settings, bytes, { SeaweedFS: s3.pid }).finally(() => s3.stop());
}

export async function* fileFigures(
  bytes = 2e9,
  stores: readonly (typeof FILE_STORES)[number][] = FILE_STORES,
): AsyncGenerator<Figure> {
  for (const store of stores) {
    for (const [name, figure] of await transferWith(store, bytes))
      yield [`${bytes / 1e9} GB in ${store}: ${name}`, figure];
  }
}
