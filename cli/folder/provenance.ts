/** What a run's folder says of its origin: enough to repeat the run, and to tell it from another. */
import type { DeviceInfo } from '../../src/compute/description.js';
import { chunksOf } from '../../src/io/byte-source.js';
import { filesOf, type Job } from '../../src/kinds/job.js';
import type { LoadedJob } from '../job-file/load.js';
import { type Digest, digestOf } from '../../src/io/durable.js';

export const FOLDER_FORMAT = 1;

export interface Attempt {
  startedAt: string;
  version: string;
  /** That of the first rank. */
  device: DeviceInfo;
  ranks?: number;
  resumedFromStep: number;
}

export interface Provenance {
  format: number;
  /** With its seed and every default. */
  job: Job;
  seedGiven: boolean;
  /** By the field that names each. */
  inputs: Record<string, Digest>;
  attempts: Attempt[];
}

/** A run repeats bit for bit while this stays the same. */
export function fingerprintOf({ device, ranks = 1, version }: Attempt): string {
  return `${ranks > 1 ? `${ranks} ranks of ` : ''}${device.name} (${device.backend}, ${device.compiler}) under Ergodic ${version}`;
}

export async function provenanceOf({ job, seedGiven, inputs }: LoadedJob): Promise<Provenance> {
  const digests: Record<string, Digest> = {};
  for (const [field, source] of inputs) digests[field] = await digestOf(chunksOf(source));
  return { format: FOLDER_FORMAT, job, seedGiven, inputs: digests, attempts: [] };
}

/** The spec with each input's hash in place of its path: a file may move, but not change. */
function specByContent({ job, inputs }: Provenance): unknown {
  const copy = JSON.parse(JSON.stringify(job)) as Job;
  for (const [field, reference] of filesOf(copy)) reference.file = `sha256:${inputs[field]?.sha256 ?? ''}`;
  return copy.spec;
}

const isNested = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

function differences(field: string, stored: unknown, given: unknown): string[] {
  if (isNested(stored) && isNested(given)) {
    const keys = new Set([...Object.keys(stored), ...Object.keys(given)]);
    return [...keys].flatMap((key) => differences(`${field}.${key}`, stored[key], given[key]));
  }
  const show = (value: unknown) => (value === undefined ? 'absent' : JSON.stringify(value));
  return stored === given ? [] : [`${field} is ${show(stored)} there and ${show(given)} here`];
}

/**
 * How two jobs differ in what they compute; labels, priority and the pace of checkpoints change no number,
 * and the ranks only the rounding.
 * A job with no seed takes over one that was drawn for it before.
 */
export function differencesBetween(stored: Provenance, given: Provenance): string[] {
  if (stored.job.kind !== given.job.kind) return differences('kind', stored.job.kind, given.job.kind);
  const seed = given.seedGiven ? given.job.seed : undefined;
  const seeds = stored.seedGiven || given.seedGiven ? differences('seed', stored.job.seed, seed) : [];
  return [...differences('spec', specByContent(stored), specByContent(given)), ...seeds];
}
