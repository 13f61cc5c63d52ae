import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type Runner, startRunner } from '../../runners/runner.js';
import { isRunningHere } from '../../src/io/process-identity.js';
import { claimJob } from '../../src/platform/jobs/attempts.js';
import { endAttempt } from '../../src/platform/jobs/endings.js';
import { nextInTurn, slotsBeingLeft } from '../../src/platform/jobs/scheduling.js';
import { announceRunner, withdrawRunner } from '../../src/platform/runners.js';
import { READER } from '../../src/platform/jobs/readability.js';
import { quenchedJob, until } from '../support/command.js';
import { ranksOf } from '../support/processes.js';
import { LONG_LEASE_SECONDS, SMALL_DEVICE, useService } from '../support/service.js';
import { SLOW } from '../support/slow.js';

const service = useService();
const RUNNER_ID = '00000000-0000-4000-8000-000000000001';

const chain = (ranks: number, spec = {}, fields = {}) =>
  quenchedJob({ lattice: [4, 4, 4, 8], ...spec }, { ranks, checkpointEvery: 5, ...fields });
const endless = (ranks: number, fields = {}) => chain(ranks, { trajectories: 1_000_000 }, fields);
const attemptsOf = ({ provenance }) => provenance.attempts.map(({ ranks, outcome }) => `${ranks} ${outcome}`);

describe('with no runner at work', () => {
  it('keeps a chain and its ensemble whatever its ranks, which may change while it is paused', async () => {
    const { client } = service;
    const [one, two] = [await client.submit(chain(1)), await client.submit(chain(2))];
    expect(two).toMatchObject({ ranks: 2, chainId: one.chainId, ensembleId: one.ensembleId });
    await client.pause(two.id);
    await expect(client.resume(two.id, { ranks: 7 })).rejects.toThrow(/ranks/);
    expect(await client.resume(two.id, { ranks: 4 })).toMatchObject({ state: 'queued', ranks: 4 });
    expect(await client.extend(two.id, 3)).toMatchObject({ ranks: 4, chainId: one.chainId });
    const memoryOf = async (id) => (await service.platform.db.job.findUnique({ where: { id } }))!.memoryBytes;
    expect(await memoryOf(two.id)).toBeLessThan(await memoryOf(one.id));
    for (const { id } of [one, two]) await client.cancel(id);
  });

  it('gives a job only to a runner with the ranks and their memory, and says why it waits', async () => {
    const { client, platform } = service;
    const campaign = await client.campaigns.submit({ job: chain(4) });
    const [{ id, memoryBytes }] = await platform.db.job.findMany({ where: { campaignId: campaign.id } });
    async function verdict(ranks, timesItsNeed: number) {
      const share = {
        ...SMALL_DEVICE,
        memoryBytes: timesItsNeed * Number(memoryBytes),
        ranks,
        reader: READER,
      };
      await announceRunner(platform, RUNNER_ID, [share]);
      const next = await nextInTurn(platform, { runnerId: RUNNER_ID, device: SMALL_DEVICE, share });
      return `${next ? 'taken' : 'left'}: ${(await client.job(id)).waiting}`;
    }
    expect(await verdict(undefined, 5)).toMatch(/^left: no runner can start 4 ranks, and none offers/);
    expect(await verdict({ most: 2, slots: 2, nodes: 1 }, 5)).toMatch(/^left: .* the most on offer is 2/);
    expect(await verdict({ most: 4, slots: 1, nodes: 1 }, 3)).toMatch(/^left: .* 4 of its ranks would share/);
    expect(await verdict({ most: 4, slots: 1, nodes: 2 }, 3)).toBe('taken: it is waiting for a free slot');
    expect(await verdict({ most: 4, slots: 4, nodes: 1 }, 2)).toMatch(
      /^taken: .* 4 free slots on one runner/,
    );
    await withdrawRunner(platform, RUNNER_ID);
    await client.campaigns.cancel(campaign.id);
  });
});

