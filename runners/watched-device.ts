/** A device that marks its calls on a pulse, and remembers its back end's errors, which are no fault of a job. */
import type { Command } from '../src/compute/backend.js';
import type { BackendName } from '../src/compute/description.js';
import { Device } from '../src/compute/device.js';
import { RankAlarm } from '../src/compute/ranks/transport.js';
import type { Pulse } from './pulse.js';

/** Flops plus bytes a second, far below what any device of the back end does, emulated ones too. */
const SLOWEST_RATE: Record<BackendName, number> = { cuda: 1e10, webgpu: 1e7, cpu: 1e7 };
/** Compilers are slow, but loading what they have built may wait for a hung kernel, so they are watched too. */
const COMPILE_SECONDS = 600;

class Watch {
  error: unknown;

  constructor(readonly pulse: Pulse) {}

  /** A call that gives a promise is a wait, at whose end the queue is empty. */
  call(work: () => unknown, extraSeconds = 0): unknown {
    const { pulse } = this;
    pulse.secondsOwed += extraSeconds;
    pulse.enter();
    try {
      const result = work();
      return result instanceof Promise ? this.wait(result) : result;
    } catch (error) {
      this.note(error);
      throw error;
    } finally {
      pulse.leave();
      pulse.secondsOwed -= extraSeconds;
    }
  }

  /** A command may wait for other ranks, and so learn that one has failed. */
  private note(error: unknown): void {
    if (!(error instanceof RankAlarm)) this.error ??= error;
  }

  private async wait(completion: Promise<unknown>): Promise<unknown> {
    const { pulse } = this;
    const owedBefore = pulse.secondsOwed;
    pulse.enter();
    try {
      return await completion;
    } catch (error) {
      this.note(error);
      throw error;
    } finally {
      pulse.leave();
      pulse.secondsOwed = Math.max(0, pulse.secondsOwed - owedBefore);
    }
  }
}

function watched<Part extends object>(part: Part, watch: Watch): Part {
  return new Proxy(part, {
    get(target, name) {
      const member: unknown = Reflect.get(target, name);
      if (name === 'clock' && member) return watched(member, watch);
      if (typeof member !== 'function') return member;
      const extraSeconds = name === 'compile' ? COMPILE_SECONDS : 0;
      return (...args: unknown[]) => watch.call(() => Reflect.apply(member, target, args), extraSeconds);
    },
  });
}

export class WatchedDevice extends Device {
  private readonly watch: Watch;
  private readonly slowestRate = SLOWEST_RATE[this.info.backend];

  constructor({ backend, handicap, world }: Device, pulse: Pulse) {
    const watch = new Watch(pulse);
    super(watched(backend, watch), handicap, world);
    this.watch = watch;
  }

  /** `cpu` runs a kernel as it is launched, and a GPU's driver blocks here once its queue is full. */
  override enqueue(command: Command, bytes = 0, flops = 0): void {
    this.watch.pulse.secondsOwed += (bytes + flops) / this.slowestRate;
    super.enqueue(() => void this.watch.call(command), bytes, flops);
  }

  /** The first that the back end has thrown since this was last asked. */
  takeError(): unknown {
    const { error } = this.watch;
    this.watch.error = undefined;
    return error;
  }
}
