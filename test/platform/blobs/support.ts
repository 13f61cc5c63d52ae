import { createCipheriv, createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import pg from 'pg';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { chunksOf } from '../../../src/io/byte-source.js';
import { uploadBlob } from '../../../src/platform/blobs/blobs.js';
import { openFile, storeFile } from '../../../src/platform/blobs/files.js';
import { migrate } from '../../../src/platform/store/migrate.js';
import { openStore, type Store } from '../../../src/platform/store/store.js';
import { startPostgres, type TestService } from '../../support/services.js';

export const MIB = 2 ** 20;

export const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');

export function noise(length: number, seed = 0): Buffer {
  return createCipheriv('aes-128-ctr', Buffer.alloc(16, seed), Buffer.alloc(16)).update(Buffer.alloc(length));
}

/** In pieces of one buffer, which is overwritten as a device's would be. */
export async function* piecesOf(content: Buffer, size = 300_007): AsyncGenerator<Uint8Array> {
  const piece = Buffer.alloc(size);
  for (let offset = 0; offset < content.length; offset += size) {
    yield piece.subarray(0, content.copy(piece, 0, offset));
  }
}

export const put = async (store: Store, content: Buffer) => (await storeFile(store, piecesOf(content))).id;
export const hashOfFile = async (store: Store, id: string) =>
  sha256(await buffer(chunksOf(await openFile(store, id))));

/** The paths of the blobs under a folder that ERGODIC_FILES names. */
export function blobsIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true }) as string[];
  return paths.filter((path) => /^[^/]+\/..\/./.test(path)).map((path) => join(folder, path));
}

export async function pathOfFile({ db }: Store, folder: string, id: string): Promise<string> {
  const { blobId } = await db.file.findUniqueOrThrow({ where: { id } });
  return blobsIn(folder).find((path) => path.endsWith(blobId))!;
}

/** Reading it then fails while its store is there, as on a bad sector. */
export function makeUnreadable(path: string): void {
  rmSync(path);
  mkdirSync(path);
}

/** One server for a file's tests, with as many databases as they want. */
export function useDatabases() {
  let server: TestService;
  let migrated: Promise<string> | undefined;
  beforeAll(async () => void (server = await startPostgres()));
  afterAll(() => server.stop());

  async function create(clause: (name: string) => string[]): Promise<string> {
    const name = `test_${randomUUID().slice(0, 8)}`;
    const client = new pg.Client(server.url);
    await client.connect();
    for (const statement of clause(name)) await client.query(statement);
    await client.end();
    return server.url.replace('/ergodic?', `/${name}?`);
  }

  const copyOf = (url: string) =>
    create((name) => [`CREATE DATABASE ${name} TEMPLATE ${new URL(url).pathname.slice(1)}`]);

  /** Its owner is no superuser, as on a server that others run. */
  async function empty(): Promise<string> {
    const url = new URL(
      await create((name) => [
        `CREATE ROLE ${name} LOGIN PASSWORD 'test'`,
        `CREATE DATABASE ${name} OWNER ${name}`,
      ]),
    );
    return Object.assign(url, { username: url.pathname.slice(1), password: 'test' }).href;
  }

  async function template(): Promise<string> {
    const url = await create((name) => [`CREATE DATABASE ${name}`]);
    const store = openStore(url, { environment: {} });
    await migrate(store.pool).finally(() => store.close());
    return url;
  }

  return { empty, copyOf, migrated: async () => copyOf(await (migrated ??= template())) };
}

/** As a process with that environment would open it. */
export function opened(url: string, environment: NodeJS.ProcessEnv = {}): Store {
  const store = openStore(url, { environment });
  onTestFinished(() => (store.pool.ended ? undefined : store.close()));
  return store;
}

export async function openedAsApi(url: string, environment: NodeJS.ProcessEnv = {}): Promise<Store> {
  const store = opened(url, environment);
  await store.blobs.establish();
  return store;
}

/** The rows of a job that nothing will run, with a checkpoint at each of `steps`. */
export async function addJob(store: Store, fields: object, steps: number[] = []): Promise<string> {
  const token = await store.db.token.create({
    data: { name: randomUUID(), sha256: randomUUID(), role: 'read' },
  });
  const { id } = await store.db.job.create({
    data: {
      ...{
        kind: 'lattice.hmc',
        state: 'paused',
        seed: 1,
        priority: 0,
        spec: {},
        version: '0.1.0',
        tokenId: token.id,
      },
      ...{ totalSteps: 9, memoryBytes: 1, largestBufferBytes: 1, checkpointStep: steps.at(-1), ...fields },
    },
  });
  for (const step of steps) {
    const blob = await uploadBlob(store, piecesOf(Buffer.from(`${id} at ${step}`)));
    await store.db.checkpoint.create({ data: { jobId: id, step, ...blob } });
    await store.db.blob.update({ where: { id: blob.blobId }, data: { expiresAt: null } });
  }
  return id;
}
