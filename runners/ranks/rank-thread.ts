/** The thread of a rank that computes. The first rank runs the leader that it is told of, and the others follow its job. */
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import { OutOfMemoryError } from '../../src/compute/backend.js';
import type { Device } from '../../src/compute/device.js';
import { InputError } from '../../src/io/input-error.js';
import { messageOf } from '../../src/io/message-of.js';
import { followJob, runJob } from '../../src/kinds/run.js';
import { Pulse } from '../pulse.js';
import { WatchedDevice } from '../watched-device.js';
import { takePlace } from './placement.js';
import type { Leader, RankOrder, Seating, Start, ThreadReport } from './protocol.js';

const { ranks: size, placement, pulse } = workerData as Seating & { pulse: SharedArrayBuffer };
const port = parentPort as NonNullable<typeof parentPort>;
const stopping = new AbortController();
let yieldWanted = false;

function report(message: ThreadReport): void {
  port.postMessage(message);
}

/** The others wait inside `lead`, where they have no time limit, until the leader begins its job or ends without. */
async function lead({ leader, task }: Start, device: Device): Promise<void> {
  const module = (await import(pathToFileURL(leader).href)) as { default: Leader<unknown, unknown, unknown> };
  let decide: (hasJob: boolean) => void = () => undefined;
  const told = device.world.lead(() => new Promise<boolean>((resolve) => (decide = resolve)));
  const answer = await module.default(task, {
    device,
    signal: stopping.signal,
    shouldYield: () => yieldWanted,
    tell: (news) => report({ type: 'news', news }),
    async runJob(run) {
      decide(true);
      await told;
      return runJob(run);
    },
  });
  report({ type: 'answer', answer });
  decide(false);
  await told;
}

/** Whatever ends the job reaches the first rank too, which reports it. */
async function follow(device: Device): Promise<void> {
  if (await device.world.lead<boolean>(() => false)) await followJob(device).catch(() => undefined);
}

async function work(): Promise<void> {
  const { ranks, device: opened } = await takePlace(placement);
  if (ranks.size !== size) {
    throw new InputError(
      `${size} ranks were asked for, but MPI has joined ${ranks.size}: the launcher and mpicc must belong to ` +
        'the same MPI, and srun may need --mpi=pmix or --mpi=pmi2',
    );
  }
  report({ type: 'joined', rank: ranks.rank });
  const [start] = ranks.isFirst ? ((await once(port, 'message')) as [Start]) : [];
  const device = new WatchedDevice(opened, new Pulse(pulse));

  await (start ? lead(start, device) : follow(device));
  const error = device.takeError();
  if (error !== undefined) {
    const message = `rank ${ranks.rank}: ${messageOf(error)}`;
    report({ type: 'fault', message, isOutOfMemory: error instanceof OutOfMemoryError });
  }
  ranks.leave();
  report({ type: 'left' });
}

port.on('message', (order: RankOrder) => {
  if (order.type === 'stop') stopping.abort(new Error(order.reason));
  else if (order.type === 'yield') yieldWanted = order.wanted;
});

work().catch((error: unknown) => {
  const problems = error instanceof InputError ? error.problems : undefined;
  report({ type: 'failure', message: messageOf(error), problems });
});
