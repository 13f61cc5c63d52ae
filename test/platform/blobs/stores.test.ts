import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { type S3Server, startS3 } from '../../../bench/platform/s3-server.js';
import { blobSource, DamagedBlobError, deleteBlob, uploadBlob } from '../../../src/platform/blobs/blobs.js';
import { openFile } from '../../../src/platform/blobs/files.js';
import { collect } from '../../../src/platform/blobs/housekeeping.js';
import { formatLocation, parseLocation, type S3Location } from '../../../src/platform/blobs/location.js';
import { MarkedStore } from '../../../src/platform/blobs/marked-store.js';
import { moveBlobs, usageOfStores } from '../../../src/platform/blobs/moving.js';
import { connectToS3 } from '../../../src/platform/blobs/s3/connection.js';
import { s3BlobStore } from '../../../src/platform/blobs/s3/s3-blob-store.js';
import { verifyStore } from '../../../src/platform/blobs/verify.js';
import type { Store } from '../../../src/platform/store/store.js';
import { until } from '../../support/command.js';
import { scratchFolder } from '../../support/scratch.js';
import { SLOW } from '../../support/slow.js';
import {
  blobsIn,
  hashOfFile,
  MIB,
  noise,
  opened,
  openedAsApi,
  pathOfFile,
  piecesOf,
  put,
  sha256,
  useDatabases,
} from './support.js';

const KINDS = ['postgres', 'folder', 's3'] as const;
/** Three parts in S3. */
const LARGE = noise(10 * MIB + 12_345);

let starting: Promise<S3Server>;
let s3: S3Server;
beforeAll(() => void (starting = startS3()));
const databases = useDatabases();
beforeAll(async () => void (s3 = await starting));
afterAll(() => s3?.stop());

function settingsFor(kind: (typeof KINDS)[number]): NodeJS.ProcessEnv {
  const places = {
    postgres: () => 'postgres',
    folder: scratchFolder,
    s3: () => `s3://${s3.bucket}/a/${randomUUID()}`,
  };
  return { ...s3.environment, ERGODIC_FILES: places[kind]() };
}

/** How many blobs, whole or not, the store that this process writes to has. */
async function entriesIn(store: Store): Promise<number> {
  const name = (await store.blobs.own())!;
  if (name === 'postgres') return (await store.db.blobChunk.groupBy({ by: 'blobId' })).length;
  let count = 0;
  for await (const entry of (await store.blobs.outside(name)).list()) count += Number(entry.id.length > 0);
  return count;
}

