/** The first rank of `ergodic run --ranks`. It alone reads the inputs and writes the folder, whose lock the command holds. */
import type { Leader } from '../../runners/ranks/protocol.js';
import { openLocalInputs } from '../job-file/load.js';
import type { Report } from '../output/report.js';
import type { Provenance } from './provenance.js';
import { RunFolder, type RunProgress } from './run-folder.js';
import { simulate } from './simulate.js';

/** A fast job takes more steps than a terminal can show. */
const UPDATE_MS = 50;

export interface FolderTask {
  /** A launcher starts the ranks in the command's working folder, so these paths may be relative. */
  out: string;
  base: string;
  provenance: Provenance;
}

export type ProgressNews =
  { update: Parameters<RunProgress['update']> } | { log: Parameters<RunProgress['log']> };

function relayedProgress(tell: (news: ProgressNews) => void): RunProgress {
  let updatedAt = -Infinity;
  return {
    note: (message) => tell({ log: ['info', message] }),
    log: (...log) => tell({ log }),
    update(step, total, latest = {}) {
      if (step < total && performance.now() < updatedAt + UPDATE_MS) return;
      updatedAt = performance.now();
      tell({ update: [step, total, Object.fromEntries(Object.entries(latest).slice(0, 1))] });
    },
  };
}

const runInFolder: Leader<FolderTask, Report, ProgressNews> = async (task, context) => {
  const { device, signal, tell, runJob } = context;
  const folder = await RunFolder.open(task.out, task.provenance, relayedProgress(tell));
  return simulate(folder, { device, inputs: await openLocalInputs(folder.job, task.base), signal }, runJob);
};

export default runInFolder;
