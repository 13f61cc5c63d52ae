import { rmSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { ErgodicClient } from '../../src/client/client.js';
import { blobsIn } from '../platform/blobs/support.js';
import { quenchedJob, until, workspace } from '../support/command.js';

// Stopping a service and removing its database can take long on a busy machine.
vi.setConfig({ hookTimeout: 240_000 });

const TOKEN = 'a-token-for-the-round-trip';

test('a service that is backed up in the middle of a job, and restored elsewhere, ends it with the same bits', async () => {
  const { at, start, ergodic } = workspace();
  async function up(data: string, env = {}) {
    const service = start(['up', '--data', data, '--port', '0', '--device', 'cpu', '--slots', '1'], {
      ERGODIC_TOKEN: TOKEN,
      ...env,
    });
    const url = await service.reaches(() => /is up at (\S+)/.exec(service.output.stdout)?.[1]);
    return {
      client: new ErgodicClient({ url, token: TOKEN }),
      stop: () => (service.pressCtrlC(), service.ended),
    };
  }

  const original = await up('data', { ERGODIC_FILES: at('files') });
  const running = await original.client.submit(
    quenchedJob({ trajectories: 1e6, saveEvery: 500 }, { checkpointEvery: 20 }),
  );
  await until(async () => (await original.client.job(running.id)).progress.step > 60);
  const queued = await original.client.submit(quenchedJob({ saveEvery: 6 }, { priority: -1, seed: 8 }));
  expect(await ergodic(['backup', 'saved', '--data', 'data'])).toMatchObject({
    status: 0,
    stderr: expect.not.stringMatching(/warning|error/),
  });
  expect(blobsIn(at('files')).length).toBeGreaterThan(0);

  /** Lets the endless job get to a step, and then makes way for the other. */
  async function finish({ client }: typeof original, step: number) {
    await until(async () => (await client.job(running.id)).progress.step >= step);
    await client.pause(running.id);
    await client.wait(queued.id);
    const { values } = await client.observable(running.id, 'plaquette');
    return { values: values.slice(0, step), files: await client.files(queued.id) };
  }
  const step = (await original.client.job(running.id)).progress.step + 20;
  const expected = await finish(original, step);
  expect(expected.files).toHaveLength(1);
  await original.stop();
  rmSync(at('files'), { recursive: true });

  const [damage, restoration] = await Promise.all([
    ergodic(['verify', '--data', 'data']),
    ergodic(['restore', 'saved', '--data', 'new', '--json']),
  ]);
  expect(damage).toMatchObject({ status: 1, stdout: expect.stringContaining(`touches job ${running.id}`) });
  expect(restoration).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/warning|error/) });

  const restored = await up('new', { ERGODIC_FILES: at('new-files') });
  expect(await finish(restored, step)).toEqual(expected);
  expect((await restored.client.job(running.id)).resumedFromStep).toBeGreaterThanOrEqual(20);
  expect((await ergodic(['storage', 'move', '--data', 'new'])).status).toBe(0);
  const [stores, verdict] = await Promise.all([
    ergodic(['storage', '--data', 'new', '--json']),
    ergodic(['verify', '--data', 'new', '--json']),
  ]);
  expect(stores.json().items).toMatchObject([
    { location: at('new-files'), current: true },
    { files: 0, checkpoints: 0 },
  ]);
  expect(verdict.json()).toMatchObject({ sound: true, findings: [] });
  await restored.stop();
});
