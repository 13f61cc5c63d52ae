import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { JavascriptBackend } from '../../src/compute/cpu/javascript-backend.js';
import { Device } from '../../src/compute/device.js';
import { kindNamed } from '../../src/kinds/registry.js';
import { uploadBlob } from '../../src/platform/blobs/blobs.js';
import { claimJob, renewLease, SupersededError } from '../../src/platform/jobs/attempts.js';
import { CRASH_LIMIT, endAttempt } from '../../src/platform/jobs/endings.js';
import { soundCheckpoint } from '../../src/platform/jobs/checkpoints.js';
import { perform } from '../../src/platform/jobs/perform.js';
import { findJob } from '../../src/platform/jobs/rows.js';
import { readSeries } from '../../src/platform/store/measurements.js';
import { beginAttempt, bytesOf } from '../support/attempts.js';
import { quenchedJob, until } from '../support/command.js';
import { SMALL_DEVICE, useService } from '../support/service.js';

const service = useService();
const CRASH = { outcome: 'crashed', cause: 'it blew up' } as const;

async function runningJob() {
  const { id } = await service.client.submit(quenchedJob());
  return { id, ...(await beginAttempt(service.platform, id)) };
}

describe('observables', () => {
  it('are stored and served exact to the bit', async () => {
    const awkward = [-0, 0, NaN, Infinity, -Infinity, Number.MIN_VALUE, Number.MAX_VALUE, 0.1 + 0.2];
    const values = [...awkward, ...fc.sample(fc.double(), { seed: 1, numRuns: 2500 })];
    const { id, sink } = await runningJob();
    for (const [index, value] of values.entries()) await sink.stepped(index + 1, { x: value });
    await sink.flush();

    const series = await service.platform.db.series.findFirstOrThrow({ where: { jobId: id } });
    expect((await readSeries(service.platform, series.id)).values).toEqual(values);
    const served = await service.client.observable(id, 'x');
    expect(served.values).toEqual(values.map((value) => (Number.isFinite(value) ? value : null)));
    expect(served.steps).toEqual(values.map((_, index) => index + 1));
  });

  it('bring the total with them, where the steps adapt', async () => {
    const { id, sink } = await runningJob();
    await sink.stepped(1, { x: 1 }, 7);
    await sink.flush();
    sink.log('info', 'a batch with no step');
    await sink.flush();
    expect((await service.client.job(id)).progress).toEqual({ step: 1, total: 7 });
  });

  it('become visible, with progress and log, while no checkpoint is written', async () => {
    const { id, sink } = await runningJob();
    await sink.stepped(1, { x: 0.5 });
    sink.log('warning', 'a NUL \0 and half a pair \ud800');
    await service.reaches(id, ({ progress }) => progress.step === 1);
    expect((await service.client.observable(id, 'x')).values).toEqual([0.5]);
    expect((await service.client.logs(id)).at(-1)?.message).toBe('a NUL \uFFFD and half a pair \uFFFD');
  });
});

describe('an attempt that has lost its lease', () => {
  it('can write nothing more, and what it wrote past its checkpoint is replaced', async () => {
    const { platform, client } = service;
    const { id, ...old } = await runningJob();
    await old.save(1, 'kept');
    await old.sink.stepped(1, { x: 1 });
    await old.checkpoint(1);
    await old.save(2, 'void');
    await old.sink.stepped(2, { x: -2 });
    await old.sink.stepped(3, { x: -3 });
    await old.sink.flush();
    expect(await platform.db.configuration.findMany({ where: { jobId: id } })).toMatchObject([{ step: 1 }]);

    await platform.db.attempt.updateMany({ where: { jobId: id }, data: { leaseExpiresAt: new Date(0) } });
    await service.reaches(id, ({ state }) => state === 'queued');
    const next = await beginAttempt(platform, id, 1);

    await expect(old.checkpoint(3)).rejects.toThrow(SupersededError);
    await expect(old.save(4, 'late')).rejects.toThrow(SupersededError);
    await old.sink.stepped(4, { x: -4 });
    await expect(old.sink.flush()).rejects.toThrow(SupersededError);
    expect(await renewLease(platform, old.attempt)).toBe('lost');
    expect(
      await endAttempt(platform, old.attempt, {
        outcome: 'completed',
        result: {},
        spareSteps: 0,
        timings: [],
      }),
    ).toBeUndefined();

    await next.save(2, 'replacement');
    await next.sink.stepped(2, { x: 2 });
    await next.checkpoint(2);
    expect(await client.job(id)).toMatchObject({
      state: 'running',
      progress: { step: 2 },
      resumedFromStep: 1,
    });
    expect(await client.observable(id, 'x')).toMatchObject({ steps: [1, 2], values: [1, 2] });
    const files = await client.files(id);
    expect(files.map(({ bytes }) => bytes)).toEqual(['kept'.length, 'replacement'.length]);
    const members = await platform.db.configuration.findMany({
      where: { jobId: id },
      orderBy: { step: 'asc' },
    });
    expect(members.map(({ fileId }) => fileId)).toEqual(files.map((file) => file.id));
  });
});

