/**
 * What earlier releases stored must open, and their jobs must go on. Each archive here was made by write-fixture.js.
 * Stored values are compared exactly. Computed ones are compared to rounding, since the processor may be another.
 */
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { startApi } from '../../api/server.js';
import { startRunner } from '../../runners/runner.js';
import { ErgodicClient } from '../../src/client/client.js';
import { packagePath } from '../../src/platform/package-root.js';
import { sha256, useDatabases } from '../platform/blobs/support.js';
import { workspace } from '../support/command.js';

const HERE = packagePath('test', 'compatibility');
const RELEASES = readdirSync(HERE).filter((name) => name.endsWith('.tar.gz'));

/** Estimates are computed anew from the stored values, and a release may improve them. */
const COMPUTED = [
  'mean',
  'error',
  'tauInt',
  'tauIntError',
  'window',
  'warning',
  'effectiveSamples',
  'computedAt',
];

/** What to compare of each kind, and within what. Gravity is in single precision, and flow is solved to 1e-6 or so. */
const COMPARED = {
  'lattice.hmc': { pick: ({ series }) => series.plaquette, tolerance: 1e-10 },
  'cfd.flow': { pick: ({ result }) => result.probes[0].velocity, tolerance: 1e-5 },
  'nbody.evolve': { pick: ({ series }) => series.kineticEnergy, tolerance: 1e-5 },
};

const databases = useDatabases();

function unpacked(release: string) {
  const space = workspace();
  execFileSync('tar', ['-xzf', join(HERE, release), '-C', space.folder, '--no-same-owner']);
  const isComputed = (key: string, value: unknown) => COMPUTED.includes(key) && typeof value !== 'object';
  const text = readFileSync(space.at('expected.json'), 'utf8');
  return {
    ...space,
    expected: JSON.parse(text, (key, value) => (isComputed(key, value) ? undefined : value)),
  };
}

function expectClose(actual: number[], expected: number[], tolerance: number) {
  const scale = Math.max(...expected.map(Math.abs));
  expect(actual).toHaveLength(expected.length);
  expect(Math.max(...actual.map((value, index) => Math.abs(value - expected[index])))).toBeLessThan(
    tolerance * scale,
  );
}

it.each(RELEASES)(
  'restores the store of %s, answers as it did, and goes on with its jobs',
  async (release) => {
    const { ergodic, expected } = unpacked(release);
    const databaseUrl = await databases.empty();
    expect(await ergodic(['restore', 'backup'], { DATABASE_URL: databaseUrl })).toMatchObject({ status: 0 });
    const api = await startApi({ databaseUrl, port: 0 });
    onTestFinished(api.close);
    const client = new ErgodicClient({ url: api.url, token: expected.token });

    const headers = { authorization: `Bearer ${expected.token}` };
    for (const [path, answer] of Object.entries<object>(expected.answers)) {
      expect(await (await fetch(`${api.url}/v1${path}`, { headers })).json(), path).toMatchObject(answer);
    }
    for (const id of expected.files) expect(sha256(await buffer(client.download(id)))).toBe(id);

    const runner = await startRunner({ databaseUrl, device: 'cpu', slots: 1 });
    onTestFinished(() => runner.close());
    expect(Object.keys(expected.endings)).toHaveLength(Object.keys(COMPARED).length);
    for (const [id, ending] of Object.entries<{ series: object }>(expected.endings)) {
      await client.resume(id);
      const job = await client.wait(id);
      expect(job).toMatchObject({ state: 'completed', resumedFromStep: expected.pausedAt });
      const series = {};
      for (const name of Object.keys(ending.series))
        series[name] = (await client.observable(id, name)).values;
      const { pick, tolerance } = COMPARED[job.kind];
      expectClose(pick({ series, result: job.result }), pick(ending), tolerance);
    }

    const before = expected.answers[`/jobs/${expected.finished}`];
    await client.extend(before.id, 1);
    expect(await client.wait(before.id)).toMatchObject({
      state: 'completed',
      resumedFromStep: before.progress.total,
    });
    expect((await client.submit({ kind: before.kind, spec: before.spec })).ensembleId).toBe(
      before.ensembleId,
    );
  },
);

it.each(RELEASES)('resumes the unfinished `ergodic run` of %s', async (release) => {
  const { at, ergodic, expected } = unpacked(release);
  const resumed = await ergodic(['run', 'job.json', '--device', 'cpu', '--out', 'run', '--json']);
  expectClose(resumed.json().observables.plaquette.values, expected.run, COMPARED['lattice.hmc'].tolerance);
  const { attempts } = JSON.parse(readFileSync(at('run', 'provenance.json'), 'utf8'));
  expect(attempts.at(-1).resumedFromStep).toBe(expected.pausedAt);
});
