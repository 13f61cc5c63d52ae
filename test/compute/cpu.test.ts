/** What only the `cpu` back end has: threads, a compiler to find, and with `cuda` the cache of compiled kernels. */
import { chmodSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { loadOrBuild } from '../../src/compute/kernel-cache.js';
import { openDevice, surveyBackends } from '../../src/compute/open.js';
import { run } from '../support/jobs.js';
import { scratchFolder } from '../support/scratch.js';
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

  const spec = { lattice: [2, 2, 2, 2], gauge: { beta: 5 }, trajectories: 1 };
  const { sink } = await run(await openDevice('cpu'), { kind: 'lattice.hmc', spec });
  expect(sink.messages).toEqual([expect.stringMatching(/^warning: no working C compiler.*install gcc/)]);
});

it('refuses a device that does not exist', async () => {
  await expect(openDevice('cpu', 1)).rejects.toThrow(/the cpu back end is not available: it has 1 device/);
});

describe('the kernel cache', () => {
  function freshCache() {
    const home = scratchFolder();
    vi.stubEnv('XDG_CACHE_HOME', home);
    let builds = 0;
    const get = (key: string[], beforeBuilding = (path: string) => void path) =>
      loadOrBuild({
        name: 'entry',
        key,
        build(path) {
          beforeBuilding(path);
          writeFileSync(path, `build ${++builds}`);
        },
        load: (path) => readFileSync(path, 'utf8'),
      });
    return { folder: join(home, 'ergodic', 'kernels'), get };
  }

  it('builds once for each key, in a private folder, and again where a file was cut short', () => {
    const { folder, get } = freshCache();
    expect([get(['a', 'gcc']), get(['a', 'clang']), get(['a', 'gcc'])]).toEqual([
      'build 1',
      'build 2',
      'build 1',
    ]);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    for (const file of readdirSync(folder).filter((name) => !name.includes('.')))
      truncateSync(join(folder, file), 3);
    expect([get(['a', 'gcc']), get(['a', 'gcc'])]).toEqual(['build 3', 'build 3']);
    expect(readdirSync(folder)).toHaveLength(4);
  });

  it('does not trust a folder that others can write', () => {
    const { folder, get } = freshCache();
    get(['b']);
    chmodSync(folder, 0o777);
    expect(get(['b'])).toBe('build 2');
  });

  it('builds elsewhere when a build in the home folder fails, and throws when that fails too', () => {
    const { folder, get } = freshCache();
    const failUnder = (prefix: string) => (path: string) => {
      if (path.startsWith(prefix)) throw new Error('no space left');
    };
    expect(get(['c'], failUnder(folder))).toBe('build 1');
    expect(() => get(['d'], failUnder(''))).toThrow('no space left');
  });
});
