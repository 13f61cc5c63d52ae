/** What an installation holds once its jobs have ended, in a form that two installations can be compared by. */
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';

/** Each query finds what must never be. */
const INVARIANTS = {
  'a job has not completed': `SELECT name, state, error FROM jobs WHERE state <> 'completed'`,
  "a job that is no campaign's has not ended exactly once": `
    SELECT name, count(job_id) AS endings FROM jobs LEFT JOIN audit.endings ON job_id = id
    WHERE campaign_id IS NULL GROUP BY id HAVING count(job_id) <> 1`,
  'an attempt has not ended': 'SELECT job_id, number FROM attempts WHERE outcome IS NULL',
  'two attempts owned a job at once': `
    SELECT job_id, later.number FROM attempts AS earlier JOIN attempts AS later USING (job_id)
    WHERE later.number = earlier.number + 1 AND later.started_at < earlier.ended_at`,
  'a job does not end in a checkpoint': `
    SELECT name, step FROM jobs WHERE (id, step) NOT IN (SELECT job_id, step FROM checkpoints)`,
  'a blob has neither an owner nor an expiry': `
    SELECT id FROM blobs WHERE expires_at IS NULL
    EXCEPT SELECT blob_id FROM files EXCEPT SELECT blob_id FROM checkpoints`,
};

export async function brokenInvariants(site, ids) {
  const problems = [];
  for (const [problem, query] of Object.entries(INVARIANTS)) {
    for (const row of await site.query(query)) problems.push(`${problem}: ${JSON.stringify(row)}`);
  }
  const stored = await site.query(
    'SELECT id, name FROM jobs WHERE campaign_id IS NULL UNION ALL SELECT id, name FROM campaigns',
  );
  for (const [name, id] of ids) {
    if (!stored.some((row) => row.id === id)) problems.push(`${name} was acknowledged, and is lost`);
  }
  for (const { id, name } of stored) if (ids.get(name) !== id) problems.push(`${name} is stored twice`);
  return problems;
}

/** Of the bytes as they are served, and not as the store says that they are. */
async function sha256(chunks) {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

async function evidenceOfJob(site, id) {
  const { client } = site;
  const { state, progress, result } = await client.job(id);
  const [{ endings }] = await site.query('SELECT count(*) AS endings FROM audit.endings WHERE job_id = $1', [
    id,
  ]);
  const measured = await site.query(
    `SELECT name, array_agg(step || ':' || encode(float8send(value), 'hex') ORDER BY step) AS bits
     FROM series JOIN measurements ON series_id = id WHERE job_id = $1 GROUP BY name`,
    [id],
  );
  const files = {};
  for (const { name, step } of await client.files(id)) {
    files[name] = `step ${step}, ${await sha256(client.file(id, name)).catch((error) => error.message)}`;
  }
  const configurations = await site.query(
    'SELECT ensemble_id, step, file_id FROM configurations WHERE job_id = $1 ORDER BY step',
    [id],
  );
  const series = Object.fromEntries(measured.map(({ name, bits }) => [name, bits]));
  return { state, endings, progress, result, series, files, configurations };
}

async function evidenceOfCampaign(site, id) {
  const { campaigns } = site.client;
  const members = await site.query('SELECT id FROM jobs WHERE campaign_id = $1 ORDER BY point, replica', [
    id,
  ]);
  const jobs = [];
  for (const member of members) jobs.push(await evidenceOfJob(site, member.id));
  const { items } = await campaigns.results(id, 'plaquette');
  const points = items.map(({ parameters, mean, error, tauInt, samples }) => {
    return { parameters, mean, error, tauInt, samples };
  });
  return { state: (await campaigns.get(id)).state, points, jobs };
}

/** By the name of each submission. */
export async function gatherEvidence(site, ids) {
  const evidence = {};
  for (const [name, id] of ids) {
    evidence[name] = await (name.startsWith('campaign') ? evidenceOfCampaign : evidenceOfJob)(site, id);
  }
  return evidence;
}

/** The first place where two values differ, in words. */
export function firstDifference(path, found, expected) {
  if (isDeepStrictEqual(found, expected)) return undefined;
  if ([found, expected].every((value) => typeof value === 'object' && value !== null)) {
    for (const key of Object.keys({ ...found, ...expected })) {
      const difference = firstDifference(`${path}.${key}`, found[key], expected[key]);
      if (difference) return difference;
    }
  }
  return `${path} is ${JSON.stringify(found)}, and undisturbed ${JSON.stringify(expected)}`;
}

export function describeEvidence(evidence) {
  const jobs = Object.values(evidence).flatMap((one) => one.jobs ?? [one]);
  const total = (count) => jobs.reduce((sum, job) => sum + count(job), 0);
  const values = total(({ series }) => Object.values(series).flat().length);
  const files = total((job) => Object.keys(job.files).length);
  const configurations = total((job) => job.configurations.length);
  return `${jobs.length} jobs, with ${values} values and ${files} files, of which ${configurations} are configurations`;
}
