import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import supertest from 'supertest';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { buildApp } from '../../api/app.js';
import { DEFAULT_LIMITS, type Limits, limitsFromEnvironment } from '../../api/limits.js';
import { ErgodicClient } from '../../src/client/client.js';
import { createLog } from '../../src/platform/log.js';
import { openPlatform } from '../../src/platform/platform.js';
import { quenchedJob, until } from '../support/command.js';
import { relayTo } from '../support/relay.js';
import { TOKEN, useService } from '../support/service.js';

const service = useService();
const AUTHORIZATION = `Authorization: Bearer ${TOKEN}\r\n`;
/** So long that no test sees the end of it. */
const ONE_WINDOW = { windowSeconds: 1000 };

/** A second API on the same store. */
async function apiWith(limits: Partial<Limits>, platform = service.platform) {
  const app = await buildApp(platform, { ...DEFAULT_LIMITS, ...limits });
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => {
    app.server.closeAllConnections();
    return app.close();
  });

  /** Sends these bytes, and keeps the connection open. */
  function raw(text: string) {
    const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
    const heard = { text: '' };
    socket.on('data', (data) => (heard.text += data)).write(text);
    return { socket, heard, closed: new Promise((resolve) => socket.on('close', () => resolve(heard.text))) };
  }
  return {
    app,
    raw,
    client: (options = {}) => new ErgodicClient({ url, token: TOKEN, ...options }),
    get: (path: string, token = TOKEN) => supertest(url).get(path).auth(token, { type: 'bearer' }),
  };
}

function posting(path: string, bytes: number, start = '') {
  return `POST ${path} HTTP/1.1\r\nHost: x\r\n${AUTHORIZATION}Content-Length: ${bytes}\r\n\r\n${start}`;
}

describe('rates', () => {
  it("are each token's own, and spare the health check", async () => {
    const { token: other } = await service.person('other');
    const api = await apiWith({ ...ONE_WINDOW, requestsPerSecond: 0.002 });
    for (const path of ['/v1/kinds', '/openapi.yaml', '/v1/runners', '/']) await api.get(path).expect(200);
    for (const path of ['/v1/kinds', '/']) {
      const { headers } = await api
        .get(path)
        .expect(429)
        .expect('content-type', /problem\+json/);
      expect(Number(headers['retry-after'])).toBeGreaterThan(500);
    }
    await api.get('/v1/kinds', other).expect(200);
    await api.get('/health').expect(200);
    await expect(api.client().kinds()).rejects.toMatchObject({
      status: 429,
      retryAfterSeconds: expect.any(Number),
    });
  });

  it('make the client wait, and submit each job once', async () => {
    const api = await apiWith({ requestsPerSecond: 2, windowSeconds: 1 });
    const onWait = vi.fn();
    const client = api.client({ onWait });
    await Promise.all([1, 2, 3, 4].map((seed) => client.submit(quenchedJob({}, { seed, name: 'patient' }))));
    expect(onWait).toHaveBeenCalledWith(expect.objectContaining({ status: 429, retryAfterSeconds: 1 }));
    expect(await service.client.jobs({ name: 'patient' })).toHaveLength(4);
  });

  it('stop an address that guesses, but not a token in use there, and believe only a known proxy', async () => {
    const limits = { ...ONE_WINDOW, failuresPerSecond: 0.001 };
    for (const [proxies, statusElsewhere] of [
      ['', 429],
      ['127.0.0.1', 401],
    ] as const) {
      const api = await apiWith({ ...limits, proxies });
      const from = (address, token) => api.get('/v1/kinds', token).set('x-forwarded-for', address);
      await from('192.0.2.1', TOKEN).expect(200);
      await from('192.0.2.1', 'a-guess').expect(401);
      await from('192.0.2.1', 'another').expect(429);
      await from('192.0.2.1', TOKEN).expect(200);
      await from('192.0.2.2', 'another').expect(statusElsewhere);
    }
  });
});

describe('what a token has open', () => {
  it('is bounded, by kind, and is given back however a request ends', async () => {
    const api = await apiWith({ openStreams: 2, openBodyBytes: 1000 });
    const { id } = await service.client.submit(quenchedJob());
    const path = `/v1/jobs/${id}/events`;
    const following = `GET ${path} HTTP/1.1\r\nHost: x\r\n${AUTHORIZATION}\r\n`;
    const isRefused = async (text: string) => {
      const { heard, socket } = api.raw(text);
      await until(() => heard.text);
      socket.destroy();
      return /^HTTP\/1.1 429 [^]*retry-after: 1/.test(heard.text);
    };

    // The second is pipelined behind the first, so it never gets an answer.
    const streams = api.raw(following + following);
    await until(() => streams.heard.text);
    expect(await isRefused(following)).toBe(true);
    await api.get('/v1/kinds').expect(200);
    streams.socket.destroy();
    await until(async () => !(await isRefused(following)));
    const first = api.client().events(id);
    await first.next();
    await until(async () => !(await isRefused(following)));
    await first.return(undefined);

    const slow = api.raw(posting('/v1/jobs', 1000, '{'));
    await until(() => isRefused(posting('/v1/jobs', 2, '{}')));
    await api.client({ patienceSeconds: 0 }).upload(new Uint8Array(2000));
    slow.socket.destroy();
    await until(async () => !(await isRefused(posting('/v1/jobs', 2, '{}'))));
  });
});

