/** Campaigns as users see them. */
import { pageOf, type PageRequest } from '../paging.js';
import { hasEnded, type JobState, type Page, type WorkFilter } from '../resources.js';
import type { Campaign as CampaignRow } from '../store/generated/client.js';
import type { Store } from '../store/store.js';
import type { CampaignResource } from './resources.js';
import { type Campaign, campaignOf, findCampaign } from './rows.js';
import { campaignState, outcomeOf, type Tally, tallyOf } from './tally.js';

export async function showCampaign(store: Store, id: string): Promise<CampaignResource> {
  return describeCampaign(store, await findCampaign(store, id));
}

/** Newest first. */
export async function listCampaigns(
  store: Store,
  query: WorkFilter & PageRequest,
): Promise<Page<CampaignResource>> {
  const { state, kind, tag, name, owner } = query;
  const tags = tag === undefined ? undefined : { has: tag };
  const { items, next } = await pageOf<CampaignRow>(
    query,
    (row) => row.sequence,
    (past, take) =>
      store.db.campaign.findMany({
        where: { state, kind, name, tags, token: { name: owner }, sequence: { lt: past } },
        orderBy: { sequence: 'desc' },
        take,
      }),
  );
  return { items: await Promise.all(items.map((row) => describeCampaign(store, campaignOf(row)))), next };
}

/** The jobs may be ahead of the stored state, but only the lock's holder may say that a campaign has ended. */
function shownState(campaign: Campaign, tally: Tally): JobState {
  const state = campaignState(campaign, tally);
  return hasEnded(state) ? campaign.state : state;
}

async function describeCampaign({ db }: Store, campaign: Campaign): Promise<CampaignResource> {
  const { id, kind, name, tags, job, paths, points, replicas, seed, concurrency, until } = campaign;
  const tally = (campaign.finalTally as Tally | null) ?? (await tallyOf(db, campaign));
  const { jobs, progress } = tally;
  const { name: owner } = await db.token.findUniqueOrThrow({ where: { id: campaign.tokenId } });
  const state = shownState(campaign, tally);
  const request = campaign.requestedState as CampaignResource['requestedState'] | null;
  return {
    ...{ id, kind, name, tags, owner, state },
    requestedState: request === null || request === state ? undefined : request,
    error: state === 'failed' ? { message: `${jobs.failed} of ${jobs.total} jobs failed` } : null,
    ...{ jobs, progress, job, paths, points, replicas, seed, concurrency, until },
    outcome: outcomeOf(campaign, tally),
    outcomes: until ? tally.outcomes : undefined,
    createdAt: campaign.createdAt.toISOString(),
    finishedAt: campaign.finishedAt?.toISOString() ?? null,
  };
}
