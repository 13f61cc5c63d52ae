import { buffer } from 'node:stream/consumers';
import Value from 'typebox/value';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type Runner, startRunner } from '../../runners/runner.js';
import { memorySource } from '../../src/io/byte-source.js';
import { isRunningHere } from '../../src/io/process-identity.js';
import { nextInTurn } from '../../src/platform/jobs/scheduling.js';
import * as resources from '../../src/platform/jobs/resources.js';
import { runnerSchema } from '../../src/platform/runner-resources.js';
import { VERSION } from '../../src/version.js';
import { damaged, measuring, quenchedJob, until, workspace } from '../support/command.js';
import { childOf } from '../support/processes.js';
import { LONG_LEASE_SECONDS, QUEUE_BACKENDS, useService } from '../support/service.js';
import { SLOW } from '../support/slow.js';
import { chainJob, expectReferenceChain, holdChainAt, referenceChain } from './reference-chain.js';

beforeAll(async () => void (await referenceChain()));

const endlessJob = () => quenchedJob({ trajectories: 1_000_000 });

describe.each(QUEUE_BACKENDS)('runners on the %s queue', (backend) => {
  const service = useService(backend);

  function runnerProcess(leaseSeconds: number, ...flags: string[]) {
    const { databaseUrl: DATABASE_URL, redisUrl: REDIS_URL } = service.connections;
    const environment = { DATABASE_URL, REDIS_URL, ERGODIC_LEASE_SECONDS: `${leaseSeconds}` };
    return workspace().start(['runner', '--device', 'cpu', ...flags], environment);
  }

  it('finishes a job from its checkpoint, bit for bit, after kill -9 of its runner', async () => {
    const { client } = service;
    const release = await holdChainAt(service.connections.databaseUrl, 35);
    const { id } = await client.submit(chainJob());
    const { child } = runnerProcess(2);
    // Fourteen steps and a configuration are then stored past the checkpoint, and must not be doubled.
    await service.reaches(id, ({ progress }) => progress.step === 34);
    const orphan = childOf(child.pid!);
    process.kill(child.pid!, 'SIGKILL');
    const successor = startRunner({
      ...service.connections,
      device: 'cpu',
      leaseSeconds: LONG_LEASE_SECONDS,
    });
    onTestFinished(async () => (await successor).close());
    await until(() => !isRunningHere(orphan));
    await release();

    const { resumedFromStep, provenance } = await service.completion(id);
    expect(resumedFromStep).toBe(20);
    expect(provenance.attempts.slice(-2).map(({ outcome }) => outcome)).toEqual(['crashed', 'completed']);
    await expectReferenceChain(client, id);
    expect(await service.platform.db.configuration.count({ where: { jobId: id } })).toBe(5);
  });

  describe('one runner', () => {
    let runner: Runner;
    beforeAll(async () => {
      runner = await startRunner({ ...service.connections, device: 'cpu', leaseSeconds: LONG_LEASE_SECONDS });
    });
    afterAll(() => runner.close());

    it('extends a chain into the one that a longer job gives, past a damaged checkpoint', SLOW, async () => {
      const { client, platform } = service;
      const { id } = await client.submit(chainJob(22));
      await service.completion(id);
      const latest = { blob: { checkpoint: { jobId: id, step: 27 } } };
      const { blobId, data } = await platform.db.blobChunk.findFirstOrThrow({ where: latest });
      await platform.db.blobChunk.updateMany({
        where: { blobId },
        data: { data: damaged(Buffer.from(data)) },
      });

      const extended = await client.extend(id, 10);
      expect(extended).toMatchObject({ spec: { trajectories: 32 }, progress: { total: 37 } });
      expect((await service.completion(id)).resumedFromStep).toBe(20);
      expect(await client.logs(id)).toContainEqual(
        expect.objectContaining({ message: expect.stringMatching(/27 is damaged/) }),
      );

      await client.extend(id, 23);
      expect((await service.completion(id)).resumedFromStep).toBe(37);
      await expectReferenceChain(client, id);
    });

    it('pauses, resumes and cancels a running job, and replaces a child that is killed', SLOW, async () => {
      const { client } = service;
      const { id } = await client.submit(endlessJob());
      await service.reaches(id, ({ progress }) => progress.step > 0);
      expect((await client.runners()).flatMap(({ jobs }) => jobs)).toEqual([id]);
      await client.pause(id);
      const { progress: paused } = await service.reaches(id, ({ state }) => state === 'paused');

      await client.resume(id);
      const resumed = await service.reaches(id, ({ progress }) => progress.step > paused.step);
      expect(resumed.resumedFromStep).toBe(paused.step);

      process.kill(childOf(process.pid).pid, 'SIGKILL');
      await service.reaches(id, (job) => job.attempts === 3 && job.resumedFromStep > 0);
      await client.cancel(id);
      const { progress, provenance } = await service.reaches(id, ({ state }) => state === 'cancelled');
      expect(provenance.attempts.map(({ outcome }) => outcome)).toEqual(['stopped', 'crashed', 'stopped']);
      const { steps } = await client.observable(id, 'plaquette');
      expect(steps).toEqual(Array.from({ length: progress.step }, (_, index) => index + 1));
    });

    it('leaves a job that it cannot read to a newer runner, and the job says so', SLOW, async () => {
      const { client, platform } = service;
      const blocker = await client.submit(endlessJob());
      await service.reaches(blocker.id, ({ state }) => state === 'running');
      const { id, spec } = await client.submit(quenchedJob());
      await platform.db.job.update({ where: { id }, data: { spec: { ...spec, novelty: 1 } } });
      await client.cancel(blocker.id);

      // It is first in line, so a runner that kept claiming it would never come to this one.
      await service.completion((await client.submit(quenchedJob())).id);
      const waiting = expect.stringMatching(/waits for a newer runner.*cannot read it.*novelty/);
      expect(await client.job(id)).toMatchObject({ state: 'queued', attempts: 1, error: null, waiting });
      const [device] = runner.devices;
      const newer = { runnerId: '', device, share: { ...device, reader: 'newer' } };
      expect(await nextInTurn(platform, newer)).toMatchObject({ id, crashes: 0 });
      await client.cancel(id);
    });

    it('fails a solve that does not converge, with the step and residual, and goes on', SLOW, async () => {
      const { client } = service;
      const quarks = [{ action: 'wilson', flavours: 2, kappa: 0.12 }];
      const failing = await client.submit(quenchedJob({ quarks, solver: { maxIterations: 2 } }));
      const next = await client.submit(quenchedJob());
      const { error } = await service.reaches(failing.id, ({ state }) => state === 'failed');
      expect(error).toEqual({ badInput: false, message: expect.stringMatching(/^step 1: .*residual.*\d/) });
      expect(await client.observables(failing.id)).toEqual([]);
      expect((await service.completion(next.id)).attempts).toBe(1);
    });

    it('measures a configuration that a chain saved, and records where each result came from', async () => {
      const { client } = service;
      const chain = await client.submit(quenchedJob({ saveEvery: 6 }));
      await service.completion(chain.id);
      const [saved] = await client.files(chain.id);
      const { body: bytes } = await service.get(`/v1/jobs/${chain.id}/files/${saved.name}`).expect(200);
      expect(bytes).toEqual(await buffer(client.download(saved.id)));

      const job = await service.completion((await client.submit(measuring(saved.id))).id);
      const plaquette = await client.observable(chain.id, 'plaquette');
      expect(job.result.plaquette).toBeCloseTo(plaquette.values.at(-1)!, 12);
      expect(plaquette.mean).toBeCloseTo(plaquette.values.slice(2).reduce((sum, x) => sum + x) / 6, 14);
      expect(job.ensembleId).toBeUndefined();
      expect(job.provenance).toMatchObject({
        inputs: [{ field: 'spec.configuration', sha256: saved.sha256 }],
        attempts: [{ device: runner.devices[0], version: VERSION }],
      });
      await service.post(`/v1/jobs/${job.id}/extend`).send({ trajectories: 1 }).expect(409);
      await service.get(`/v1/jobs/${chain.id}/observables/plaq`).expect(404, /it has plaquette/);

      const corrupt = await client.upload(memorySource('corrupt', damaged(bytes)));
      const refused = await client.submit(measuring(corrupt.id));
      const { error } = await service.reaches(refused.id, ({ state }) => state === 'failed');
      expect(error).toEqual({ badInput: true, message: expect.stringMatching(/checksum/) });

      const answers = [
        [resources.jobResourceSchema, job],
        [resources.seriesSchema, plaquette],
        [resources.outputSchema, saved],
        [resources.observableSchema, (await client.observables(chain.id))[0]],
        [resources.timingSchema, (await client.timings(chain.id))[0]],
        [resources.logSchema, (await client.logs(chain.id))[0]],
        [runnerSchema, (await client.runners())[0]],
      ] as const;
      for (const [schema, answer] of answers) expect(Value.Errors(schema, answer)).toEqual([]);
    });
  });

  it('runs a job in each slot, and on SIGTERM checkpoints them and hands them back', SLOW, async () => {
    const { client, platform } = service;
    const { child, ended } = runnerProcess(LONG_LEASE_SECONDS, '--slots', '2');
    const ids = [(await client.submit(endlessJob())).id, (await client.submit(endlessJob())).id];
    const started = ids.map((id) => service.reaches(id, ({ progress }) => progress.step > 0));
    const [{ device }] = await Promise.all(started);
    const [runner] = await client.runners();
    expect(runner.jobs.toSorted()).toEqual(ids.toSorted());
    const half = { memoryBytes: Math.floor(device.memoryBytes / 2) };
    expect(runner.devices).toMatchObject([half, half]);

    // To the whole group, as a batch system sends it.
    process.kill(-child.pid!, 'SIGTERM');
    expect((await ended).status).toBe(0);
    expect(await client.runners()).toEqual([]);
    for (const jobId of ids) {
      const { state, progress, provenance } = await client.job(jobId);
      expect([state, provenance.attempts]).toMatchObject(['queued', [{ outcome: 'stopped' }]]);
      expect(await platform.db.checkpoint.count({ where: { jobId, step: progress.step } })).toBe(1);
    }
  });
});