describe('a client', () => {
  it('that is slow or too long with its headers or its JSON is told so, and dropped', async () => {
    const api = await apiWith({ arrivalSeconds: 0.3 });
    const refused = api.raw(posting('/v1/files', 1e9).replace(TOKEN, 'unknown'));
    const answers = await Promise.all([
      api.raw('GET /health HTTP/1.1\r\nHost').closed,
      api.raw(posting('/v1/jobs', 100, '{')).closed,
      api.raw(posting('/v1/jobs', 1e12)).closed,
      api.raw(`GET /${'x'.repeat(20_000)} HTTP/1.1\r\n\r\n`).closed,
      api.raw('not HTTP\r\n\r\n').closed,
      refused.closed,
    ]);
    const statuses = answers.map((text: string) => JSON.parse(text.split('\r\n\r\n')[1]).status);
    expect(statuses).toEqual([408, 408, 413, 431, 400, 401]);
  });

  it('that stops in an upload or a download is dropped, but not one that waits for an answer', async () => {
    const { id: file } = await service.client.upload(new Uint8Array(2 ** 24));
    const { id: job } = await service.client.submit(quenchedJob());
    const api = await apiWith({ stallSeconds: 0.3 });
    const accepted = once(api.app.server, 'connection');
    const download = api.raw(`GET /v1/files/${file} HTTP/1.1\r\nHost: x\r\n${AUTHORIZATION}\r\n`);
    download.socket.pause();
    const [socket] = await accepted;
    await Promise.all([until(() => socket.destroyed), api.raw(posting('/v1/files', 100, 'some')).closed]);
    download.socket.resume();
    expect(((await download.closed) as string).length).toBeLessThan(2 ** 24);

    let paused;
    await service.platform.db.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT FROM jobs WHERE id = ${job}::uuid FOR UPDATE`;
      paused = api.client().pause(job);
      await sleep(700);
    });
    expect((await paused).state).toBe('paused');
  });
});

describe('while the database is away', () => {
  it('the answer is 503 with Retry-After, whether it is down or silent, and then all goes on', async () => {
    const relay = await relayTo(service.connections.databaseUrl);
    const platform = await openPlatform({ databaseUrl: relay.url, log: createLog({ level: 'silent' }) });
    onTestFinished(() => platform.close());
    const api = await apiWith({ databaseSeconds: 0.5 }, platform);
    for (const outage of ['down', 'frozen'] as const) {
      relay.become(outage);
      const submission = api.client().submit(quenchedJob({}, { name: 'lost' }));
      await expect(submission).rejects.toMatchObject({ status: 503, retryAfterSeconds: 2 });
      if (outage === 'down') await api.get('/health').expect(503).expect('retry-after', '2');
      relay.become('up');
      await until(async () => (await api.get('/v1/jobs')).ok);
    }
    expect(await service.client.jobs({ name: 'lost' })).toEqual([]);
  });
});

it('a database that is only busy is waited for', async () => {
  const api = await apiWith({ databaseSeconds: 0.5 });
  const ahead = Array.from({ length: 200 }, () => service.platform.pool.query('SELECT pg_sleep(0.04)'));
  await api.get('/v1/kinds').expect(200);
  await Promise.all(ahead);
});

describe('the settings', () => {
  afterEach(() => void vi.unstubAllEnvs());

  it('change and lift limits', () => {
    vi.stubEnv('ERGODIC_RATE_LIMIT', '0').stubEnv('ERGODIC_STREAM_LIMIT', '5');
    vi.stubEnv('ERGODIC_PROXIES', '::1, 10.0.0.0/8');
    expect(limitsFromEnvironment()).toMatchObject({ requestsPerSecond: Infinity, openStreams: 5 });
  });

  it.each([
    ['ERGODIC_RATE_LIMIT', '-1'],
    ['ERGODIC_STREAM_LIMIT', 'many'],
    ['ERGODIC_PROXIES', 'true'],
    ['ERGODIC_PROXIES', '10.0.0.0/33'],
  ])('refuse %s=%s', (name, value) => {
    vi.stubEnv(name, value);
    expect(limitsFromEnvironment).toThrow(name);
  });
});