it('fills no gap behind jobs that are ending or that filled one, so a job of ranks cannot starve', async () => {
  const { client, platform } = service;
  const other = (await service.person('other')).client;
  const earlier = await client.submit(endless(1));
  const ending = await client.submit(chain(1, { thermalization: 0, trajectories: 1 }));
  const wide = await client.submit(endless(4));
  const fillers = [await client.submit(endless(1)), await other.submit(endless(1))];
  const urgent = await other.submit(endless(1, { priority: 1 }));
  const running = [earlier, ending, ...fillers, urgent];
  const counts = [];
  for (const [slot, { id }] of running.entries()) {
    await claimJob(
      platform,
      { id, dispatch: 1, priority: 0 },
      { runnerId: RUNNER_ID, slot, device: SMALL_DEVICE },
    );
    counts.push(await slotsBeingLeft(platform, RUNNER_ID, wide));
  }
  expect(counts).toEqual([0, 1, 2, 3, 3]);
  for (const { id } of running) await endAttempt(platform, { jobId: id, number: 1 }, { outcome: 'stopped' });
  for (const { id } of [...running, wide]) await client.cancel(id);
});

describe('a runner with two slots', SLOW, () => {
  let runner: Runner;
  beforeAll(async () => {
    const settings = { device: 'cpu', slots: 2, leaseSeconds: LONG_LEASE_SECONDS } as const;
    runner = await startRunner({ ...service.connections, ...settings });
  });
  afterAll(() => runner.close());

  const pastStep = (id: string, step: number) => service.reaches(id, ({ progress }) => progress.step > step);
  const isRunning = ({ state }) => state === 'running';

  it('finishes a job bit for bit after kill -9 of one rank', async () => {
    const { client } = service;
    const job = chain(2, { trajectories: 80, saveEvery: 80 });
    const { id } = await client.submit(job);
    await pastStep(id, 12);
    const { ranks } = ranksOf(process.pid);
    process.kill(ranks[1].pid, 'SIGKILL');
    const finished = await service.completion(id);
    expect(attemptsOf(finished)).toEqual(['2 crashed', '2 completed']);
    expect(finished.resumedFromStep).toBeGreaterThanOrEqual(5);
    expect(ranks.some(isRunningHere)).toBe(false);

    const twin = await service.completion((await client.submit(job)).id);
    expect(attemptsOf(twin)).toEqual(['2 completed']);
    expect(await client.observable(id, 'deltaH')).toEqual(await client.observable(twin.id, 'deltaH'));
    expect(await client.files(id)).toEqual(await client.files(twin.id));
    const [fork] = await client.fork(id);
    expect(fork.ranks).toBe(2);
    await client.cancel(fork.id);
  });

  it('holds both slots for a job of ranks, which waits, yields, pauses and changes its ranks', async () => {
    const { client } = service;
    const narrow = await client.submit(endless(1));
    await service.reaches(narrow.id, isRunning);
    const wide = await client.submit(endless(4));
    const late = await client.submit(endless(1));
    expect((await client.job(wide.id)).waiting).toBe('it is waiting for 2 free slots on one runner');
    await pastStep(late.id, 1);
    await client.cancel(narrow.id);
    await pastStep(wide.id, 1);
    expect(attemptsOf(await client.job(late.id))).toEqual(['1 yielded']);
    await client.cancel(late.id);

    await service.completion((await client.submit(chain(1, {}, { priority: 1 }))).id);
    const back = await service.reaches(wide.id, ({ attempts }) => attempts === 2);
    await pastStep(wide.id, back.progress.step);
    await client.pause(wide.id);
    const paused = await service.reaches(wide.id, ({ state }) => state === 'paused');
    await client.resume(wide.id, { ranks: 2 });
    await pastStep(wide.id, paused.progress.step);

    await runner.close();
    const last = await client.job(wide.id);
    expect(attemptsOf(last)).toEqual(['4 yielded', '4 stopped', '2 stopped']);
    expect(last).toMatchObject({ state: 'queued', resumedFromStep: paused.progress.step });
    await until(() => ranksOf(process.pid).launcher === undefined);
  });
});
