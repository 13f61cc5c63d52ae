import fc from 'fast-check';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { createLog, type LogOptions, troubleLog } from '../../src/platform/log.js';
import { keepPasswordSecret, keepSecret } from '../../src/platform/secrets.js';

function recordedLog(options: LogOptions = {}) {
  const lines: string[] = [];
  const log = createLog({ level: 'info', format: 'json', ...options, output: (line) => lines.push(line) });
  return { log, lines, entries: () => lines.map((line) => JSON.parse(line)) };
}

afterEach(() => vi.unstubAllEnvs());

describe('the log', () => {
  it('writes a JSON object to a line, from its level up', () => {
    const { log, entries } = recordedLog();
    log.debug('unseen');
    log.child({ runner: 'r' }).info({ job: 'j', step: 3 }, 'job started');
    expect(entries()).toMatchObject([
      { level: 'info', msg: 'job started', runner: 'r', job: 'j', step: 3, pid: process.pid },
    ]);
    expect(Date.parse(entries()[0].time)).toBeGreaterThan(0);
  });

  it('writes text for people', () => {
    const { log, lines } = recordedLog({ format: 'text' });
    log.warn({ job: 'j', cause: 'no memory' }, 'job failed');
    expect(lines[0]).toMatch(/^\S+Z warn {2}job failed {2}job=j {2}cause="no memory"\n$/);
  });

  it.each(['json', 'text'] as const)('keeps any text on one line, as %s', (format) => {
    const text = fc.string({ unit: fc.constantFrom(...'a "\\\n\r\x1b\x9b\u2028\u202e') });
    const staysOnOneLine = fc.property(text, (name) => {
      const { log, lines } = recordedLog({ format });
      log.info({ name }, name);
      expect(lines).toEqual([expect.stringMatching(/^[ -~]*\n$/)]);
      if (format === 'json') expect(JSON.parse(lines[0]).name).toBe(name);
    });
    fc.assert(staysOnOneLine, { seed: 1 });
  });

  it('names a setting that it does not understand', () => {
    vi.stubEnv('ERGODIC_LOG_LEVEL', 'loud');
    expect(() => createLog()).toThrow('ERGODIC_LOG_LEVEL must be one of debug, info, warn, error, silent');
  });

  it('does not repeat the same trouble', () => {
    const { log, entries } = recordedLog();
    const trouble = troubleLog(log);
    for (const error of [new Error('no\ndatabase'), 'no database', 'no queue']) trouble(error);
    expect(entries().map(({ msg }) => msg)).toEqual(['no database', 'no queue']);
  });
});

describe('secrets', () => {
  it.each([
    ['postgresql://me:p/w@x@db:5432/e', 'postgresql://me:[hidden]@db:5432/e'],
    ['redis://:pw@cache', 'redis://:[hidden]@cache'],
    ['postgresql://db/e?password=pw&ssl=true', 'postgresql://db/e?password=[hidden]&ssl=true'],
    ['Authorization: Bearer 0123456789abcdef', 'Authorization: Bearer [hidden]'],
    ['/#token=abc', '/#token=[hidden]'],
    ['Credential=AKIA/s3, Signature=ff00', 'Credential=[hidden], Signature=[hidden]'],
    ['<AWSAccessKeyId>AKIA</AWSAccessKeyId>', '<AWSAccessKeyId>[hidden]</AWSAccessKeyId>'],
    ['/v1/jobs/erg_0123456789abcdef', '/v1/jobs/erg_[hidden]'],
    ['http://127.0.0.1:7420/v1/jobs', 'http://127.0.0.1:7420/v1/jobs'],
  ])('are known by their shape in %s', (text, shown) => {
    const { log, entries } = recordedLog();
    log.info({ deep: [{ text }] }, text);
    expect(entries()).toMatchObject([{ msg: shown, deep: [{ text: shown }] }]);
  });

  it('are known by the name of their field', () => {
    const { log, entries } = recordedLog();
    log.info({ token: 't', tokenId: 4, headers: { authorization: 'a' }, secretAccessKey: 'k' });
    const hidden = { token: '[hidden]', headers: { authorization: '[hidden]' }, secretAccessKey: '[hidden]' };
    expect(entries()).toMatchObject([{ ...hidden, tokenId: 4 }]);
  });

  it('are found anywhere once they are known, also in an error and its stack', () => {
    keepSecret('a "quoted" token');
    keepPasswordSecret('postgresql://me:long%23password@db/e');
    const { log, lines, entries } = recordedLog();
    const error = Object.assign(new Error('a "quoted" token, long#password'), { settings: 'unseen' });
    log.error({ err: error }, 'failed');
    expect(entries()[0].err.message).toBe('[hidden], [hidden]');
    expect(lines[0]).not.toMatch(/quoted|long#|unseen/);
  });

  it('are known from the environment', async () => {
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'the-key-of-a-bucket');
    vi.resetModules();
    const { withoutSecrets } = await import('../../src/platform/secrets.js');
    expect(withoutSecrets('refused the-key-of-a-bucket')).toBe('refused [hidden]');
  });
});
