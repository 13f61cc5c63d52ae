/** Jobs as users see them. */
import type { DeviceLimits } from '../../compute/description.js';
import type { JsonObject } from '../../kinds/kind.js';
import { batched } from '../batched.js';
import { pageOf, type PageRequest } from '../paging.js';
import { needOf, type ResourceClass, whyWaiting } from '../queue/resource-class.js';
import type { AttemptResource, Failure, JobFilter, JobResource } from './resources.js';
import type { JobState, Page } from '../resources.js';
import { connectedClasses } from '../runners.js';
import { execute } from '../store/execute.js';
import { Prisma } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import { checkedId, documentOf, jobColumnsWithout, type JobRow, noSuchJob } from './rows.js';

/** A list leaves out a result or a spec that is longer than this. */
const LISTED_BYTES = 8192;
const SHOWN_AT_ONCE = 100;

type FullRow = Omit<JobRow, 'timings'> & {
  owner: string;
  omitsResult: boolean;
  omitsSpec: boolean;
  attempts: (AttemptResource & { limits: DeviceLimits | null })[] | null;
  inputs: JobResource['provenance']['inputs'] | null;
  after: { id: string; state: JobState | null }[] | null;
};

const COLUMNS = jobColumnsWithout('spec', 'result', 'timings');

/** The stored size comes first, as it is known without reading the value. */
function exceeds(column: 'spec' | 'result', bytes: number | undefined): Prisma.Sql {
  if (bytes === undefined) return Prisma.raw('false');
  return Prisma.raw(`CASE WHEN pg_column_size(${column}) > ${bytes} THEN true
    ELSE coalesce(octet_length(${column}::text) > ${bytes}, false) END`);
}

/** One statement, so that a job and its attempts are of the same moment. */
function readingJobs(selection: Prisma.Sql, mostBytes?: number): Prisma.Sql {
  return Prisma.sql`
    SELECT ${COLUMNS}, "omitsResult", "omitsSpec",
      (SELECT name FROM tokens WHERE id = token_id) AS owner,
      CASE WHEN NOT "omitsResult" THEN result END AS result,
      CASE WHEN "omitsSpec" THEN '{}' ELSE spec END AS spec,
      (SELECT json_agg(json_build_object(
         'number', number, 'host', host, 'device', device, 'ranks', ranks, 'version', version,
         'resumedFromStep', resumed_from_step, 'outcome', outcome, 'startedAt', started_at, 'endedAt', ended_at,
         'limits', limits) ORDER BY number)
       FROM attempts WHERE job_id = jobs.id) AS attempts,
      (SELECT json_agg(json_strip_nulls(json_build_object('field', field, 'sha256', file_id, 'source', source))
         ORDER BY field)
       FROM job_inputs WHERE job_id = jobs.id AND NOT "omitsSpec") AS inputs,
      (SELECT json_agg(json_build_object('id', after_id, 'state', other.state) ORDER BY other.sequence)
       FROM job_dependencies LEFT JOIN jobs AS other ON other.id = after_id WHERE job_id = jobs.id) AS after
    FROM (
      SELECT *, ${exceeds('result', mostBytes)} AS "omitsResult", ${exceeds('spec', mostBytes)} AS "omitsSpec"
      FROM jobs ${selection}
    ) AS jobs ORDER BY sequence DESC`;
}

async function classesFor(store: Store, rows: readonly FullRow[]): Promise<ResourceClass[]> {
  return rows.some(({ state }) => state === 'queued') ? connectedClasses(store) : [];
}

const jobWithId = batched(SHOWN_AT_ONCE, async (store: Store, ids: string[]) => {
  // PostgreSQL plans the statement anew for each list, but only once for a single id.
  const wanted = ids.length === 1 ? Prisma.sql`${ids[0]}::uuid` : Prisma.sql`ANY(${ids}::uuid[])`;
  const rows = await execute<FullRow>(store, readingJobs(Prisma.sql`WHERE id = ${wanted}`));
  const classes = await classesFor(store, rows);
  const jobs = new Map(rows.map((row) => [row.id, describeJob(row, classes)]));
  return ids.map((id) => jobs.get(id));
});

export async function showJob(store: Store, id: string): Promise<JobResource> {
  const job = await jobWithId(store, checkedId(id).toLowerCase());
  if (!job) throw noSuchJob(id);
  return job;
}

