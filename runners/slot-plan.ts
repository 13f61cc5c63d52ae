/** Deals a runner's slots out over the devices of the machine, and opens a child for each. */
import { availableParallelism } from 'node:os';
import type { DeviceInfo, DeviceLimits } from '../src/compute/description.js';
import { messageOf } from '../src/io/message-of.js';
import type { Sharing } from '../src/platform/queue/resource-class.js';
import { Child } from './child.js';
import { hostMemoryLimit } from './host-memory.js';
import type { Assignment } from './protocol.js';

/** On `cuda`. Small jobs leave a GPU idle between their waits, which others can fill. */
const MOST_JOBS_PER_GPU = 12;
/** On a node with many GPUs they are fewer, as each job needs connections to the database. */
const MOST_JOBS_PER_RUNNER = 32;
const LEAST_JOBS_PER_GPU = 4;
/** A job above this estimate keeps a GPU busy by itself. */
const SMALL_JOB_BYTES = 2 ** 30;

/** The driver's most. With its usual 8, the streams of more jobs would share queues, and wait for each other. */
const HARDWARE_QUEUES = 32;

type Warn = (message: string) => void;

export interface SlotWishes extends Omit<Assignment, 'index'> {
  /** By default, one for each device. */
  slots?: number | undefined;
  /** How many small jobs may share a slot. By default, several where a slot is a whole `cuda` GPU, and else one. */
  jobsPerSlot?: number | undefined;
}

export interface OpenChild {
  child: Child;
  device: DeviceInfo;
  assignment: Assignment;
}

export interface SlotPlan {
  /** The slot's device, with the slot's share of its memory. */
  share: DeviceInfo;
  /** Of the whole device, unless they could not be measured. */
  limits: DeviceLimits | undefined;
  sharing: Sharing & { jobsAtOnce: number };
  first: OpenChild;
  /** Opens another child on the same device. */
  replace: () => Promise<OpenChild>;
}

async function openChild(assignment: Assignment, slots = 1): Promise<OpenChild> {
  const threads = Math.max(1, Math.floor(availableParallelism() / slots));
  const child = new Child({
    ...(slots > 1 && !process.env.ERGODIC_THREADS && { ERGODIC_THREADS: String(threads) }),
    CUDA_DEVICE_MAX_CONNECTIONS: process.env.CUDA_DEVICE_MAX_CONNECTIONS ?? String(HARDWARE_QUEUES),
  });
  try {
    const device = await child.ask({ type: 'open', ...assignment });
    return { child, device, assignment: { ...assignment, device: device.backend } };
  } catch (error) {
    await child.kill();
    throw error;
  }
}

/** In a child, so that the runner loads no driver. The driver shows only the GPUs of CUDA_VISIBLE_DEVICES. */
async function countGpus(): Promise<number> {
  const child = new Child();
  try {
    return await child.ask({ type: 'count', backend: 'cuda' });
  } catch {
    // Opening the device says why, if `cuda` was asked for.
    return 0;
  } finally {
    await child.kill();
  }
}

/** A child on each GPU that works, or else on the one device that there is. */
async function openDevices({ databaseUrl, device, slots }: SlotWishes, warn: Warn): Promise<OpenChild[]> {
  const gpus = device === 'auto' || device === 'cuda' ? await countGpus() : 0;
  const opened: OpenChild[] = [];
  for (let index = 0; index < gpus && opened.length < (slots ?? gpus); index++) {
    try {
      opened.push(await openChild({ databaseUrl, device: 'cuda', index }));
    } catch (error) {
      warn(`GPU ${index} is left out, because it does not open: ${messageOf(error)}`);
    }
  }
  return opened.length > 0 ? opened : [await openChild({ databaseUrl, device, index: 0 }, slots)];
}

async function measure({ child, device }: OpenChild, warn: Warn): Promise<DeviceLimits | undefined> {
  try {
    return await child.ask({ type: 'measure' });
  } catch (error) {
    warn(`the limits of ${device.name} could not be measured: ${messageOf(error)}`);
    return undefined;
  }
}

function shareOf(device: DeviceInfo, sharers: number): DeviceInfo {
  const whole =
    device.backend === 'cpu' ? Math.min(device.memoryBytes, hostMemoryLimit()) : device.memoryBytes;
  return { ...device, memoryBytes: Math.floor(whole / sharers) };
}

/** `dealt` is how many of the wished slots fall to this one. */
function sharingOf(
  { backend }: DeviceInfo,
  wishes: SlotWishes,
  dealt: number,
  devices: number,
): SlotPlan['sharing'] {
  const { slots, jobsPerSlot } = wishes;
  if (backend !== 'cuda' || (slots ?? jobsPerSlot) !== undefined)
    return { jobsAtOnce: dealt * (jobsPerSlot ?? 1) };
  // Each job keeps a core busy while it waits for its GPU.
  const cores = Math.max(1, Math.floor(availableParallelism() / devices));
  const allowed = Math.max(LEAST_JOBS_PER_GPU, Math.floor(MOST_JOBS_PER_RUNNER / devices));
  return { jobsAtOnce: Math.min(MOST_JOBS_PER_GPU, allowed, cores), smallJobBytes: SMALL_JOB_BYTES };
}

export async function planSlots(wishes: SlotWishes, warn: Warn): Promise<SlotPlan[]> {
  const devices = await openDevices(wishes, warn);
  const { slots = devices.length } = wishes;
  const plans: SlotPlan[] = [];
  try {
    for (const [position, opened] of devices.entries()) {
      const dealt = Math.ceil((slots - position) / devices.length);
      // The driver gives processes turns on a GPU, at a loss, so there the slots are joined into one.
      const sharers = opened.device.backend === 'cuda' ? 1 : dealt;
      const common = {
        share: shareOf(opened.device, sharers),
        limits: await measure(opened, warn),
        sharing: sharingOf(opened.device, wishes, dealt / sharers, devices.length),
        replace: () => openChild(opened.assignment, slots),
      };
      plans.push({ ...common, first: opened });
      for (let more = 1; more < sharers; more++) plans.push({ ...common, first: await common.replace() });
    }
    return plans;
  } catch (error) {
    await Promise.all([...devices, ...plans.map(({ first }) => first)].map(({ child }) => child.kill()));
    throw error;
  }
}
