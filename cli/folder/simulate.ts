/** One attempt at the job of a run's folder, on an open device. */
import type { Device } from '../../src/compute/device.js';
import { isOutOfSpace } from '../../src/io/error-code.js';
import { InputError } from '../../src/io/input-error.js';
import { messageOf } from '../../src/io/message-of.js';
import { type Run, runJob } from '../../src/kinds/run.js';
import { WriteBehind } from '../../src/kinds/write-behind.js';
import { failureOf } from '../output/failure.js';
import type { Report } from '../output/report.js';
import type { RunFolder } from './run-folder.js';

export function resumable(folder: RunFolder, state: string, cause: string): Report {
  const message = `${cause.replace(/\.$/, '')}. To go on from its checkpoint, run the same job with --out ${folder.path}`;
  return { ...folder.report(state), error: { message, badInput: false } };
}

async function reportOfUnfinished(folder: RunFolder, error: unknown, signal?: AbortSignal): Promise<Report> {
  if (error instanceof InputError && (await folder.withdraw())) throw error;
  if (signal?.aborted && error === signal.reason) return resumable(folder, 'paused', messageOf(error));
  if (isOutOfSpace(error))
    return resumable(folder, 'failed', `the disk or quota of ${folder.path} is full: free some space`);
  return { ...folder.report('failed'), error: failureOf(error) };
}

function describePlace({ info, ranks }: Device): string {
  return `${ranks.size > 1 ? `${ranks.size} ranks, the first on ` : ''}${info.name} (${info.backend})`;
}

export async function simulate(
  folder: RunFolder,
  run: Pick<Run, 'device' | 'inputs' | 'signal'>,
  perform = runJob,
) {
  const { job } = folder;
  const checkpoint = await folder.rewind();
  try {
    folder.progress.note(`Running ${job.kind} on ${describePlace(run.device)}, into ${folder.path}`);
    const sink = new WriteBehind(folder.sinkFor(run.device.info), { overflowFolder: folder.path });
    const { result, timings } = await perform({ ...run, job, sink, checkpoint }).finally(() => sink.drain());
    return await folder.finish(result, timings);
  } catch (error) {
    return await reportOfUnfinished(folder, error, run.signal);
  }
}
