/** Storing prepared jobs, in a few statements however many they are. */
import { randomUUID } from 'node:crypto';
import { InputError } from '../../io/input-error.js';
import { exactJson } from '../../io/json.js';
import { namesOutput } from '../../kinds/job-output.js';
import { filesOf } from '../../kinds/job.js';
import { kindNamed } from '../../kinds/registry.js';
import { VERSION } from '../../version.js';
import { membershipOf } from '../ensembles/membership.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store, Transaction } from '../store/store.js';
import type { PreparedJob } from './prepare.js';
import { JOB_COLUMNS, type JobRow } from './rows.js';

export interface JobEntry {
  prepared: PreparedJob;
  tokenId: number;
  campaignId?: string | undefined;
  point?: number | undefined;
  replica?: number | undefined;
  held?: boolean | undefined;
  idempotencyKey?: string | undefined;
  requestSha256?: string | undefined;
}

export type NamedEntry = JobEntry & { id: string };

export function withId(entry: JobEntry): NamedEntry {
  return { ...entry, id: randomUUID() };
}

/** Stores the jobs and their new ensembles. It passes over a job whose idempotency key is taken. */
function insertion(entries: readonly NamedEntry[]): Prisma.Sql {
  const ensembles = new Map<string | null, object>();
  const records = entries.map(({ prepared, held = false, ...origin }) => {
    const { job, awaiting } = prepared;
    const { ensembleId, chainId, ensembleKey: key } = membershipOf(job);
    if (key) ensembles.set(ensembleId, { id: ensembleId, kind: job.kind, key });
    // A chain's start is part of its identity.
    return {
      ...job,
      ranks: job.ranks ?? 1,
      ...origin,
      ...demandsOf(prepared),
      ensembleId,
      chainId: awaiting ? null : chainId,
      held,
      awaiting,
    };
  });
  return Prisma.sql`
    WITH inserted AS (
      INSERT INTO jobs (
        id, kind, name, tags, seed, priority, checkpoint_every, ranks, spec, ensemble_id, chain_id, campaign_id, point, replica,
        held, awaiting, token_id, idempotency_key, request_sha256, memory_bytes, largest_buffer_bytes, total_steps,
        version)
      SELECT *, ${VERSION} FROM json_to_recordset(${exactJson(records)}::json) AS entry (
        id uuid, kind text, name text, tags text[], seed bigint, priority int, "checkpointEvery" int, ranks int, spec json,
        "ensembleId" text, "chainId" text, "campaignId" uuid, point int, replica int, held boolean, awaiting boolean,
        "tokenId" int, "idempotencyKey" text, "requestSha256" text, "memoryBytes" bigint, "largestBufferBytes" bigint,
        "totalSteps" int)
      ON CONFLICT (token_id, idempotency_key) DO NOTHING
      RETURNING ${JOB_COLUMNS}
    ), founded AS (
      INSERT INTO ensembles (id, kind, key)
      SELECT * FROM json_to_recordset(${JSON.stringify([...ensembles.values()])}::json) AS new (id text, kind text, key jsonb)
      WHERE id = ANY(ARRAY(SELECT "ensembleId" FROM inserted))
      ON CONFLICT (id) DO NOTHING
    )
    SELECT * FROM inserted ORDER BY sequence`;
}

async function insertWithLinks(tx: Transaction, entries: readonly NamedEntry[]): Promise<JobRow[]> {
  const rows = await tx.$queryRaw<JobRow[]>(insertion(entries));
  const ids = new Set(rows.map(({ id }) => id));
  const stored = entries.filter(({ id }) => ids.has(id));
  await recordInputs(
    tx,
    stored.flatMap(({ id, prepared }) => inputsOf(id, prepared)),
  );
  const waits = stored.flatMap(({ id, prepared }) =>
    prepared.after.map((afterId) => ({ jobId: id, afterId })),
  );
  if (waits.length > 0) await tx.jobDependency.createMany({ data: waits });
  return rows;
}

/** Gives the rows in the order of the entries, to be dispatched after the commit. */
export function insertJobs(tx: Transaction, entries: readonly JobEntry[]): Promise<JobRow[]> {
  return insertWithLinks(tx, entries.map(withId));
}

/** As `insertJobs`, in a transaction of its own. Jobs that name no file and no other job need only one round trip. */
export function commitJobs(store: Store, entries: readonly NamedEntry[]): Promise<JobRow[]> {
  const hasLinks = entries.some(({ prepared: { job, after } }) => after.length > 0 || filesOf(job).size > 0);
  if (!hasLinks) return execute<JobRow>(store, insertion(entries));
  return store.db.$transaction((tx) => insertWithLinks(tx, entries));
}

export function demandsOf({ job, need }: Pick<PreparedJob, 'job' | 'need'>) {
  return {
    memoryBytes: Math.ceil(need.totalBytes),
    largestBufferBytes: Math.ceil(need.largestBufferBytes),
    totalSteps: kindNamed(job.kind).steps(job.spec),
  };
}

interface InputRecord {
  jobId: string;
  field: string;
  fileId: string;
  source: string | undefined;
}

/** Those of a job's inputs that are stored files already. */
export function inputsOf(
  jobId: string,
  { job, sources }: Pick<PreparedJob, 'job' | 'sources'>,
): InputRecord[] {
  return [...filesOf(job)]
    .filter(([, { file }]) => !namesOutput(file))
    .map(([field, { file }]) => ({ jobId, field, fileId: file, source: sources.get(field) }));
}

/** From here on, nothing deletes the files. One that went since its header was read is bad input. */
export async function recordInputs(tx: Transaction, inputs: readonly InputRecord[]): Promise<void> {
  if (inputs.length === 0) return;
  const fileIds = [...new Set(inputs.map(({ fileId }) => fileId))];
  const stored = await tx.$queryRaw<{ id: string }[]>`
    SELECT id FROM files WHERE id = ANY(${fileIds}) ORDER BY id FOR KEY SHARE`;
  const found = new Set(stored.map(({ id }) => id));
  const lost = inputs.find(({ fileId }) => !found.has(fileId));
  if (lost) {
    throw new InputError([
      { field: `${lost.field}.file`, message: `no stored file has the id ${lost.fileId}` },
    ]);
  }
  await tx.$executeRaw`
    INSERT INTO job_inputs (job_id, field, file_id, source)
    SELECT * FROM json_to_recordset(${JSON.stringify(inputs)}::json)
      AS input ("jobId" uuid, field text, "fileId" text, source text)`;
}
