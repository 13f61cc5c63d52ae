import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { blame } from '../../runners/blame.js';
import { hostMemoryLimit, oomKills } from '../../runners/host-memory.js';
import { Pulse, watchPulse } from '../../runners/pulse.js';
import { SlotHealth } from '../../runners/slot-health.js';
import { scratchFolder } from '../support/scratch.js';
import { SMALL_DEVICE } from '../support/service.js';

const CRASH = { ending: { outcome: 'crashed', cause: 'it broke' } } as const;
const claim = (jobId: string) => ({ jobId, job: { step: 0, memoryBytes: 2n ** 25n } });

it("blames the node for the host's memory, and the job for its own failure", () => {
  const failed = (message: string) => ({ outcome: 'failed', failure: { message, badInput: false } }) as const;
  let refusal;
  try {
    new ArrayBuffer(2 ** 52);
  } catch (error) {
    refusal = error.message;
  }
  expect(blame(failed(refusal), undefined, 'a GPU')).toMatchObject({
    ending: { outcome: 'crashed' },
    fault: 'memory',
  });
  expect(blame(failed('no convergence'), undefined, 'a GPU')).toEqual({ ending: failed('no convergence') });
  const stopped = { outcome: 'stopped' } as const;
  expect(blame(stopped, new Error('lost'), 'a GPU')).toEqual({ ending: stopped, fault: 'device' });
});

it('rests ever longer while one job after another crashes, but not for one job, or after progress', () => {
  const health = new SlotHealth(SMALL_DEVICE);
  const restsAfter = (jobs: string) =>
    [...jobs].map((job) => {
      health.noteEnding(claim(job), CRASH);
      return health.beginRest() / 1000;
    });
  expect(restsAfter('aaaaabcdefghi')).toEqual([0, 0, 0, 0, 0, 1, 3, 9, 27, 81, 243, 300, 300]);
  health.noteEnding(claim('j'), CRASH, 1);
  expect(restsAfter('ab')).toEqual([0, 1]);
});

it('counts the jobs that go down with one child as one failure', () => {
  const health = new SlotHealth(SMALL_DEVICE);
  for (const job of 'abcdefgh') health.noteEnding(claim(job), CRASH);
  expect(health.beginRest()).toBe(0);
  health.noteEnding(claim('b'), CRASH);
  expect(health.beginRest()).toBe(1000);
});

it('offers all its memory again once the job that lacked it would fit', () => {
  const health = new SlotHealth(SMALL_DEVICE);
  health.noteEnding(claim('a'), { ...CRASH, fault: 'memory' });
  health.resume(3e6);
  expect([health.offered.memoryBytes, health.isShortOfMemory]).toEqual([2 ** 21, true]);
  health.resume(2 ** 25);
  expect(health).toMatchObject({ offered: SMALL_DEVICE, isShortOfMemory: false, trouble: undefined });
});

it('takes neither work on the host, nor many calls, nor a long kernel for a hang', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [pulse, onHang] = [new Pulse(), vi.fn()];
  watchPulse(new Pulse(pulse.memory), 10, onHang);
  vi.advanceTimersByTime(100_000);
  for (let call = 0; call < 10; call++) {
    pulse.enter();
    vi.advanceTimersByTime(9000);
    pulse.leave();
  }
  pulse.secondsOwed = 50;
  pulse.enter();
  vi.advanceTimersByTime(59_000);
  expect(onHang).not.toHaveBeenCalled();
  vi.advanceTimersByTime(100_000);
  expect(onHang.mock.calls).toEqual([[60]]);
});

function machineWith(files: Record<string, string>): string {
  const root = scratchFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), `${text}\n`);
  }
  return root;
}

it("finds an allocation's memory limit above the task's own cgroup, and the kernel's kills", () => {
  const unified = machineWith({
    'proc/self/cgroup': '0::/job_7/step_0/task_0',
    'proc/vmstat': 'oom_kill 40',
    'sys/fs/cgroup/job_7/memory.max': '4294967296',
    'sys/fs/cgroup/job_7/step_0/task_0/memory.max': 'max',
    'sys/fs/cgroup/job_7/step_0/task_0/memory.events': 'oom 3\noom_kill 2\noom_group_kill 0',
  });
  expect([hostMemoryLimit(unified), oomKills(unified)]).toEqual([2 ** 32, 2]);
  const old = machineWith({
    'proc/self/cgroup': '4:memory:/job_7/task_0\n0::/',
    'sys/fs/cgroup/memory/job_7/memory.limit_in_bytes': '1073741824',
    'sys/fs/cgroup/memory/job_7/task_0/memory.oom_control': 'oom_kill_disable 0\nunder_oom 0\noom_kill 1',
  });
  expect([hostMemoryLimit(old), oomKills(old)]).toEqual([2 ** 30, 1]);
  expect([hostMemoryLimit(scratchFolder()), oomKills(scratchFolder())]).toEqual([Infinity, 0]);
});
