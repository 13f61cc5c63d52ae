/** A thread of a runner's child. It keeps the device open, and performs one attempt after another on it. */
import { freemem } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { OutOfMemoryError } from '../src/compute/backend.js';
import { measureLimits } from '../src/compute/limits.js';
import { openDevice } from '../src/compute/open.js';
import { messageOf } from '../src/io/message-of.js';
import type { Ending } from '../src/platform/jobs/endings.js';
import { perform } from '../src/platform/jobs/perform.js';
import { openStore, type Store } from '../src/platform/store/store.js';
import {
  type Answers,
  type Assignment,
  type Order,
  type Performance,
  type Question,
  reportOf,
} from './protocol.js';
import { Pulse } from './pulse.js';
import { WatchedDevice } from './watched-device.js';

/** One for batches of observables, and one for a file or a checkpoint. */
const CONNECTIONS = 2;
/** V8's words where the host has no memory for an array. */
const HOST_ALLOCATION_FAILURE = /Array buffer allocation failed|Failed to allocate memory/;

const pulse = new Pulse(workerData as SharedArrayBuffer);
let opened: { store: Store; device: WatchedDevice } | undefined;
let stopping = new AbortController();
let yieldWanted = false;

/** A lost GPU may still open, so it has to take and give back a number. */
async function openSoundDevice({ device: choice, index }: Assignment): Promise<WatchedDevice> {
  const device = new WatchedDevice(await openDevice(choice, index), pulse);
  await device.scope(async () => {
    const array = device.array('u32', 1);
    array.write(Uint32Array.of(1));
    const [back] = await array.read();
    if (back !== 1) throw new Error(`${device.info.name} does not give back what was written to it`);
  });
  return device;
}

/** A job that failed by the fault of its node has crashed instead, and so is tried again. */
function judge(ending: Ending, device: WatchedDevice): Performance {
  const error = device.takeError();
  const message = ending.outcome === 'failed' ? ending.failure.message : '';
  if (HOST_ALLOCATION_FAILURE.test(message)) {
    return {
      ending: { outcome: 'crashed', cause: `the host had no memory for it: ${message}` },
      fault: 'memory',
    };
  }
  if (error === undefined) return { ending };
  const fault = error instanceof OutOfMemoryError ? 'memory' : 'device';
  if (ending.outcome !== 'failed') return { ending, fault };
  const { name } = device.info;
  const cause =
    fault === 'memory'
      ? `${name} had too little memory free, perhaps because another program holds some: ${messageOf(error)}`
      : `the device ${name} failed: ${message}`;
  return { ending: { outcome: 'crashed', cause }, fault };
}

async function answer(question: Exclude<Question, { type: 'count' }>): Promise<Answers[keyof Answers]> {
  if (question.type === 'open') {
    const store = openStore(question.databaseUrl, { connections: CONNECTIONS });
    opened = { store, device: await openSoundDevice(question) };
    // The first query loads Prisma's compiler, which the first job should not have to wait for.
    void store.db.installation.count().catch(() => undefined);
    return opened.device.info;
  }
  if (!opened) throw new Error('no device is open');
  const { store, device } = opened;
  switch (question.type) {
    case 'measure':
      return measureLimits(device).finally(() => device.takeError());
    case 'freeMemory':
      return device.backend.freeBytes?.() ?? (device.info.backend === 'cpu' ? freemem() : null);
    case 'perform':
      stopping = new AbortController();
      yieldWanted = false;
      return judge(
        await perform(store, device, question.attempt, stopping.signal, () => yieldWanted),
        device,
      );
  }
}

parentPort?.on('message', (order: Exclude<Order, { type: 'count' }>) => {
  if (order.type === 'stop') stopping.abort();
  else if (order.type === 'yield') yieldWanted = order.wanted;
  else void reportOf(answer(order)).then((report) => parentPort?.postMessage(report));
});
