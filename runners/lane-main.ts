/** A thread of a runner's child. It keeps the device open, and performs one attempt after another on it. */
import { freemem } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { measureLimits } from '../src/compute/limits.js';
import { openDevice } from '../src/compute/open.js';
import { openAttemptStore, perform } from '../src/platform/jobs/perform.js';
import type { Store } from '../src/platform/store/store.js';
import { blame } from './blame.js';
import { type Answers, type Assignment, type Order, type Question, reportOf } from './protocol.js';
import { Pulse } from './pulse.js';
import { WatchedDevice } from './watched-device.js';

/** Making a context takes seconds, and on a wedged GPU for ever. */
const OPENING_SECONDS = 120;

const pulse = new Pulse(workerData as SharedArrayBuffer);
let opened: { store: Store; device: WatchedDevice } | undefined;
let stopping = new AbortController();
let yieldWanted = false;

/** A lost GPU may still open, so it has to take and give back a number. */
async function openSoundDevice({ device: choice, index }: Assignment): Promise<WatchedDevice> {
  pulse.secondsOwed = OPENING_SECONDS;
  pulse.enter();
  const device = new WatchedDevice(await openDevice(choice, index).finally(() => pulse.leave()), pulse);
  await device.scope(async () => {
    const array = device.array('u32', 1);
    array.write(Uint32Array.of(1));
    const [back] = await array.read();
    if (back !== 1) throw new Error(`${device.info.name} does not give back what was written to it`);
  });
  return device;
}

async function answer(question: Exclude<Question, { type: 'count' }>): Promise<Answers[keyof Answers]> {
  if (question.type === 'open') {
    const store = openAttemptStore(question.databaseUrl);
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
    case 'perform': {
      stopping = new AbortController();
      yieldWanted = false;
      const { attempt, sharers } = question;
      const ending = await perform(store, device, attempt, stopping.signal, () => yieldWanted, { sharers });
      return blame(ending, device.takeError(), device.info.name);
    }
  }
}

parentPort?.on('message', (order: Exclude<Order, { type: 'count' }>) => {
  if (order.type === 'stop') stopping.abort();
  else if (order.type === 'yield') yieldWanted = order.wanted;
  else void reportOf(answer(order)).then((report) => parentPort?.postMessage(report));
});
