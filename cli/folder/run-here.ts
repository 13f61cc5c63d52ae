/** `ergodic run`: a job file, a device and a folder. */
import type { Launcher } from '../../runners/ranks/launcher.js';
import { openDevice } from '../../src/compute/open.js';
import { InputError } from '../../src/io/input-error.js';
import type { Inputs } from '../../src/kinds/kind.js';
import { loadJob } from '../job-file/load.js';
import type { DeviceChoice } from '../options.js';
import { Progress } from '../output/progress.js';
import type { Report } from '../output/report.js';
import { stopSignal } from '../signals.js';
import { claimFolder, claimNewFolder } from './claim.js';
import { provenanceOf } from './provenance.js';
import { RunFolder } from './run-folder.js';
import { simulate } from './simulate.js';

export interface RunOptions {
  device: DeviceChoice;
  out?: string;
  ranks?: number;
  launcher?: string;
}

async function simulateHere(folder: RunFolder, inputs: Inputs, choice: DeviceChoice, signal: AbortSignal) {
  const device = await openDevice(choice);
  try {
    return await simulate(folder, { device, inputs, signal });
  } finally {
    await device.close();
  }
}

async function launcherFor({ device, launcher }: RunOptions): Promise<Launcher> {
  if (device === 'webgpu') throw new InputError('more than one rank needs the cuda or the cpu back end');
  return (await import('../../runners/ranks/launcher.js')).findLauncher(launcher);
}

/** Bad input is thrown. A job that fails or is stopped on the way gives a report with what it has measured. */
export async function runHere(jobFile: string, options: RunOptions): Promise<Report> {
  const { device } = options;
  const loaded = await loadJob(jobFile, options.ranks);
  const launcher = (loaded.job.ranks ?? 1) > 1 ? await launcherFor(options) : undefined;
  const provenance = await provenanceOf(loaded);
  const claim = await (options.out === undefined ? claimNewFolder(jobFile) : claimFolder(options.out));
  const progress = new Progress();
  try {
    const folder = await RunFolder.open(claim.path, provenance, progress);
    const finished = await folder.finishedReport();
    if (finished) {
      progress.note(`This job has already finished in ${folder.path}`);
      return finished;
    }
    const signal = stopSignal();
    signal.addEventListener('abort', () => progress.note('Stopping at a checkpoint.'));
    if (!launcher) return await simulateHere(folder, loaded.inputs, device, signal);
    const { simulateOnRanks } = await import('./on-ranks.js');
    const task = { out: claim.path, base: loaded.base, provenance };
    return await simulateOnRanks({ launcher, device, task, progress, signal });
  } finally {
    progress.close();
    await claim.release();
  }
}
