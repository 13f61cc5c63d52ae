/** A runner's child process. It keeps one device open, and performs one attempt after another on it. */
import { Worker } from 'node:worker_threads';
import type { Device } from '../src/compute/device.js';
import { measureLimits } from '../src/compute/limits.js';
import { openDevice, surveyBackends } from '../src/compute/open.js';
import { InputError } from '../src/io/input-error.js';
import { messageOf } from '../src/io/message-of.js';
import { perform } from '../src/platform/jobs/perform.js';
import { openStore, type Store } from '../src/platform/store/store.js';
import type { Answers, Order, Report } from './protocol.js';

let opened: { store: Store; device: Device } | undefined;
let stopping = new AbortController();
let yieldWanted = false;

function open() {
  if (!opened) throw new Error('no device is open');
  return opened;
}

async function obey(order: Exclude<Order, { type: 'stop' | 'yield' }>): Promise<Answers[keyof Answers]> {
  switch (order.type) {
    case 'count': {
      const survey = await surveyBackends();
      return survey.find(({ backend }) => backend === order.backend)?.devices.length ?? 0;
    }
    case 'open': {
      opened = { store: openStore(order.databaseUrl), device: await openDevice(order.device, order.index) };
      // The first query loads Prisma's compiler, which the first job should not have to wait for.
      void opened.store.db.installation.count().catch(() => undefined);
      return opened.device.info;
    }
    case 'measure':
      return measureLimits(open().device);
    case 'perform':
      stopping = new AbortController();
      yieldWanted = false;
      return perform(open().store, open().device, order.attempt, stopping.signal, () => yieldWanted);
  }
}

function report(message: Report): void {
  process.send?.(message);
}

process.on('message', (order: Order) => {
  if (order.type === 'stop') {
    stopping.abort();
    return;
  }
  if (order.type === 'yield') {
    yieldWanted = order.wanted;
    return;
  }
  obey(order).then(
    (answer) => report({ answer }),
    (error: unknown) =>
      report({ failure: { message: messageOf(error), badInput: error instanceof InputError } }),
  );
});

// A terminal or a batch system signals the whole group. The parent decides what follows.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);

new Worker(new URL('orphan-watch.js', import.meta.url), { workerData: Number(process.argv[2]) }).unref();
process.on('disconnect', () => process.exit());
