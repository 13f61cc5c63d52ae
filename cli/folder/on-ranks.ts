/** `ergodic run --ranks`, as the command sees it: it starts the ranks, shows their progress, and passes on a stop. */
import { ChildLost } from '../../runners/child.js';
import { Crew } from '../../runners/ranks/crew.js';
import type { Launcher } from '../../runners/ranks/launcher.js';
import { messageOf } from '../../src/io/message-of.js';
import { packagePath } from '../../src/platform/package-root.js';
import type { DeviceChoice } from '../options.js';
import type { Report } from '../output/report.js';
import type { FolderTask, ProgressNews } from './first-rank.js';
import { RunFolder, type RunProgress } from './run-folder.js';
import { resumable } from './simulate.js';

export interface RanksRun {
  launcher: Launcher;
  device: DeviceChoice;
  task: FolderTask;
  progress: RunProgress;
  signal: AbortSignal;
}

export async function simulateOnRanks({
  launcher,
  device,
  task,
  progress,
  signal,
}: RanksRun): Promise<Report> {
  const start = {
    leader: packagePath('dist', 'cli', 'folder', 'first-rank.js'),
    task,
  };
  const seating = { ranks: task.provenance.job.ranks ?? 1, placement: { device } };
  const crew = new Crew<Report, ProgressNews>(launcher, seating, start, (news) => {
    if ('update' in news) progress.update(...news.update);
    else progress.log(...news.log);
  });
  const stop = () => crew.stop(messageOf(signal.reason));
  if (signal.aborted) stop();
  else signal.addEventListener('abort', stop);
  try {
    return await crew.answer;
  } catch (error) {
    if (!(error instanceof ChildLost)) throw error;
    const folder = await RunFolder.open(task.out, task.provenance, progress);
    await folder.rewind();
    return resumable(folder, error.reason === 'dismissed' ? 'paused' : 'failed', error.message);
  }
}
