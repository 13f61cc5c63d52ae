import { createCipheriv, createHash } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { buffer, json } from 'node:stream/consumers';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { startApi } from '../../api/server.js';
import { ErgodicClient } from '../../src/client/client.js';
import { memorySource } from '../../src/io/byte-source.js';
import { until } from '../support/command.js';
import { TOKEN, useService } from '../support/service.js';

const service = useService();
const MIB = 2 ** 20;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const noise = (length) =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(length));
const authorization = `Bearer ${TOKEN}`;

describe('POST /v1/files', () => {
  it.each([
    'application/octet-stream',
    'application/json',
    'text/plain; charset=latin1',
    'application/x-www-form-urlencoded',
    'multipart/form-data',
    'nonsense',
    undefined,
  ])('takes the raw bytes under the content type %s', async (type) => {
    const body = Buffer.concat([Buffer.from(`{${type}`), noise(300)]);
    const headers = type ? { authorization, 'content-type': type } : { authorization };
    const response = await fetch(`${service.api.url}/v1/files`, { method: 'POST', headers, body });
    expect(response.status).toBe(201);
    expect(await response.json()).toEqual({ id: sha256(body), bytes: body.length, sha256: sha256(body) });
    expect(await buffer(service.client.download(sha256(body)))).toEqual(body);
  });

  it.each([0, MIB, 5 * MIB + 1])('gives back %i bytes as they came, and stores them once', async (size) => {
    const source = memorySource('noise', noise(size));
    const before = await service.platform.db.blobChunk.count();
    const [first, second] = await Promise.all([service.client.upload(source), service.client.upload(source)]);
    expect(second).toEqual(first);
    expect(await service.platform.db.blobChunk.count()).toBe(before + Math.ceil(size / MIB));
    expect(sha256(await buffer(service.client.download(first.id)))).toBe(sha256(noise(size)));
  });

  it('stores chunks as they arrive, and keeps nothing of an upload that is cut short', async () => {
    const { db } = service.platform;
    const counts = async () => [await db.file.count(), await db.blob.count(), await db.blobChunk.count()];
    const before = await counts();
    const headers = { authorization, 'content-length': 3 * MIB };
    const upload = request(`${service.api.url}/v1/files`, { method: 'POST', headers }).on('error', () => {});
    upload.write(noise(MIB + 10));
    await until(async () => (await db.blobChunk.count()) > before[2]);
    upload.destroy();
    await until(async () => (await db.blob.count()) === before[1]);
    expect(await counts()).toEqual(before);
  });
});

describe('an upload past the limit', () => {
  it('is refused at once by its stated length', async () => {
    const headers = { authorization, 'content-length': 2 ** 39 + 1 };
    const upload = request(`${service.api.url}/v1/files`, { method: 'POST', headers });
    upload.flushHeaders();
    const [response] = await once(upload, 'response');
    expect(response.statusCode).toBe(413);
    expect(await json(response)).toMatchObject({ detail: expect.stringContaining('exceeds 512 GiB') });
    upload.destroy();
  });

  it('is refused as it passes ERGODIC_UPLOAD_LIMIT, and leaves nothing', async () => {
    vi.stubEnv('ERGODIC_UPLOAD_LIMIT', '2MiB');
    const api = await startApi({ ...service.connections, port: 0 }).finally(vi.unstubAllEnvs);
    onTestFinished(api.close);
    const client = new ErgodicClient({ url: api.url, token: TOKEN });
    await client.upload(memorySource('noise', noise(2 * MIB)));
    const blobs = await service.platform.db.blob.count();
    for (const size of [2 * MIB + 1, 20 * MIB]) {
      await expect(client.upload(memorySource('noise', noise(size)))).rejects.toThrow('exceeds 2 MiB');
    }
    expect(await service.platform.db.blob.count()).toBe(blobs);
  });
});

describe('GET /v1/files/{id}', () => {
  const content = noise(2 * MIB + 100);
  const size = content.length;
  const download = (range: string) => service.get(`/v1/files/${sha256(content)}`).set('range', range);
  beforeAll(() => service.client.upload(memorySource('noise', content)).then(() => {}));

  it.each([
    ['0-0', 0, 1],
    [`${MIB - 3}-${2 * MIB + 3}`, MIB - 3, 2 * MIB + 4],
    [`${2 * MIB}-`, 2 * MIB, size],
    ['-7', size - 7, size],
    [`${size - 1}-${10 * size}`, size - 1, size],
  ])('sends the range %s', async (range, start, end) => {
    const { body, headers } = await download(`bytes=${range}`).expect(206);
    expect(headers['content-range']).toBe(`bytes ${start}-${end - 1}/${size}`);
    expect(body.equals(content.subarray(start, end))).toBe(true);
  });

  it('refuses a range past the end, and ignores one that is malformed or meant for another file', async () => {
    await download(`bytes=${size}-`).expect(416).expect('content-range', `bytes */${size}`);
    await download('bytes=9-3').expect(200).expect('content-length', `${size}`);
    await download('bytes=0-3').set('if-range', '"another"').expect(200);
  });

  it('says that a file is damaged, and mends it when it is uploaded again', async () => {
    const { db } = service.platform;
    const { id } = await service.client.upload(noise(77));
    await db.blobChunk.deleteMany({ where: { blob: { file: { id } } } });
    expect((await service.get(`/v1/files/${id}`).expect(500)).body.detail).toMatch(/is damaged: byte 0/);
    await service.client.upload(noise(77));
    expect(await buffer(service.client.download(id))).toEqual(noise(77));
  });

  it('gives the size alone to HEAD', async () => {
    const head = service.anonymous().head(`/v1/files/${sha256(content)}`);
    await head.set({ authorization }).expect(200).expect('content-length', `${size}`);
  });

  it.each(['0'.repeat(64), 'config.ildg'])('is 404 for %s', async (id) => {
    expect((await service.get(`/v1/files/${id}`).expect(404)).body.errors).toMatchObject([{ field: 'id' }]);
  });
});
