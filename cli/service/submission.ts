/** `ergodic submit`: sending a job file with its inputs, and gathering what the service made of it. */
import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ErgodicClient, type JobResource, type OutputResource } from '../../src/client/client.js';
import { formatBytes } from '../../src/compute/description.js';
import { InputError } from '../../src/io/input-error.js';
import { filesOf } from '../../src/kinds/job.js';
import { writeSparing } from '../folder/durable.js';
import { loadJob } from '../job-file/load.js';
import { messageOf } from '../../src/io/message-of.js';
import type { Failure } from '../output/failure.js';
import { Progress } from '../output/progress.js';
import type { Report } from '../output/report.js';
import { say } from '../output/terminal.js';
import { stopSignal } from '../signals.js';
import { locateService } from './local.js';

async function connect(): Promise<ErgodicClient> {
  const { url, token, known } = await locateService();
  if (token) return new ErgodicClient({ url, token });
  if (known)
    throw new InputError('ERGODIC_URL is not that of your own `ergodic up`, so set ERGODIC_TOKEN too');
  throw new Error(
    'no service is running here. Start one with `ergodic up`, or set ERGODIC_URL and ERGODIC_TOKEN',
  );
}

export async function submitJobFile(jobFile: string): Promise<{ client: ErgodicClient; job: JobResource }> {
  const { job, inputs } = await loadJob(jobFile, { allowStored: true });
  const client = await connect();
  for (const [field, reference] of filesOf(job)) {
    const source = inputs.get(field);
    if (!source) continue;
    say(`Uploading ${source.name} (${formatBytes(source.size)})`);
    reference.file = (await client.upload(source)).id;
  }
  const submitted = await client.submit(job);
  say(`Submitted job ${submitted.id} to ${client.url}`);
  return { client, job: submitted };
}

function delayOf({ state, waiting }: JobResource): string | undefined {
  if (state === 'paused') return 'Paused. Waiting for it to be resumed.';
  return waiting === undefined ? undefined : `Queued: ${waiting}`;
}

/** Returns the job as it was last seen, and why the following broke off if it did. */
async function follow(
  client: ErgodicClient,
  submitted: JobResource,
): Promise<{ job: JobResource; cause?: string }> {
  const progress = new Progress();
  let job = submitted;
  let step = 0;
  let described;
  try {
    for await (const { event, data } of client.events(job.id, stopSignal())) {
      if (event === 'state') job = data;
      else if (event === 'log') progress.log(data.level, data.message);
      else if (data.step > step) {
        step = data.step;
        progress.update(step, job.progress.total, event === 'observables' ? data.values : {});
      }
      const delay = delayOf(job);
      if (delay !== undefined && delay !== described) progress.note(delay);
      described = delay;
    }
    return { job };
  } catch (error) {
    return { job, cause: messageOf(error) };
  } finally {
    progress.close();
  }
}

async function download(client: ErgodicClient, file: OutputResource, out: string): Promise<string> {
  await mkdir(out, { recursive: true });
  // The name is the server's word, and must not lead out of the folder.
  const path = join(out, basename(file.name));
  const { sha256 } = await writeSparing(path, client.download(file.id), (message) =>
    say(`warning: ${message}`),
  );
  if (sha256 !== file.sha256) throw new Error(`${path} was damaged on its way from the service`);
  return path;
}

function failureOfJob({ state, error }: JobResource): Failure | undefined {
  return state === 'completed' ? undefined : (error ?? { message: `the job was ${state}`, badInput: false });
}

async function gather(client: ErgodicClient, job: JobResource, out: string | undefined): Promise<Report> {
  const observables: Report['observables'] = {};
  for (const { name } of await client.observables(job.id)) {
    observables[name] = await client.observable(job.id, name);
  }
  const files = [];
  for (const file of await client.files(job.id)) {
    const path = out === undefined ? `${client.url}/v1/files/${file.id}` : await download(client, file, out);
    files.push({ name: file.name, path });
  }
  const timings = await client.timings(job.id);
  return { ...summaryOf(job), error: failureOfJob(job), observables, timings, files };
}

function summaryOf({ id, kind, name, state, seed, device, result }: JobResource) {
  const where = device && { backend: device.backend, name: device.name };
  return { id, kind, name: name ?? undefined, state, seed, device: where, result };
}

/** Without `out`, a file's path is its address at the service. Ctrl-C ends the waiting, never the job. */
export async function waitForReport(
  client: ErgodicClient,
  submitted: JobResource,
  out?: string,
): Promise<Report> {
  const { job, cause } = await follow(client, submitted);
  if (cause === undefined) return gather(client, job, out);
  const error = { message: `${cause}. Job ${job.id} is still with the service`, badInput: false };
  return { ...summaryOf(job), error, observables: {}, timings: [], files: [] };
}
