/** What only the `cpu` back end has: threads, a compiler to find, and with `cuda` the cache of compiled kernels. */
import { chmodSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { kernelCacheFolder, loadOrBuild } from '../../src/compute/kernel-cache.js';
import { openDevice, surveyBackends } from '../../src/compute/open.js';
import { moments } from './conformance/reductions.js';
import { seededUniforms } from './conformance/tabulate.js';

afterEach(() => vi.unstubAllEnvs());

it('sums to the same bits with any number of threads, and as JavaScript', async () => {
  const values = Array.from({ length: 100_003 }, seededUniforms(4));
  const sums = [];
  for (const [setting, value] of [
    ['ERGODIC_THREADS', '1'],
    ['ERGODIC_THREADS', '3'],
    ['ERGODIC_THREADS', '8'],
    ['CC', 'no-such-compiler'],
  ]) {
    vi.stubEnv(setting, value);
    const device = await openDevice('cpu');
    sums.push(
      await moments.total(device, values.length, { x: device.array('f64', values.length).write(values) }),
    );
    await device.close();
  }
  expect(sums.slice(1)).toEqual([sums[0], sums[0], sums[0]]);
});

it('falls back on JavaScript without a compiler, and says how to mend that', async () => {
  vi.stubEnv('CC', 'no-such-compiler');
  const cpu = (await surveyBackends()).find(({ backend }) => backend === 'cpu');
  expect(cpu.devices[0].compiler).toMatch(/^JavaScript/);
  expect(cpu.remedy).toMatch(/install gcc or clang/);
});

it('refuses a device that does not exist', async () => {
  await expect(openDevice('cpu', 1)).rejects.toThrow(/the cpu back end is not available: it has 1 device/);
});

describe('the kernel cache', () => {
  function freshCache() {
    const home = mkdtempSync(join(tmpdir(), 'ergodic-cache-'));
    onTestFinished(() => rmSync(home, { recursive: true }));
    vi.stubEnv('XDG_CACHE_HOME', home);
    const builds = [];
    const get = (...key: string[]) =>
      loadOrBuild({
        name: 'entry',
        key,
        build: (path) => writeFileSync(path, JSON.stringify(builds.push(key))),
        load: (path) => JSON.parse(readFileSync(path, 'utf8')),
      });
    return { folder: kernelCacheFolder(), get };
  }

  it('builds once for each key, in a private folder, and again where a file is damaged', () => {
    const { folder, get } = freshCache();
    expect([get('source', 'gcc'), get('source', 'clang'), get('source', 'gcc')]).toEqual([1, 2, 1]);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    for (const file of readdirSync(folder)) writeFileSync(join(folder, file), '');
    expect([get('source', 'gcc'), get('source', 'gcc')]).toEqual([3, 3]);
    expect(readdirSync(folder)).toHaveLength(2);
  });

  it('does not trust a folder that others can write', () => {
    const { folder, get } = freshCache();
    get('source');
    chmodSync(folder, 0o777);
    expect(get('source')).toBe(2);
    expect(kernelCacheFolder()).not.toBe(folder);
  });
});
