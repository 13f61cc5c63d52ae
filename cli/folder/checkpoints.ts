/** The last two checkpoints of a run. Each is STEP.state, and STEP.json, whose arrival commits it. */
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { PhaseTiming } from '../../src/compute/description.js';
import { type ByteSource, fileSource } from '../../src/io/byte-source.js';
import type { Checkpoint } from '../../src/kinds/run.js';
import { type Digest, ifMissing, readJson, sha256OfFile, writeJson } from '../../src/io/durable.js';
import { fileWriter } from './file-writer.js';
import { Journal } from './journal.js';

interface Manifest {
  state: Digest;
  journal: Digest;
  timings: PhaseTiming[];
}

export interface ResumePoint {
  state: ByteSource;
  journal: Journal;
  timings: PhaseTiming[];
}

const stemOf = (step: number) => String(step).padStart(6, '0');

export async function saveCheckpoint(
  folder: string,
  checkpoint: Checkpoint,
  journal: Journal,
): Promise<void> {
  const stem = join(folder, stemOf(checkpoint.step));
  await mkdir(folder, { recursive: true });
  const { digest: state } = await fileWriter.write(
    { path: `${stem}.state`, spares: false },
    checkpoint.content,
  );
  const manifest: Manifest = { state, journal: await journal.commit(), timings: checkpoint.timings };
  await writeJson(`${stem}.json`, manifest);
}

/** Removes every other checkpoint, and the drafts of a run that was killed. */
export async function keepCheckpoints(folder: string, steps: number[]): Promise<void> {
  for (const name of (await readdir(folder).catch(ifMissing)) ?? []) {
    const step = /^\.?(\d+)\.(?:state|json)(?:\.partial)?$/.exec(name)?.[1];
    if (step !== undefined && !steps.includes(Number(step))) await rm(join(folder, name));
  }
}

/** Newest first. */
export async function checkpointedSteps(folder: string): Promise<number[]> {
  const names = (await readdir(folder).catch(ifMissing)) ?? [];
  return names
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => parseInt(name))
    .sort((a, b) => b - a);
}

async function openCheckpoint(stem: string, journalPath: string): Promise<ResumePoint | undefined> {
  const manifest = (await readJson(`${stem}.json`)) as Partial<Manifest> | null | undefined;
  if (!manifest?.state || !manifest.journal || !manifest.timings) return undefined;
  if ((await sha256OfFile(`${stem}.state`)) !== manifest.state.sha256) return undefined;
  const journal = await Journal.at(journalPath, manifest.journal);
  return journal && { state: await fileSource(`${stem}.state`), journal, timings: manifest.timings };
}

/** The newest checkpoint whose state and journal both match their hashes. */
export async function findResumePoint(
  folder: string,
  journalPath: string,
  warn: (message: string) => void,
): Promise<ResumePoint | undefined> {
  for (const step of await checkpointedSteps(folder)) {
    const point = await openCheckpoint(join(folder, stemOf(step)), journalPath);
    if (point) return point;
    warn(`the checkpoint of step ${step} is damaged, so the run goes back to before it`);
  }
  return undefined;
}
