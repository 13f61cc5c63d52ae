/**
 * A runner's child process. Its lanes compute, in threads that share one context on the device. This thread only
 * passes messages and watches them, so no kernel can keep it from reporting a hang, or from dying with its parent.
 */
import { SHARE_ENV, Worker } from 'node:worker_threads';
import { countDevices } from '../src/compute/open.js';
import { messageOf } from '../src/io/message-of.js';
import { volunteerForOomKiller } from './host-memory.js';
import { type OnLane, type Order, type Report, reportOf } from './protocol.js';
import { Pulse, watchPulse } from './pulse.js';
import { die, leaveSignalsToParent } from './subordinate.js';

const hangSeconds = Number(process.argv[2]);
const lanes: Worker[] = [];

function report(lane: number, message: Report): void {
  process.send?.({ ...message, lane }, undefined, undefined, () => undefined);
}

function startLane(lane: number): Worker {
  const pulse = new Pulse();
  watchPulse(pulse, hangSeconds, (seconds) => {
    report(lane, { breakdown: `a kernel hung: the device did not answer for ${Math.ceil(seconds)} s` });
  });
  // Libraries read the process's own environment, and back ends set some of it.
  return new Worker(new URL('lane-main.js', import.meta.url), { workerData: pulse.memory, env: SHARE_ENV })
    .on('message', (message: Report) => report(lane, message))
    .on('error', (error) => report(lane, { breakdown: `the simulation's thread died: ${messageOf(error)}` }))
    .on('exit', (code) => report(lane, { breakdown: `the simulation's thread exited with status ${code}` }));
}

process.on('message', (order: OnLane<Order>) => {
  const { lane } = order;
  if (order.type === 'count') void reportOf(countDevices(order.backend)).then((made) => report(lane, made));
  else (lanes[lane] ??= startLane(lane)).postMessage(order);
});

leaveSignalsToParent();
process.on('disconnect', die);
if (!process.connected) die();
volunteerForOomKiller();
