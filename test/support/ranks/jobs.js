/** The program of `jobsOnRanks`. */
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { Device } from '../../../dist/src/compute/device.js';
import { fileSource, memorySource } from '../../../dist/src/io/byte-source.js';
import { openInputs, parseJob } from '../../../dist/src/kinds/job.js';
import { followJob, runJob } from '../../../dist/src/kinds/run.js';

/** A generator may use its buffer again for the next piece. */
async function* copies(content) {
  for await (const piece of content) yield Buffer.from(piece);
}

async function lead(device, { document, files = new Map(), checkpoint, stopAfter, stopIn }) {
  const kept = { series: {}, files: new Map(), checkpoint: undefined, messages: [] };
  const stop = new AbortController();
  let done = 0;
  const phase = Device.prototype.phase.bind(device);
  const stoppingPhase = async (name, work) => {
    if (name === stopIn?.phase && done + 1 === stopIn.step) {
      // The others get as far as they can without this rank.
      await setTimeout(500);
      stop.abort(new Error('stopped'));
    }
    return phase(name, work);
  };
  device.phase = stopIn ? stoppingPhase : phase;
  const sink = {
    started: async () => undefined,
    async stepped(step, observables) {
      for (const [name, value] of Object.entries(observables)) (kept.series[name] ??= []).push(value);
      done = step;
      if (step === stopAfter) stop.abort(new Error('stopped'));
    },
    file: async (_, { name, content }) => kept.files.set(name, await buffer(copies(content))),
    checkpoint: async ({ content }) => (kept.checkpoint = await buffer(copies(content))),
    log: (level, message) => kept.messages.push(`${level}: ${message}`),
  };
  const job = parseJob({ seed: 1, ranks: device.ranks.size, ...document });
  const inputs = await openInputs(job, async (name) =>
    files.has(name) ? memorySource(name, files.get(name)) : fileSource(name),
  );
  const saved = checkpoint && memorySource('checkpoint', checkpoint);
  Object.assign(device.traffic, { exchanges: 0, sums: 0, bytes: 0 });
  const outcome = await runJob({ job, device, inputs, sink, checkpoint: saved, signal: stop.signal }).catch(
    ({ name, message, stack, cause }) => ({ error: { name, message, stack: cause?.stack ?? stack } }),
  );
  return { ...kept, ...outcome, traffic: { ...device.traffic } };
}

export default async function runAll(device, jobs) {
  const outcomes = [];
  for (const job of jobs) {
    // The first rank reports every rank's failure.
    outcomes.push(
      device.ranks.isFirst ? await lead(device, job) : await followJob(device).catch(() => undefined),
    );
  }
  return outcomes;
}
