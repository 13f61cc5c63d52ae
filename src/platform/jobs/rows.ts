/** A job's row: finding it, locking it, and reading the job document back from it. */
import { JOB_ID } from '../../kinds/job-output.js';
import type { Job } from '../../kinds/job.js';
import type { JsonObject, LogLevel } from '../../kinds/kind.js';
import { Refusal } from '../errors.js';
import { execute } from '../store/execute.js';
import { type Job as JobRow, Prisma } from '../store/generated/client.js';
import { storable, type Store, type Transaction } from '../store/store.js';

export type { JobRow };

const UUID = new RegExp(`^${JOB_ID}$`);

export function jobColumnsWithout(...left: (keyof JobRow)[]): Prisma.Sql {
  const fields = Object.values(Prisma.JobScalarFieldEnum).filter((field) => !left.includes(field));
  const columnOf = (field: string) => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Prisma.raw(fields.map((field) => `jobs.${columnOf(field)} AS "${field}"`).join(', '));
}

/** What plain SQL selects or returns to give a JobRow. */
export const JOB_COLUMNS = jobColumnsWithout();

export function noSuchJob(id: string): Refusal {
  return new Refusal('not-found', { field: 'id', message: `there is no job ${id}` });
}

/** PostgreSQL would answer anything but a UUID with an error of its own. */
export function checkedId(id: string): string {
  if (UUID.test(id)) return id;
  throw new Refusal('not-found', { field: 'id', message: "there is no such job: a job's id is a UUID" });
}

export async function findJob(store: Store, id: string): Promise<JobRow> {
  const [row] = await execute<JobRow>(
    store,
    Prisma.sql`SELECT ${JOB_COLUMNS} FROM jobs WHERE id = ${checkedId(id)}`,
  );
  if (!row) throw noSuchJob(id);
  return row;
}

export interface LockedJob {
  tx: Transaction;
  row: JobRow;
  /** By the database's clock. */
  now: Date;
  update: (data: Prisma.JobUpdateInput) => Promise<JobRow>;
  log: (level: LogLevel, message: string) => Promise<void>;
}

/** Every change to a job is made under the lock on its row, so of two racing changes one sees the other. */
export async function lockJob(tx: Transaction, id: string): Promise<LockedJob> {
  const [locked] = await tx.$queryRaw<(JobRow & { now: Date })[]>`
    SELECT ${JOB_COLUMNS}, clock_timestamp() AS now FROM jobs WHERE id = ${checkedId(id)}::uuid FOR NO KEY UPDATE`;
  if (!locked) throw noSuchJob(id);
  const { now, ...row } = locked;
  return {
    tx,
    row,
    now,
    update: (data) => tx.job.update({ where: { id }, data }),
    async log(level, message) {
      await tx.logEntry.createMany({ data: { jobId: id, level, message: storable(message) } });
    },
  };
}

export function withLockedJob<T>(
  { db }: Store,
  id: string,
  work: (job: LockedJob) => Promise<T>,
): Promise<T> {
  return db.$transaction(async (tx) => work(await lockJob(tx, id)));
}

export function documentOf(row: Omit<JobRow, 'timings'>): Job {
  return {
    kind: row.kind,
    name: row.name ?? undefined,
    tags: row.tags,
    seed: Number(row.seed),
    priority: row.priority,
    checkpointEvery: row.checkpointEvery ?? undefined,
    ranks: row.ranks > 1 ? row.ranks : undefined,
    spec: row.spec as JsonObject,
  };
}

/** Prisma's type for JSON admits neither interfaces nor optional members. */
export function asJson(value: object): Prisma.InputJsonValue {
  return value;
}
