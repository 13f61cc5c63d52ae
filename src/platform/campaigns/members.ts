/** The jobs of a campaign: one for each replica of each point. */
import { canonicalHash } from '../../io/json.js';
import { pacer } from '../../io/pace.js';
import { insertJobs } from '../jobs/insert.js';
import { type PreparedJob, prepareJob } from '../jobs/prepare.js';
import type { JobRow } from '../jobs/rows.js';
import type { Store, Transaction } from '../store/store.js';
import type { Parameters } from './documents.js';
import { withinBudget } from './goal.js';
import { blamedOn, type ParsedPoint, type Settings } from './parse.js';
import type { Campaign } from './rows.js';
import { describeParameters } from './sweep.js';

const LONGEST_NAME = 200;

export interface NumberedPoint extends ParsedPoint {
  index: number;
}

export interface Member {
  point: number;
  replica: number;
  parameters: Parameters;
  prepared: PreparedJob;
}

/** 52 bits of a hash. A point's place in the campaign does not enter, so adding points changes no seed. */
function seedOf(campaignSeed: number, parameters: Parameters, replica: number): number {
  return Number.parseInt(canonicalHash({ seed: campaignSeed, parameters, replica }).slice(0, 13), 16);
}

export function numbered(points: readonly ParsedPoint[], first: number): NumberedPoint[] {
  return points.map((point, offset) => ({ ...point, index: first + offset }));
}

function nameOf(settings: Settings, { job, parameters }: ParsedPoint, replica: number): string {
  const parts = [settings.name ?? job.name, describeParameters(parameters), `replica ${replica}`];
  return Array.from(parts.filter(Boolean).join(', ')).slice(0, LONGEST_NAME).join('');
}

function documentAt(settings: Settings, point: ParsedPoint, replica: number) {
  return {
    ...(settings.until ? withinBudget(point.job, settings.until) : point.job),
    name: nameOf(settings, point, replica),
    tags: [...new Set([...point.job.tags, ...settings.tags])],
    seed: seedOf(settings.seed, point.parameters, replica),
  };
}

/** Checks each job against its input files, and finds its memory. It writes nothing. */
export async function prepareMembers(
  store: Store,
  settings: Settings,
  points: readonly NumberedPoint[],
  firstReplica = 0,
): Promise<Member[]> {
  const members: Member[] = [];
  const pace = pacer();
  for (const point of points) {
    for (let replica = firstReplica; replica < settings.replicas; replica++) {
      const prepared = await prepareJob(store, documentAt(settings, point, replica)).catch(
        (error: unknown) => {
          throw blamedOn(point, error);
        },
      );
      members.push({ point: point.index, replica, parameters: point.parameters, prepared });
      await pace();
    }
  }
  return members;
}

export function pathsOf(points: readonly ParsedPoint[], earlier: readonly string[] = []): string[] {
  return [...new Set([...earlier, ...points.flatMap(({ parameters }) => Object.keys(parameters))])];
}

/** Under a cap the jobs are held, and settling the campaign releases the first. */
export async function insertMembers(
  tx: Transaction,
  { id: campaignId, tokenId, concurrency }: Campaign,
  points: readonly NumberedPoint[],
  members: readonly Member[],
): Promise<JobRow[]> {
  const rows = points.map(({ index, parameters, specSha256 }) => ({ index, parameters, specSha256 }));
  await tx.$executeRaw`
    INSERT INTO campaign_points (campaign_id, index, parameters, spec_sha256)
    SELECT ${campaignId}::uuid, * FROM json_to_recordset(${JSON.stringify(rows)}::json)
      AS point (index int, parameters json, "specSha256" text)`;
  const held = concurrency !== null;
  return insertJobs(
    tx,
    members.map(({ prepared, point, replica }) => ({ prepared, tokenId, campaignId, point, replica, held })),
  );
}