describe('checkpoints', () => {
  it('are kept two at a time, and the bytes of older ones are deleted', async () => {
    const { db } = service.platform;
    const { id, checkpoint } = await runningJob();
    const blobIds = [];
    for (const step of [1, 2, 3, 4, 5]) {
      await checkpoint(step);
      blobIds.push((await db.checkpoint.findFirstOrThrow({ where: { jobId: id, step } })).blobId);
    }
    const kept = await db.checkpoint.findMany({ where: { jobId: id }, orderBy: { step: 'asc' } });
    expect(kept.map(({ step }) => step)).toEqual([4, 5]);
    expect(await db.blobChunk.count({ where: { blobId: { in: blobIds } } })).toBe(2);
  });

  it('are passed over when a byte is wrong or missing', async () => {
    const { db } = service.platform;
    const { id, checkpoint } = await runningJob();
    await checkpoint(1);
    await checkpoint(2);
    const chunksOfStep = (step: number) => ({ blob: { checkpoint: { jobId: id, step } } });
    const warnings: string[] = [];
    const soundest = () => soundCheckpoint(service.platform, id, (_, message) => warnings.push(message));
    expect((await soundest())?.name).toBe('the checkpoint of step 2');

    await db.blobChunk.updateMany({ where: chunksOfStep(2), data: { data: Buffer.from('state X') } });
    expect((await soundest())?.name).toBe('the checkpoint of step 1');
    expect(warnings).toEqual(['the checkpoint of step 2 is damaged, and is passed over']);
    await db.blobChunk.deleteMany({ where: chunksOfStep(1) });
    expect(await soundest()).toBeUndefined();
  });

  it('show in resumedFromStep from the moment that the job is claimed again', async () => {
    const { platform, client } = service;
    const { id, attempt, checkpoint } = await runningJob();
    await checkpoint(3);
    const queued = await endAttempt(platform, attempt, CRASH);
    await claimJob(platform, queued!, { runnerId: randomUUID(), device: SMALL_DEVICE });
    expect(await client.job(id)).toMatchObject({ attempts: 2, resumedFromStep: 3 });
  });

  it('that a dead runner uploaded but never committed are swept away', async () => {
    const { db } = service.platform;
    const { blobId } = await uploadBlob(service.platform, bytesOf('orphan'));
    const expiring = { id: blobId, expiresAt: { not: null } };
    await db.blob.update({ where: expiring, data: { expiresAt: new Date(0) } });
    await until(async () => (await db.blob.count({ where: { id: blobId } })) === 0);
    expect(await db.blobChunk.count({ where: { blobId } })).toBe(0);
  });
});

describe('a simulation with a step 0 and a total of its own', () => {
  /** It stands in for the chain, whose first figure is 8 steps. `during` is told of each step as it is taken. */
  function simulate(steps: number, during = (step: number) => void step) {
    const taken: number[] = [];
    async function advance(step: number) {
      taken.push(step);
      during(step);
      const files = [{ name: `file-${step}`, role: 'output', content: bytesOf(`${step}`) }] as const;
      return { observables: { x: step }, files };
    }
    const save = () => ({ values: {}, bytes: [] });
    const simulation = { steps, begin: () => advance(0), advance, save, result: () => ({ steps }) };
    const start = vi.spyOn(kindNamed('lattice.hmc'), 'start').mockResolvedValue(simulation);
    onTestFinished(() => start.mockRestore());
    return taken;
  }

  async function attemptAt(id: string, signal = new AbortController().signal) {
    const { platform } = service;
    const runner = { runnerId: randomUUID(), device: SMALL_DEVICE };
    const attempt = (await claimJob(platform, await findJob(platform, id), runner))!;
    const ending = await perform(platform, new Device(new JavascriptBackend()), attempt, signal);
    return endAttempt(platform, attempt, ending);
  }

  async function expectEachStepOnce(id: string, total: number) {
    const { client } = service;
    const steps = Array.from({ length: total + 1 }, (_, step) => step);
    const progress = { step: total, total };
    expect(await client.job(id)).toMatchObject({ state: 'completed', progress, result: { steps: total } });
    expect(await client.observable(id, 'x')).toMatchObject({ steps, values: steps });
    expect((await client.files(id)).map(({ step }) => step)).toEqual(steps);
  }

  it.each([0, 2, 10])('replaces the step 0 of a crashed attempt, and ends at step %i', async (total) => {
    const { id, attempt, sink, save } = await runningJob();
    await save(0, 'void');
    await sink.stepped(0, { x: -1 });
    await sink.flush();
    await endAttempt(service.platform, attempt, CRASH);
    simulate(total);
    await attemptAt(id);
    await expectEachStepOnce(id, total);
  });

  it('keeps step 0 when it is stopped during step 1, and does not take it again', async () => {
    const { id } = await service.client.submit(quenchedJob());
    const stopping = new AbortController();
    const taken = simulate(2, (step) => {
      if (step !== 1 || stopping.signal.aborted) return;
      stopping.abort();
      stopping.signal.throwIfAborted();
    });
    expect(await attemptAt(id, stopping.signal)).toMatchObject({ state: 'queued', step: 0, totalSteps: 2 });
    await attemptAt(id);
    expect(taken).toEqual([0, 1, 1, 2]);
    await expectEachStepOnce(id, 2);
  });

  it('tells a listener of both before step 1 is over', async () => {
    const { id, sink } = await runningJob();
    const events = service.client.events(id);
    async function next(wanted: string) {
      for (;;) {
        const { event, data } = (await events.next()).value;
        if (event === wanted) return data;
      }
    }
    expect(await next('progress')).toEqual({ step: 0, total: 8 });
    await sink.started(undefined, 3);
    expect(await next('progress')).toEqual({ step: 0, total: 3 });
    await sink.stepped(0, { x: 5 });
    expect(await next('observables')).toEqual({ step: 0, values: { x: 5 } });
    await events.return(undefined);
  });
});