describe.each(KINDS)('the %s store', SLOW, (kind) => {
  let url: string;
  beforeAll(async () => void (url = await databases.migrated()));

  it('gives back any range of what it was given', async () => {
    const store = await openedAsApi(url, settingsFor(kind));
    for (const size of [0, 1, MIB, 5 * MIB, LARGE.length]) {
      const content = LARGE.subarray(0, size);
      const blob = await uploadBlob(store, piecesOf(content));
      expect(blob).toMatchObject({ bytes: BigInt(size), sha256: sha256(content) });
      const source = blobSource(store, 'noise', blob);
      expect(sha256(await source.read(0, size + 1))).toBe(blob.sha256);
      const nearBoundary = fc
        .tuple(fc.nat(size >> 20), fc.integer({ min: -2, max: 2 }))
        .map(([n, by]) => Math.max(0, n * MIB + by));
      const lengths = fc.oneof(fc.nat(4), fc.nat(2 * MIB));
      const isRight = async (offset: number, length: number) =>
        content.subarray(offset, offset + length).equals(await source.read(offset, length));
      await fc.assert(fc.asyncProperty(nearBoundary, lengths, isRight), { seed: 1, numRuns: 10 });
    }
  });

  it('gives each read its own aligned memory, and a short answer past the end', async () => {
    const store = await openedAsApi(url, settingsFor(kind));
    const { blobId } = await uploadBlob(store, piecesOf(noise(100)));
    const read = (offset: number, length: number) =>
      store.blobs
        .own()
        .then((name) => store.blobs.using(name!, (bytes) => bytes.read(blobId, offset, length)));
    const bytes = await read(3, 16);
    expect([bytes.constructor, bytes.byteOffset, bytes.buffer.byteLength]).toEqual([Uint8Array, 0, 16]);
    expect([(await read(90, 20)).length, (await read(100, 5)).length, (await read(MIB, 5)).length]).toEqual([
      10, 0, 0,
    ]);
  });

  it('removes a blob, twice if asked, and then calls it damaged', async () => {
    const store = await openedAsApi(url, settingsFor(kind));
    const blob = await uploadBlob(store, piecesOf(noise(10)));
    const name = (await store.blobs.own())!;
    for (const id of [blob.blobId, blob.blobId, randomUUID()])
      await store.blobs.using(name, (bytes) => bytes.remove(id));
    await expect(blobSource(store, 'it', blob).read(0, 10)).rejects.toThrow(DamagedBlobError);
  });

  it("keeps nothing of a write whose content fails, and passes on the content's own error", async () => {
    const store = await openedAsApi(url, settingsFor(kind));
    const before = await entriesIn(store);
    const failure = new Error('the device was lost');
    async function* failing() {
      yield LARGE.subarray(0, 6 * MIB);
      throw failure;
    }
    await expect(uploadBlob(store, failing())).rejects.toBe(failure);
    expect(await entriesIn(store)).toBe(before);
  });

  it('reads its first layout, as released', async () => {
    const [store, name, id] = [opened(url, settingsFor(kind)), randomUUID(), randomUUID()];
    const location = parseLocation(store.blobs.environment.ERGODIC_FILES!, s3.environment);
    const content = noise(MIB + 3);
    const files = {
      'store.json': Buffer.from('{"layout":1,"database":"1/1"}'),
      [kind === 's3' ? `blobs/${id}` : `${id.slice(0, 2)}/${id}`]: content,
    };
    await store.db.blob.create({ data: { id, store: kind === 'postgres' ? kind : name } });
    if (location.kind === 'postgres') {
      const chunks = [content.subarray(0, MIB), content.subarray(MIB)];
      await store.db.blobChunk.createMany({
        data: chunks.map((data, position) => ({ blobId: id, position, data })),
      });
    } else {
      await store.db.fileStore.create({ data: { name, location: formatLocation(location) } });
      for (const [path, body] of Object.entries(files)) {
        if (location.kind === 's3') {
          await connectToS3(
            location,
            s3.environment,
          )({ method: 'PUT', key: `${location.prefix}${name}/${path}`, body });
        } else {
          mkdirSync(join(location.path, name, path, '..'), { recursive: true });
          writeFileSync(join(location.path, name, path), body);
        }
      }
    }
    const source = blobSource(store, 'it', { blobId: id, bytes: BigInt(content.length) });
    expect(sha256(await source.read(0, content.length))).toBe(sha256(content));
  });

  it('spares a blob that has an owner', async () => {
    const store = await openedAsApi(url, settingsFor(kind));
    const id = await put(store, noise(50));
    await deleteBlob(store, (await store.db.file.findUniqueOrThrow({ where: { id } })).blobId);
    expect(await hashOfFile(store, id)).toBe(id);
  });
});

describe.each(['folder', 's3'] as const)('a shared %s', SLOW, (kind) => {
  it("loses one installation's orphans after the grace period, and nothing of the other's", async () => {
    const settings = settingsFor(kind);
    const [ours, theirs] = [
      await openedAsApi(await databases.migrated(), settings),
      await openedAsApi(await databases.migrated(), settings),
    ];
    const [id] = [await put(ours, noise(9)), await put(theirs, noise(9))];
    const outside = await ours.blobs.outside((await ours.blobs.own())!);
    await outside.write(randomUUID(), piecesOf(noise(5)));
    const killing = new AbortController();
    // A writer that stands still in the middle, as a killed one does.
    async function* stuck() {
      yield LARGE.subarray(0, 6 * MIB);
      await once(killing.signal, 'abort');
      throw new Error('killed');
    }
    const writing = outside.write(randomUUID(), stuck());
    onTestFinished(() => (killing.abort(), expect(writing).rejects.toThrow('killed')));
    await until(async () => (await entriesIn(ours)) === 3);

    // SeaweedFS does not say when a multipart upload began, and with no row it can come to nothing anyway.
    const early = (await collect(ours, { graceDays: 1 })).orphans;
    expect(early).toBe(kind === 's3' ? 1 : 0);
    expect(await collect(ours, { graceDays: 0 })).toMatchObject({ orphans: 2 - early, failures: [] });
    expect([await entriesIn(ours), await entriesIn(theirs)]).toEqual([1, 1]);
    expect([await hashOfFile(ours, id), await hashOfFile(theirs, id)]).toEqual([id, id]);
  });
});

