/** Accepting a campaign: all of its jobs, or none. */
import { canonicalHash } from '../../io/json.js';
import { kindNamed } from '../../kinds/registry.js';
import { Refusal } from '../errors.js';
import { dispatchJobs } from '../jobs/dispatch.js';
import { asJson } from '../jobs/rows.js';
import type { Submission } from '../jobs/submit.js';
import type { Platform } from '../platform.js';
import type { Store } from '../store/store.js';
import { insertMembers, numbered, pathsOf, prepareMembers } from './members.js';
import { parseCampaign, type ParsedCampaign } from './parse.js';
import type { DryRunResource } from './resources.js';
import { campaignOf } from './rows.js';
import { settle } from './settle.js';

/** Stores and dispatches a campaign, and returns its id. Bad input throws an InputError, and stores nothing. */
export async function submitCampaign(platform: Platform, submission: Submission): Promise<string> {
  const parsed = await parseCampaign(submission.document);
  const earlier = await earlierCampaign(platform, submission);
  if (earlier) return earlier;
  try {
    return await insertCampaign(platform, parsed, submission);
  } catch (error) {
    // Two requests with one key can both get this far. The unique index lets one through.
    const rival = await earlierCampaign(platform, submission);
    if (rival) return rival;
    throw error;
  }
}

async function earlierCampaign({ db }: Store, submission: Submission): Promise<string | undefined> {
  const { document, tokenId, idempotencyKey } = submission;
  if (idempotencyKey === undefined) return undefined;
  const where = { tokenId_idempotencyKey: { tokenId, idempotencyKey } };
  const earlier = await db.campaign.findUnique({ where });
  if (!earlier || earlier.requestSha256 === canonicalHash(document)) return earlier?.id;
  throw new Refusal('key-reused', {
    field: 'Idempotency-Key',
    message: `this key created campaign ${earlier.id} from a different body`,
  });
}

async function insertCampaign(platform: Platform, parsed: ParsedCampaign, submission: Submission) {
  const { document, tokenId, idempotencyKey } = submission;
  const points = numbered(parsed.points, 0);
  const members = await prepareMembers(platform, parsed, points);
  const data = {
    ...parsed,
    job: asJson(parsed.job),
    until: parsed.until ?? undefined,
    paths: pathsOf(points),
    points: points.length,
    tokenId,
    idempotencyKey,
    requestSha256: idempotencyKey === undefined ? null : canonicalHash(document),
  };
  const { id, ready } = await platform.db.$transaction(async (tx) => {
    const campaign = campaignOf(await tx.campaign.create({ data }));
    const queued = await insertMembers(tx, campaign, points, members);
    return { id: campaign.id, ready: await settle(tx, campaign.id, queued) };
  });
  await dispatchJobs(platform, ready);
  return id;
}

/** Makes every check that submitting does, and stores nothing. */
export async function dryRunCampaign(store: Store, document: unknown): Promise<DryRunResource> {
  const parsed = await parseCampaign(document);
  const members = await prepareMembers(store, parsed, numbered(parsed.points, 0));
  const jobs = members.map(({ prepared: { job, need }, ...place }) => ({
    ...place,
    seed: job.seed,
    memoryBytes: Math.ceil(need.totalBytes),
    steps: kindNamed(job.kind).steps(job.spec),
    spec: job.spec,
  }));
  const memoryBytes = Math.max(...jobs.map((job) => job.memoryBytes));
  return { points: parsed.points.length, replicas: parsed.replicas, seed: parsed.seed, memoryBytes, jobs };
}
