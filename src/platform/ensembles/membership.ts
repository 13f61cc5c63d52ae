/** What submitting a job has to do with ensembles. */
import { canonicalHash } from '../../io/json.js';
import type { Job } from '../../kinds/job.js';
import type { JsonObject } from '../../kinds/kind.js';
import { kindNamed } from '../../kinds/registry.js';
import { asJson } from '../jobs/rows.js';
import type { Store, Transaction } from '../store/store.js';
import { planSurvey } from './survey.js';

export interface Membership {
  ensembleId: string | null;
  chainId: string | null;
  /** Of a chain, which creates its ensemble if it is the first. */
  ensembleKey?: JsonObject;
}

export function membershipOf({ kind, seed, spec }: Job): Membership {
  const { chain, survey } = kindNamed(kind);
  if (!chain) return { ensembleId: survey?.ensembleId(spec) ?? null, chainId: null };
  const ensembleKey = chain.ensembleKey(spec);
  const ensembleId = canonicalHash(ensembleKey);
  const chainId = canonicalHash({ ensemble: ensembleId, seed, course: chain.course(spec) });
  return { ensembleId, chainId, ensembleKey };
}

/** For each job, its ensemble and its chain. The first chain of an ensemble creates it. */
export async function joinEnsembles(
  db: Transaction,
  jobs: readonly Job[],
): Promise<Omit<Membership, 'ensembleKey'>[]> {
  const memberships = jobs.map((job) => ({ kind: job.kind, ...membershipOf(job) }));
  const data = memberships.flatMap(({ kind, ensembleId: id, ensembleKey: key }) =>
    id && key ? [{ id, kind, key: asJson(key) }] : [],
  );
  if (data.length > 0) await db.ensemble.createMany({ data, skipDuplicates: true });
  return memberships.map(({ ensembleId, chainId }) => ({ ensembleId, chainId }));
}

/** The job as it is to be stored, with any stored ensemble that it names resolved. It writes nothing. */
export function resolveJob(store: Store, job: Job): Promise<Job> {
  const { survey } = kindNamed(job.kind);
  const ensembleId = survey?.ensembleId(job.spec);
  return survey && ensembleId ? planSurvey(store, job, survey, ensembleId) : Promise.resolve(job);
}
