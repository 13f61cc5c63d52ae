/** All that can be known of a job before it is stored. Nothing here writes. */
import type { MemoryNeed } from '../../compute/description.js';
import { blaming, InputError } from '../../io/input-error.js';
import { exactJson } from '../../io/json.js';
import { namesOutput, parseOutputReference } from '../../kinds/job-output.js';
import { filesOf, type Job, memoryOf, openInputs, parseJob } from '../../kinds/job.js';
import { kindNamed } from '../../kinds/registry.js';
import { openHeaders } from '../blobs/headers.js';
import { briefly } from '../briefly.js';
import { resolveJob } from '../ensembles/membership.js';
import type { Store } from '../store/store.js';
import { dependenciesOf, findOutput, takeOutputs } from './dependencies.js';

/** The jobs of a sweep all ask after the same other job. */
const REMEMBER_MS = 20;
const REMEMBER_NEED_MS = 500;
const UNKNOWN_NEED = { totalBytes: 0, largestBufferBytes: 0 };

export interface PreparedJob {
  job: Job;
  /** 0 while it depends on a file that has yet to be written. */
  need: MemoryNeed;
  /** The ids of the jobs that it comes after. */
  after: string[];
  /** Whether one of those has yet to complete. */
  awaiting: boolean;
  /** For each input that was taken from another job, `job:ID/NAME`, by field. */
  sources: ReadonlyMap<string, string>;
}

const recentOutput = briefly(REMEMBER_MS, findOutput);
const recentState = briefly(REMEMBER_MS, async ({ db }, id) => {
  const other = await db.job.findUnique({ where: { id }, select: { state: true } });
  if (!other) throw new InputError(`there is no job ${id}`);
  return other.state;
});

/** Throws an InputError where the document is no job, or does not suit its inputs. */
export async function prepareJob(store: Store, document: unknown): Promise<PreparedJob> {
  const job = parseJob(document);
  const dependencies = dependenciesOf(job);
  const unfinished = new Set<string>();
  for (const [id, field] of dependencies) {
    if ((await blaming(field, () => recentState(store, id))) !== 'completed') unfinished.add(id);
  }
  const after = [...dependencies.keys()];
  if (unfinished.size === 0) {
    return {
      ...(await prepareToRun(store, job, (file) => recentOutput(store, file))),
      after,
      awaiting: false,
    };
  }
  return {
    job,
    need: await checkMeanwhile(store, job, unfinished),
    after,
    awaiting: true,
    sources: new Map(),
  };
}

/** For a job that has nothing more to wait for. `find` gives the id of another job's output. */
export async function prepareToRun(
  store: Store,
  given: Job,
  find: (reference: string) => Promise<string>,
): Promise<Pick<PreparedJob, 'job' | 'need' | 'sources'>> {
  const sources = await takeOutputs(given, find);
  const job = await resolveJob(store, given);
  return { job, need: await needFromHeaders(store, job), sources };
}

/** The estimate can take milliseconds, and replicas differ only in what does not enter it. */
const recentNeed = briefly(REMEMBER_NEED_MS, async (store, json) => {
  const job = JSON.parse(json) as Job;
  return memoryOf(job, await openInputs(job, (id) => openHeaders(store, id)));
});

export function needFromHeaders(store: Store, { kind, ranks, spec }: Job): Promise<MemoryNeed> {
  return recentNeed(store, exactJson({ kind, ranks, spec }));
}

/** Checks the inputs that exist already, and gives the job's memory if all do. */
async function checkMeanwhile(store: Store, job: Job, unfinished: Set<string>): Promise<MemoryNeed> {
  // Which configurations of an ensemble it is to measure depends on the jobs that it waits for.
  if (kindNamed(job.kind).survey?.ensembleId(job.spec) !== undefined) return UNKNOWN_NEED;
  const files = [...filesOf(job)];
  if (!files.some(([, { file }]) => namesOutput(file))) return needFromHeaders(store, job);
  for (const [field, { file }] of files) {
    if (!namesOutput(file)) await blaming(`${field}.file`, () => openHeaders(store, file));
    else if (!unfinished.has(parseOutputReference(field, file).jobId)) {
      await blaming(`${field}.file`, () => recentOutput(store, file));
    }
  }
  return UNKNOWN_NEED;
}
