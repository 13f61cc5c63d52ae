/** Giving a campaign more to do: points, replicas, trajectories or a stricter goal. */
import { InputError } from '../../io/input-error.js';
import { wrongState } from '../errors.js';
import type { JobRow } from '../jobs/rows.js';
import type { Platform } from '../platform.js';
import type { Store, Transaction } from '../store/store.js';
import { advanceCampaign } from './advance.js';
import { lengthenChains, lengthsOf, specsOf } from './chains.js';
import type { Addition, Extension, GoalDocument, Parameters } from './documents.js';
import { chainOf, checkMeasured, completeGoal } from './goal.js';
import { insertMembers, numbered, pathsOf, prepareMembers } from './members.js';
import { checkGoal, parsePoints } from './parse.js';
import { type Campaign, findCampaign, updateCampaign } from './rows.js';
import { changeCampaign } from './settle.js';
import { placesOf, refuseBeyondLimit } from './sweep.js';

function refuseIfCancelled({ requestedState }: Campaign): void {
  if (requestedState === 'cancelled') throw wrongState('the campaign is cancelled; retry it first');
}

/** The new points, and the jobs that they and the old ones lack. */
async function planAddition(store: Store, campaign: Campaign, addition: Addition) {
  const { replicas = campaign.replicas } = addition;
  if (replicas < campaign.replicas) {
    const message = `is the number that every point is to have, and they have ${campaign.replicas} already`;
    throw new InputError([{ field: 'replicas', message }]);
  }
  const stored = await store.db.campaignPoint.findMany({
    where: { campaignId: campaign.id, index: { lt: campaign.points } },
    orderBy: { index: 'asc' },
  });
  const known = new Set(stored.map(({ specSha256 }) => specSha256));
  const places = addition.sweep || addition.points ? placesOf(addition, replicas) : [];
  const fresh = (await parsePoints(campaign.job, places, replicas)).filter(
    ({ specSha256 }) => !known.has(specSha256),
  );
  refuseBeyondLimit(fresh.length > 0 ? 'points' : 'replicas', stored.length + fresh.length, replicas);
  if (campaign.until) await checkGoal(fresh, campaign.until);

  const short = replicas > campaign.replicas ? stored : [];
  const oldPlaces = short.map(({ parameters }) => ({ parameters: parameters as Parameters }));
  const old = numbered(await parsePoints(campaign.job, oldPlaces, replicas), 0);
  const points = numbered(fresh, stored.length);
  const settings = { ...campaign, replicas };
  const members = [
    ...(await prepareMembers(store, settings, old, campaign.replicas)),
    ...(await prepareMembers(store, settings, points)),
  ];
  return { replicas, points, members };
}

/** Points that the campaign already has are passed over, so sending an addition twice does no harm. */
export async function addToCampaign(platform: Platform, id: string, addition: Addition): Promise<void> {
  if (Object.keys(addition).length === 0) throw new InputError('give `sweep`, `points` or `replicas`');
  const seen = await findCampaign(platform, id);
  // Preparing reads files, so it is done before the lock is taken, and again if the campaign has changed since.
  const { replicas, points, members } = await planAddition(platform, seen, addition);
  const basisOf = (campaign: Campaign) =>
    JSON.stringify([campaign.points, campaign.replicas, campaign.until]);
  const race = { isLost: false };

  await changeCampaign(platform, id, async (tx, campaign) => {
    refuseIfCancelled(campaign);
    race.isLost = basisOf(campaign) !== basisOf(seen);
    if (race.isLost) return [];
    const paths = pathsOf(points, campaign.paths);
    await updateCampaign(tx, id, { replicas, paths, points: { increment: points.length } });
    return insertMembers(tx, campaign, points, members);
  });
  if (race.isLost) await addToCampaign(platform, id, addition);
}

async function changeGoal(
  tx: Transaction,
  campaign: Campaign,
  change: Partial<GoalDocument>,
): Promise<Campaign> {
  const { id, kind } = campaign;
  chainOf(kind, 'until');
  const hasTarget = change.error !== undefined || change.relativeError !== undefined;
  const replaced = hasTarget ? { error: undefined, relativeError: undefined } : {};
  const { observable, ...target } = { ...campaign.until, ...replaced, ...change };
  if (observable === undefined)
    throw new InputError([{ field: 'until.observable', message: 'is required, as there is no goal yet' }]);
  for (const spec of await specsOf(tx, id)) checkMeasured({ kind, spec }, observable);

  const longest = Math.max(0, ...(await lengthsOf(tx, campaign, {})).map((chain) => chain.trajectories));
  if ((change.maxTrajectories ?? Infinity) < longest) {
    const message = `must be at least ${longest}, the length that a chain already has`;
    throw new InputError([{ field: 'until.maxTrajectories', message }]);
  }
  const until = completeGoal({ observable, ...target }, longest);
  await tx.campaignPoint.updateMany({ where: { campaignId: id }, data: { judgedMark: null } });
  return updateCampaign(tx, id, { until });
}

async function addTrajectories(tx: Transaction, campaign: Campaign, more: number): Promise<JobRow[]> {
  const chains = await lengthsOf(tx, campaign, { state: { notIn: ['failed', 'cancelled'] } });
  const budget = campaign.until?.maxTrajectories ?? Infinity;
  if (chains.some(({ trajectories }) => trajectories + more > budget)) {
    const message = `would take a chain past its budget of ${budget}; raise until.maxTrajectories with it`;
    throw new InputError([{ field: 'trajectories', message }]);
  }
  return lengthenChains(tx, campaign, chains, ({ trajectories }) => trajectories + more);
}

export async function extendCampaign(platform: Platform, id: string, extension: Extension): Promise<void> {
  if (Object.keys(extension).length === 0)
    throw new InputError('give `until`, `trajectories` or `concurrency`');
  const { until, trajectories, concurrency } = extension;
  await changeCampaign(platform, id, async (tx, before) => {
    refuseIfCancelled(before);
    const capped = concurrency === undefined ? before : await changeCap(tx, id, concurrency);
    const campaign = until ? await changeGoal(tx, capped, until) : capped;
    return trajectories === undefined ? [] : addTrajectories(tx, campaign, trajectories);
  });
  await advanceCampaign(platform, id);
}

/** Every queued job is held, and settling releases as many as the new cap has room for. */
async function changeCap(tx: Transaction, id: string, concurrency: number | null): Promise<Campaign> {
  if (concurrency !== null)
    await tx.job.updateMany({ where: { campaignId: id, state: 'queued' }, data: { held: true } });
  return updateCampaign(tx, id, { concurrency });
}
