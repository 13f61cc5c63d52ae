/** Checks a campaign's document and every point of it. Nothing here needs a database. */
import { randomInt } from 'node:crypto';
import { InputError, type Problem } from '../../io/input-error.js';
import { canonicalHash, exactJson } from '../../io/json.js';
import { pacer } from '../../io/pace.js';
import { type Job, parseJob } from '../../kinds/job.js';
import type { JsonObject } from '../../kinds/kind.js';
import { validated } from '../../kinds/validation.js';
import { campaignSchema, type Goal } from './documents.js';
import { chainOf, checkMeasured, completeGoal } from './goal.js';
import { withParameters } from './paths.js';
import { describeParameters, fieldOf, type Place, placesOf } from './sweep.js';

/** Of all the jobs of one request, as JSON. A large job times many points would fill the memory. */
const MOST_BYTES = 64 * 2 ** 20;

export interface ParsedPoint extends Place {
  /** With every default filled in. Each replica replaces its seed. */
  job: Job;
  specSha256: string;
}

/** What the jobs of a campaign have in common. */
export interface Settings {
  kind: string;
  name: string | null;
  tags: string[];
  seed: number;
  /** As it was sent. */
  job: JsonObject;
  replicas: number;
  concurrency: number | null;
  until: Goal | null;
}

export interface ParsedCampaign extends Settings {
  points: ParsedPoint[];
}

/** Throws an InputError that names the first bad point, and each bad field of it. */
export async function parseCampaign(document: unknown): Promise<ParsedCampaign> {
  const given = validated(campaignSchema, document);
  const { name = null, tags = [], job, replicas = 1, concurrency = null } = given;
  const points = await parsePoints(job, placesOf(given, replicas), replicas);
  const [{ job: first }] = points as [ParsedPoint];
  const seed = given.seed ?? (job.seed === undefined ? randomInt(2 ** 48 - 1) : first.seed);

  let until = null;
  if (given.until) {
    const chain = chainOf(first.kind, 'until');
    until = completeGoal(given.until, Math.max(...points.map((point) => chain.length(point.job.spec))));
    await checkGoal(points, until);
  }
  return { kind: first.kind, name, tags, seed, job, replicas, concurrency, until, points };
}

export async function parsePoints(
  template: JsonObject,
  places: readonly Place[],
  replicas: number,
): Promise<ParsedPoint[]> {
  const pace = pacer();
  const bySpec = new Map<string, ParsedPoint>();
  let bytes = 0;
  for (const place of places) {
    await pace();
    const job = jobAt(template, place);
    bytes += replicas * JSON.stringify(job).length;
    if (bytes > MOST_BYTES) {
      const message = `is too large for so many jobs: together they may have ${MOST_BYTES / 2 ** 20} MiB of JSON`;
      throw new InputError([{ field: 'job', message }]);
    }
    const specSha256 = canonicalHash(job.spec);
    const twin = bySpec.get(specSha256);
    if (twin) throw repeated(place, twin);
    bySpec.set(specSha256, { ...place, job, specSha256 });
  }
  return [...bySpec.values()];
}

function jobAt(template: JsonObject, place: Place): Job {
  try {
    return parseJob(withParameters(template, place.parameters));
  } catch (error) {
    throw blamedOn(place, error);
  }
}

export async function checkGoal(
  points: readonly (Place & { job: Job })[],
  { observable }: Goal,
): Promise<void> {
  const pace = pacer();
  for (const point of points) {
    await pace();
    try {
      checkMeasured(point.job, observable);
    } catch (error) {
      throw blamedOn(point, error);
    }
  }
}

function repeated(place: Place, twin: Place): InputError {
  const field = place.listed && place.listed !== twin.listed ? `points.${place.listed.index}` : 'sweep';
  const isLiteral = exactJson(place.parameters) === exactJson(twin.parameters);
  const fault = isLiteral ? 'comes twice' : `gives the same job as (${describeParameters(twin.parameters)})`;
  const message = `the point (${describeParameters(place.parameters)}) ${fault}; use \`replicas\` to repeat a point`;
  return new InputError([{ field, message }]);
}

/** Turns bad input in a point's job into bad input in the campaign's document. Other errors pass. */
export function blamedOn(place: Place, error: unknown): unknown {
  if (!(error instanceof InputError)) return error;
  return new InputError(error.problems.map((problem) => problemAt(place, problem)));
}

function problemAt(place: Place, { field, message }: Problem): Problem {
  const paths = Object.keys(place.parameters);
  const where = paths.length > 0 ? ` (at the point ${describeParameters(place.parameters)})` : '';
  if (field === 'until.observable') return { field, message: message + where };
  if (field === undefined) return { field: 'job', message: message + where };

  const swept = paths.find((path) => isOnOneBranch(`spec.${path}`, field));
  if (swept === undefined) return { field: `job.${field}`, message: message + where };
  const subject = field === `spec.${swept}` ? '' : `${field} `;
  return { field: fieldOf(place, swept), message: subject + message + where };
}

function isOnOneBranch(a: string, b: string): boolean {
  return `${a}.`.startsWith(`${b}.`) || `${b}.`.startsWith(`${a}.`);
}
