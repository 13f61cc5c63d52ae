/** A job file, checked, with its input files open. */
import { type ByteSource, fileSource } from '../../src/io/byte-source.js';
import { blaming, InputError } from '../../src/io/input-error.js';
import { filesOf, type Job, memoryOf, parseJob } from '../../src/kinds/job.js';
import type { Inputs } from '../../src/kinds/kind.js';
import { kindNamed } from '../../src/kinds/registry.js';
import { type DocumentFile, isCampaign, readDocument } from './read.js';
import { isStored, locate, partsOf } from './references.js';

export interface LoadedJob {
  job: Job;
  /** False where `job.seed` was drawn at random. */
  seedGiven: boolean;
  inputs: Inputs;
  /** The folder from which the paths of its files count. */
  base: string;
}

/** Puts the files that a base name stands for in its place, in the fields that take parts. */
async function withParts(job: Job, base: string): Promise<Job> {
  const { multipartFields = [] } = kindNamed(job.kind);
  for (const [field, reference] of filesOf(job)) {
    if (!multipartFields.includes(field)) continue;
    Object.assign(reference, { file: await blaming(`${field}.file`, () => partsOf(reference.file, base)) });
  }
  return parseJob(job);
}

/** The fields that name something which only a service has. */
function storedFields(job: Job, base: string): string[] {
  const files = [...filesOf(job)].filter(([, { file }]) => isStored(file, base));
  const fields = files.map(([field]) => `${field}.file`);
  return job.spec.ensemble === undefined ? fields : [...fields, 'spec.ensemble'];
}

export async function openLocalInputs(job: Job, base: string): Promise<Inputs> {
  const inputs = new Map<string, ByteSource>();
  for (const [field, { file }] of filesOf(job)) {
    if (isStored(file, base)) continue;
    inputs.set(field, await blaming(`${field}.file`, () => fileSource(locate(file, base))));
  }
  return inputs;
}

/**
 * The inputs' headers are checked against the spec. A stored file is not among `inputs`, and a job that names
 * one is left to the service to check.
 */
export async function openJob({ document, base }: DocumentFile): Promise<LoadedJob> {
  const job = await withParts(parseJob(document), base);
  const inputs = await openLocalInputs(job, base);
  if (storedFields(job, base).length === 0) await memoryOf(job, inputs);
  return { job, seedGiven: 'seed' in document, inputs, base };
}

/** A job that can run here, with no service. `path` may be - for standard input, and `ranks` replaces the job's own. */
export async function loadJob(path: string, ranks?: number): Promise<LoadedJob> {
  const file = await readDocument(path);
  const remedy = 'Start one with `ergodic up`, and use `ergodic submit`';
  if (isCampaign(file)) throw new InputError(`this is a campaign, which only a service can run. ${remedy}`);

  const loaded = await openJob(
    ranks === undefined ? file : { ...file, document: { ...file.document, ranks } },
  );
  const fields = [...storedFields(loaded.job, file.base), ...(loaded.job.after?.length ? ['after'] : [])];
  if (fields.length === 0) return loaded;
  throw new InputError(
    fields.map((field) => ({ field, message: `names what only a service has. ${remedy}` })),
  );
}