function conditionsOf(filter: JobFilter, past?: bigint): Prisma.Sql {
  const { state, kind, tag, name, owner, campaign, ensemble } = filter;
  const conditions = [
    state !== undefined && Prisma.sql`state = ${state}::job_state`,
    kind !== undefined && Prisma.sql`kind = ${kind}`,
    tag !== undefined && Prisma.sql`tags @> ARRAY[${tag}::text]`,
    name !== undefined && Prisma.sql`name = ${name}`,
    owner !== undefined && Prisma.sql`token_id = (SELECT id FROM tokens WHERE name = ${owner})`,
    campaign !== undefined && Prisma.sql`campaign_id = ${campaign}::uuid`,
    ensemble !== undefined && Prisma.sql`ensemble_id = ${ensemble}`,
    past !== undefined && Prisma.sql`sequence < ${past}`,
  ];
  return Prisma.join([Prisma.raw('true'), ...conditions.filter((condition) => condition !== false)], ' AND ');
}

/** Newest first. */
export async function listJobs(store: Store, query: JobFilter & PageRequest): Promise<Page<JobResource>> {
  function read(past: bigint | undefined, take: number): Promise<FullRow[]> {
    const selection = Prisma.sql`WHERE ${conditionsOf(query, past)} ORDER BY sequence DESC LIMIT ${take}`;
    return store.db.$queryRaw<FullRow[]>(readingJobs(selection, LISTED_BYTES));
  }
  const { items, next } = await pageOf(query, (row) => row.sequence, read);
  const classes = await classesFor(store, items);
  return { items: items.map((row) => describeJob(row, classes)), next };
}

function reasonToWait(row: FullRow, classes: readonly ResourceClass[]): string {
  const awaited = row.awaiting ? row.after?.find(({ state }) => state !== 'completed') : undefined;
  if (awaited) return `it waits for job ${awaited.id}, which is ${awaited.state ?? 'deleted'}`;
  if (row.held) return 'its campaign holds it back until fewer of its jobs are under way';
  return whyWaiting(needOf(row), classes);
}

function describeJob(row: FullRow, classes: readonly ResourceClass[]): JobResource {
  const { kind, tags, seed, priority, checkpointEvery, ranks, spec } = documentOf(row);
  const latest = row.attempts?.at(-1);
  return {
    id: row.id,
    kind,
    name: row.name,
    tags,
    owner: row.owner,
    state: row.state,
    waiting: row.state === 'queued' ? reasonToWait(row, classes) : undefined,
    requestedState: (row.requestedState ?? undefined) as JobResource['requestedState'],
    progress: { step: row.step, total: row.totalSteps },
    result: row.result as JsonObject | null,
    error: row.error as Failure | null,
    seed,
    priority,
    checkpointEvery,
    ranks,
    spec,
    ensembleId: row.ensembleId ?? undefined,
    chainId: row.chainId ?? undefined,
    campaign: placeInCampaign(row),
    after: (row.after ?? []).map(({ id }) => id),
    omitted: omissions(row),
    attempts: row.attemptCount,
    resumedFromStep: latest?.resumedFromStep ?? 0,
    device: latest ? { ...latest.device, limits: latest.limits ?? undefined } : null,
    limits: latest?.limits ?? undefined,
    provenance: {
      version: row.version,
      inputs: row.inputs ?? [],
      attempts: (row.attempts ?? []).map(describeAttempt),
    },
    createdAt: row.createdAt.toISOString(),
    startedAt: row.startedAt?.toISOString() ?? null,
    finishedAt: row.finishedAt?.toISOString() ?? null,
  };
}

function placeInCampaign({ campaignId: id, point, replica }: FullRow): JobResource['campaign'] {
  return id === null ? undefined : { id, point: point ?? 0, replica: replica ?? 0 };
}

function omissions({ omitsResult, omitsSpec }: FullRow): JobResource['omitted'] {
  const omitted: JobResource['omitted'] = omitsResult ? ['result'] : [];
  if (omitsSpec) omitted.push('spec', 'provenance.inputs');
  return omitted.length > 0 ? omitted : undefined;
}

function describeAttempt(attempt: AttemptResource): AttemptResource {
  const { number, host, device, ranks, version, resumedFromStep, outcome } = attempt;
  const startedAt = new Date(attempt.startedAt).toISOString();
  const endedAt = attempt.endedAt && new Date(attempt.endedAt).toISOString();
  return { number, host, device, ranks, version, resumedFromStep, outcome, startedAt, endedAt };
}
