/** `ergodic run`: a job file, a device and a folder. */
import { openDevice } from '../../src/compute/open.js';
import { isOutOfSpace } from '../../src/io/error-code.js';
import { InputError } from '../../src/io/input-error.js';
import type { Inputs } from '../../src/kinds/kind.js';
import { runJob } from '../../src/kinds/run.js';
import { WriteBehind } from '../../src/kinds/write-behind.js';
import { loadJob } from '../job-file/load.js';
import type { DeviceChoice } from '../options.js';
import { failureOf } from '../output/failure.js';
import { Progress } from '../output/progress.js';
import type { Report } from '../output/report.js';
import { Stopped, stopSignal } from '../signals.js';
import { claimFolder, claimNewFolder } from './claim.js';
import { provenanceOf } from './provenance.js';
import { RunFolder } from './run-folder.js';

export interface RunOptions {
  device: DeviceChoice;
  out?: string;
}

async function reportOfUnfinished(folder: RunFolder, error: unknown): Promise<Report> {
  if (error instanceof InputError && (await folder.withdraw())) throw error;
  const resumable = (state: string, cause: string): Report => {
    const message = `${cause}. To go on from its checkpoint, run the same job with --out ${folder.path}`;
    return { ...folder.report(state), error: { message, badInput: false } };
  };
  if (error instanceof Stopped) return resumable('paused', error.message);
  if (isOutOfSpace(error))
    return resumable('failed', `the disk or quota of ${folder.path} is full: free some space`);
  return { ...folder.report('failed'), error: failureOf(error) };
}

async function simulate(folder: RunFolder, inputs: Inputs, choice: DeviceChoice, progress: Progress) {
  const { job } = folder;
  const checkpoint = await folder.rewind();
  const signal = stopSignal();
  signal.addEventListener('abort', () => progress.note('Stopping at a checkpoint.'));
  const device = await openDevice(choice);
  try {
    progress.note(`Running ${job.kind} on ${device.info.name} (${device.info.backend}), into ${folder.path}`);
    const sink = new WriteBehind(folder.sinkFor(device.info), { overflowFolder: folder.path });
    const running = runJob({ job, device, inputs, sink, checkpoint, signal });
    const { result, timings } = await running.finally(() => sink.drain());
    return await folder.finish(result, timings);
  } catch (error) {
    return await reportOfUnfinished(folder, error);
  } finally {
    await device.close();
  }
}

/** Bad input is thrown. A job that fails or is stopped on the way gives a report with what it has measured. */
export async function runHere(jobFile: string, options: RunOptions): Promise<Report> {
  const loaded = await loadJob(jobFile);
  const provenance = await provenanceOf(loaded);
  const claim = await (options.out === undefined ? claimNewFolder(jobFile) : claimFolder(options.out));
  const progress = new Progress();
  try {
    const folder = await RunFolder.open(claim.path, provenance, progress);
    const finished = await folder.finishedReport();
    if (finished) progress.note(`This job has already finished in ${folder.path}`);
    return finished ?? (await simulate(folder, loaded.inputs, options.device, progress));
  } finally {
    progress.close();
    await claim.release();
  }
}
