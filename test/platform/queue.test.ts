import { randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished } from 'vitest';
import { PRIORITY_LIMIT } from '../../src/kinds/job.js';
import { classOf } from '../../src/platform/queue/resource-class.js';
import { announceRunner, withdrawRunner } from '../../src/platform/runners.js';
import { quenchedJob, until } from '../support/command.js';
import { QUEUE_BACKENDS, SMALL_DEVICE, useService } from '../support/service.js';

it('puts nearly equal devices in one class, which promises no more than they have', () => {
  const withMemory = (memoryBytes: number) => classOf({ ...SMALL_DEVICE, memoryBytes });
  const { queue, device } = withMemory(85_017_493_504);
  expect(device.memoryBytes).toBe(78 * 2 ** 30);
  expect(withMemory(85_017_493_504 - 2 ** 20).queue).toBe(queue);
  expect(withMemory(40 * 2 ** 30).queue).not.toBe(queue);
});

describe.each(QUEUE_BACKENDS)('the queue on %s', (backend) => {
  const service = useService(backend);

  /** Announces a runner that takes nothing until `drain` is called. */
  async function idleRunner(memoryBytes: number) {
    const id = randomUUID();
    const device = { ...SMALL_DEVICE, memoryBytes, largestBufferBytes: memoryBytes };
    await announceRunner(service.platform, id, [device]);
    onTestFinished(() => withdrawRunner(service.platform, id));
    const { queue } = classOf(device);
    return {
      queue,
      holds: (count) => until(async () => (await service.platform.queues.size(queue)) === count),
    };
  }

  async function drain(queue: string, count: number): Promise<string[]> {
    const taken = new Set<string>();
    const consumer = service.platform.queues.consume(queue, async ({ id }) => {
      taken.add(id);
      await service.platform.db.job.updateMany({ where: { id }, data: { state: 'completed' } });
    });
    await until(() => taken.size >= count).finally(() => consumer.close());
    return [...taken];
  }

  async function submit(spec = {}, fields = {}): Promise<string> {
    return (await service.client.submit(quenchedJob(spec, fields))).id;
  }

  it('hands out by priority, then in order of arrival, whether or not the runner came first', async () => {
    const early = [await submit(), await submit({}, { priority: -PRIORITY_LIMIT })];
    const { queue, holds } = await idleRunner(2 ** 26);
    await holds(2);
    const late = [];
    for (const priority of [0, 5, PRIORITY_LIMIT, -1]) late.push(await submit({}, { priority }));
    await holds(6);
    expect(await drain(queue, 6)).toEqual([late[2], late[1], early[0], late[0], late[3], early[1]]);
  });

  it('holds a dispatch once, however often it is offered, but takes a fresh one of the same job', async () => {
    const { queues } = service.platform;
    const dispatch = { id: randomUUID(), dispatch: 1, priority: 0 };
    await queues.offer('repeats', [dispatch]);
    await queues.offer('repeats', [dispatch, { ...dispatch, dispatch: 2 }]);
    expect(await queues.size('repeats')).toBe(2);
    await queues.withdraw('repeats', dispatch);
    await queues.withdraw('repeats', dispatch);
    expect(await queues.size('repeats')).toBe(1);
  });

  it('tells a runner how many live ones of its release are older', async () => {
    const ids = [randomUUID(), randomUUID(), randomUUID()];
    const announce = async (id: string, reader: string) =>
      (await announceRunner(service.platform, id, [{ ...SMALL_DEVICE, reader }])).elders;
    for (const id of ids) onTestFinished(() => withdrawRunner(service.platform, id));
    expect([await announce(ids[0], 'a'), await announce(ids[1], 'b'), await announce(ids[2], 'a')]).toEqual([
      0, 0, 1,
    ]);
    await service.platform.db.runner.update({ where: { id: ids[0] }, data: { leaseExpiresAt: new Date(0) } });
    expect(await announce(ids[2], 'a')).toBe(0);
  });

  it('keeps a job from a device that is too small, says why, and blocks no other', async () => {
    const large = await submit({ lattice: [32, 32, 32, 32] }, { priority: 1 });
    expect((await service.client.job(large)).waiting).toBe('no runner is connected');
    const smallRunner = await idleRunner(2 ** 27);
    const small = await submit();
    expect((await service.client.job(small)).waiting).toBe('it is waiting for a free slot');
    expect((await service.client.job(large)).waiting).toMatch(
      /no runner's device fits it: it needs .* has 128 MiB/,
    );
    expect(await drain(smallRunner.queue, 1)).toEqual([small]);

    const largeRunner = await idleRunner(2 ** 36);
    expect(await drain(largeRunner.queue, 1)).toEqual([large]);
  });

  it('is filled again from the database after it has lost everything', async () => {
    const { queue, holds } = await idleRunner(2 ** 28);
    const ids = [];
    for (let count = 0; count < 25; count++) ids.push(await submit());
    await holds(ids.length);
    const { redisUrl } = service.connections;
    if (redisUrl) {
      const redis = new Redis(redisUrl);
      expect(await redis.dbsize()).toBeGreaterThanOrEqual(ids.length);
      await redis.flushall().finally(() => redis.disconnect());
    } else {
      const { rowCount } = await service.platform.pool.query('DELETE FROM bullmq.job WHERE queue = $1', [
        queue,
      ]);
      expect(rowCount).toBe(ids.length);
    }
    await holds(ids.length);
    expect(await drain(queue, ids.length)).toEqual(ids);
  });
});