describe('the end of an attempt', () => {
  it('fails a job that keeps crashing, counting neither a hand-back nor crashes before a checkpoint', async () => {
    const { platform, client } = service;
    const { id } = await client.submit(quenchedJob());
    const end = async (ending) => endAttempt(platform, (await beginAttempt(platform, id)).attempt, ending);
    await end(CRASH);
    const progressing = await beginAttempt(platform, id);
    await progressing.checkpoint(1);
    await endAttempt(platform, progressing.attempt, { outcome: 'stopped' });

    for (let crashes = 1; crashes < CRASH_LIMIT; crashes++) expect((await end(CRASH))?.state).toBe('queued');
    await end(CRASH);
    const { state, error } = await client.job(id);
    expect(state).toBe('failed');
    expect(error?.message).toMatch(new RegExp(`crashed its runner ${CRASH_LIMIT} times.*it blew up`));

    expect(await client.retry(id)).toMatchObject({ state: 'queued', error: null, finishedAt: null });
    expect((await end(CRASH))?.state).toBe('queued');
  });

  it('keeps what a failed job had stored', async () => {
    const { id, attempt, sink, save, checkpoint } = await runningJob();
    await save(1, 'kept');
    await sink.stepped(1, { x: 1 });
    await checkpoint(1);
    const failure = { message: 'step 2: it went wrong', badInput: false };
    await endAttempt(service.platform, attempt, { outcome: 'failed', failure });
    expect(await service.client.job(id)).toMatchObject({
      state: 'failed',
      error: failure,
      progress: { step: 1 },
    });
    expect((await service.client.observable(id, 'x')).values).toEqual([1]);
    expect(await service.client.files(id)).toMatchObject([{ step: 1 }]);
  });

  it('queues a chain that was extended while it ran, and completes it at its new end', async () => {
    const { platform, client } = service;
    const completed = { outcome: 'completed', result: { done: true }, spareSteps: 0, timings: [] } as const;
    const { id, attempt, sink } = await runningJob();
    expect(await client.extend(id, 1)).toMatchObject({ state: 'running', progress: { total: 9 } });
    await sink.stepped(8, { x: 8 });
    await sink.flush();
    expect(await endAttempt(platform, attempt, completed)).toMatchObject({ state: 'queued', result: null });

    const next = await beginAttempt(platform, id, 8);
    await next.sink.stepped(9, { x: 9 });
    await next.sink.flush();
    expect(await endAttempt(platform, next.attempt, completed)).toMatchObject({ state: 'completed' });
  });

  it('honours a cancel that raced the completion', async () => {
    const { id, attempt } = await runningJob();
    const cancelling = service.client.cancel(id);
    await until(async () => (await renewLease(service.platform, attempt)) === 'stop');
    await service.post(`/v1/jobs/${id}/pause`).expect(409);
    await endAttempt(service.platform, attempt, {
      outcome: 'completed',
      result: {},
      spareSteps: 0,
      timings: [],
    });
    await cancelling;
    expect(await service.client.job(id)).toMatchObject({ state: 'cancelled', result: null });
  });
});