describe('after a switch', SLOW, () => {
  it('every process reads every file, and files move in every direction under a reader', async () => {
    const url = await databases.migrated();
    const settings = KINDS.map(settingsFor);
    const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY } = s3.environment;
    const runner = opened(url, { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY });
    const ids = [];
    for (const [index, setting] of settings.entries()) {
      ids.push(
        await put(await openedAsApi(url, setting), noise(MIB + 1, index)),
        await put(runner, noise(7, index)),
      );
    }
    expect((await usageOfStores(runner)).map(({ files }) => files)).toEqual([2, 2, 2]);
    const reader = await openFile(runner, ids[0]);

    for (const index of [0, 1, 2, 0, 2, 1, 0]) {
      const api = await openedAsApi(url, settings[index]);
      expect(await moveBlobs(api, (await api.blobs.own())!)).toMatchObject({ failures: [] });
      expect((await usageOfStores(runner)).map(({ files }) => files)).toEqual([6, 0, 0]);
      expect(await entriesIn(api)).toBe(6);
      expect(sha256(await reader.read(0, 2 * MIB))).toBe(ids[0]);
    }
    for (const id of ids) expect(await hashOfFile(runner, id)).toBe(id);
    expect(blobsIn(settings[1].ERGODIC_FILES!)).toEqual([]);
  });

  it.each([
    ['changes a bit', (bytes: Buffer) => bytes.map((byte, index) => (index === 3 ? byte ^ 1 : byte))],
    ['loses the end', (bytes: Buffer) => bytes.subarray(0, -1)],
  ])('the original is kept if the new store %s', async (_, spoil) => {
    const url = await databases.migrated();
    const id = await put(await openedAsApi(url), noise(9));
    const folder = scratchFolder();
    const api = await openedAsApi(url, { ERGODIC_FILES: folder });
    const name = (await api.blobs.own())!;
    const { write } = MarkedStore.prototype;
    const faulty = vi
      .spyOn(MarkedStore.prototype, 'write')
      .mockImplementation(async function (blobId, content) {
        await write.call(this, blobId, piecesOf(Buffer.from(spoil(await buffer(content)))));
      });
    onTestFinished(() => faulty.mockRestore());
    await expect(moveBlobs(api, name)).rejects.toThrow(`other bytes than were written for file ${id}`);
    expect(await hashOfFile(api, id)).toBe(id);
    expect(blobsIn(folder)).toEqual([]);

    faulty.mockRestore();
    expect(await moveBlobs(api, name)).toEqual({ blobs: 1, bytes: 9, failures: [] });
  });

  it('a damaged file stays where it is, and is named', async () => {
    const url = await databases.migrated();
    const folder = scratchFolder();
    const before = await openedAsApi(url, { ERGODIC_FILES: folder });
    const [id] = [await put(before, noise(9)), await put(before, noise(8))];
    writeFileSync(await pathOfFile(before, folder, id), noise(9, 1));
    const api = await openedAsApi(url);
    expect(await moveBlobs(api, 'postgres')).toEqual({
      blobs: 1,
      bytes: 8,
      failures: [`file ${id} is damaged: its SHA-256 is wrong`],
    });
    await expect(api.blobs.forget(parseLocation(folder))).rejects.toThrow('is in use');

    await put(api, noise(9));
    expect((await verifyStore(api)).findings).toEqual([]);
    rmSync(folder, { recursive: true });
    await api.blobs.forget(parseLocation(folder));
    await openedAsApi(url, { ERGODIC_FILES: folder });
  });
});

