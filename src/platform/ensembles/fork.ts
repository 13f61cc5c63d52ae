/** New chains that start from a stored configuration, each with a seed of its own. */
import { randomUUID } from 'node:crypto';
import { canonicalHash } from '../../io/json.js';
import { parseJob } from '../../kinds/job.js';
import type { Json, JsonObject } from '../../kinds/kind.js';
import { Refusal } from '../errors.js';
import { dispatchJobs } from '../jobs/dispatch.js';
import { insertJobs, type JobEntry } from '../jobs/insert.js';
import { prepareJob } from '../jobs/prepare.js';
import { documentOf, findJob } from '../jobs/rows.js';
import type { Platform } from '../platform.js';
import type { Configuration } from '../store/generated/client.js';
import { InputError } from '../../io/input-error.js';
import type { ForkRequest, JobForkRequest } from './resources.js';
import { chainTraits, findEnsemble, plainChain } from './rows.js';

/** 52 bits, which a double holds exactly. */
const SEED_DIGITS = 13;

function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** RFC 7386: objects are merged, null removes a member, and anything else replaces it. */
function patched(target: JsonObject, patch: JsonObject): JsonObject {
  const changes = Object.entries(patch).map(([key, change]) => {
    const old = target[key];
    return [
      key,
      isObject(change) ? patched(isObject(old) ? old : {}, change) : (change ?? undefined),
    ] as const;
  });
  return { ...target, ...Object.fromEntries(changes) };
}

/** Gives the ids of the new jobs. */
export async function forkConfiguration(
  platform: Platform,
  from: Configuration,
  request: ForkRequest,
  tokenId: number,
): Promise<string[]> {
  const { id: configurationId, ensembleId, chainId, jobId: parentJobId, step, fileId } = from;
  const parent = parentJobId
    ? documentOf(await findJob(platform, parentJobId))
    : plainChain(await findEnsemble(platform, ensembleId));
  const { kind, checkpointEvery } = parent;
  const { count = 1, spec: changes = {}, name, tags = parent.tags, priority = parent.priority } = request;
  const { ranks = parent.ranks } = request;
  const traits = chainTraits(kind);
  const specFor = (inEquilibrium: boolean) =>
    patched(traits.startingFrom(parent.spec, { file: fileId }, inEquilibrium), changes);

  const changed = parseJob({ kind, spec: specFor(false) }).spec;
  const start = traits.start(changed);
  if (typeof start === 'string' || start.file !== fileId)
    throw new InputError([{ field: 'spec.start', message: 'a fork starts from its configuration' }]);
  const spec = specFor(canonicalHash(traits.ensembleKey(changed)) === ensembleId);

  const root = request.seed ?? randomUUID();
  const entries: JobEntry[] = [];
  for (let index = 0; index < count; index++) {
    const seed = parseInt(canonicalHash({ root, chainId, step, changes, index }).slice(0, SEED_DIGITS), 16);
    const prepared = await prepareJob(platform, {
      kind,
      name,
      tags,
      priority,
      checkpointEvery,
      ranks,
      seed,
      spec,
    });
    entries.push({ prepared, tokenId });
  }
  const rows = await platform.db.$transaction(async (tx) => {
    const inserted = await insertJobs(tx, entries);
    const origin = { configurationId, ensembleId, chainId, parentJobId, step };
    await tx.fork.createMany({ data: inserted.map(({ id }) => ({ jobId: id, ...origin })) });
    return inserted;
  });
  await dispatchJobs(platform, rows);
  return rows.map(({ id }) => id);
}

export async function forkJob(
  platform: Platform,
  jobId: string,
  request: JobForkRequest,
  tokenId: number,
): Promise<string[]> {
  const { step } = request;
  const { kind } = await findJob(platform, jobId);
  const from = await platform.db.configuration.findFirst({
    where: { jobId, step },
    orderBy: { step: 'desc' },
  });
  if (from) return forkConfiguration(platform, from, request, tokenId);
  const message = `this ${kind} job has stored no configuration${step === undefined ? '' : ` at step ${step}`} to fork from`;
  throw new Refusal('wrong-state', { field: 'step', message });
}