it('PostgreSQL notices chunks that a crash has lost in the middle of a write', SLOW, async () => {
  const store = opened(await databases.migrated());
  async function* crashing() {
    yield LARGE.subarray(0, 2 * MIB);
    await until(async () => (await store.db.blobChunk.deleteMany()).count > 0);
  }
  await expect(uploadBlob(store, crashing())).rejects.toThrow('lost part of it');
});

describe('S3', SLOW, () => {
  let url: string;
  beforeAll(async () => void (url = await databases.migrated()));

  /** Passes requests on to the server, but spoils the first of each in one of three ways. */
  async function unreliableProxy(): Promise<{ endpoint: string; spoiled: string[] }> {
    const spoiled: string[] = [];
    const proxy = createServer((incoming, answer) => {
      const { method, url: path, headers } = incoming;
      const line = `${method} ${path} ${headers.range ?? ''}`;
      const isFirst = !spoiled.includes(line) && spoiled.push(line) > 0;
      const fault =
        isFirst && (method === 'POST' ? 'lost answer' : ['busy', 'cut short'][spoiled.length % 2]);
      if (fault === 'busy') {
        incoming.resume().on('end', () => answer.writeHead(503).end('<Error><Code>SlowDown</Code></Error>'));
        return;
      }
      const onward = request(s3.environment.AWS_ENDPOINT_URL + path, { method, headers }, (response) => {
        if (!fault) return void response.pipe(answer.writeHead(response.statusCode!, response.headers));
        response.resume().on('end', () => {
          if (fault === 'lost answer') answer.destroy();
          else answer.writeHead(206, { 'content-length': 2 }).write('x', () => answer.destroy());
        });
      });
      incoming.pipe(onward);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close().closeAllConnections());
    return { endpoint: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, spoiled };
  }

  it('gets through a server that is busy, cuts answers short and loses them', async () => {
    const { endpoint, spoiled } = await unreliableProxy();
    const store = await openedAsApi(url, { ...settingsFor('s3'), AWS_ENDPOINT_URL: endpoint });
    const id = await put(store, LARGE.subarray(0, 5 * MIB + 1));
    expect(await hashOfFile(store, id)).toBe(id);
    for (const step of [/^POST.*uploads/, /partNumber=2/, /^POST.*uploadId/, /bytes=4194304-/]) {
      expect(spoiled).toContainEqual(expect.stringMatching(step));
    }
  });

  it('lists objects and unfinished uploads over several pages', async () => {
    const connection = connectToS3(
      parseLocation(`s3://${s3.bucket}`, s3.environment) as S3Location,
      s3.environment,
    );
    const store = s3BlobStore(connection, 'paged/', 2);
    const ids = Array.from({ length: 10 }, () => randomUUID());
    for (const id of ids.slice(0, 5)) await store.write(id, piecesOf(noise(1)));
    for (const id of ids.slice(5))
      await connection({ method: 'POST', key: `paged/blobs/${id}`, query: { uploads: '' } });
    const listed = [];
    for await (const { id } of store.list()) listed.push(id);
    expect(listed.sort()).toEqual(ids.sort());
  });

  it('says what is wrong with the keys or the bucket, and never quotes the secret', async () => {
    const attempt = (changes: object) => openedAsApi(url, { ...settingsFor('s3'), ...changes });
    await expect(attempt({ AWS_SECRET_ACCESS_KEY: 'mistaken' })).rejects.toThrow(
      /^(?!.*mistaken).*SignatureDoesNotMatch/,
    );
    await expect(attempt({ AWS_ACCESS_KEY_ID: '' })).rejects.toThrow(
      'needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY',
    );
    await expect(attempt({ ERGODIC_FILES: 's3://no-such-bucket' })).rejects.toThrow('NoSuchBucket');
  });
});
