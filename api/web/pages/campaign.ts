import type { CampaignResource } from '../../../src/platform/campaigns/resources.js';
import type { JobResource } from '../../../src/platform/jobs/resources.js';
import { type Child, h } from '../core/dom.js';
import { Feed } from '../core/feed.js';
import { count, sentence, shortId } from '../core/format.js';
import { get, path } from '../core/service.js';
import { setTitle, type Visit } from '../core/visit.js';
import { Actions } from '../parts/actions.js';
import { ago, apart, card, facts, heading, listing, row, shortCard, whenLoaded } from '../parts/blocks.js';
import { askForTrajectories, controls, jobTable, progressOf, stateOf, STATES } from '../parts/jobs.js';
import { empty, notice } from '../parts/notices.js';
import { pagedList } from '../parts/paged-list.js';
import { askForGoal } from './campaign/extension.js';
import { goalNotice, jobCounts } from './campaign/goal.js';
import { resultCard } from './campaign/results.js';

const REFRESH_MS = 1000;

function overview(campaign: CampaignResource): Child {
  const { ranks } = campaign.job;
  const known = facts({
    Steps: progressOf(campaign),
    Kind: campaign.kind,
    'Ranks of each job': typeof ranks === 'number' && ranks > 1 && ranks,
    Points: count(campaign.points),
    Replicas: campaign.replicas,
    Jobs: jobCounts(campaign),
    'At most at once': campaign.concurrency,
    Seed: campaign.seed,
    Owner: campaign.owner,
    Submitted: ago(campaign.createdAt),
  });
  const { error } = campaign;
  return [
    error && notice('error', 'It failed:', sentence(error.message)),
    h('div', { class: 'card' }, known, goalNotice(campaign)),
  ];
}

export function campaignPage(visit: Visit, id: string): Child {
  const address = path`v1/campaigns/${id}`;
  const feed = new Feed(visit.signal, (signal) => get<CampaignResource>(address, signal), REFRESH_MS);
  const actions = new Actions();

  function top(campaign: CampaignResource): Child {
    const { state, jobs, kind, until } = campaign;
    const ask = () => (until ? askForGoal(until) : askForTrajectories());
    const name = campaign.name ?? `Campaign ${shortId(campaign.id)}`;
    setTitle(name);
    const buttons = controls(actions, {
      noun: 'campaign',
      address,
      owner: campaign.owner,
      state,
      canRetry: jobs.failed + jobs.cancelled > 0,
      canDelete: true,
      askForExtension: kind === 'lattice.hmc' && state !== 'cancelled' ? ask : undefined,
      changed: () => feed.reload(),
    });
    return [apart(heading(name, campaign, stateOf(campaign)), row(buttons)), overview(campaign)];
  }

  function details(campaign: CampaignResource): Child {
    const jobs = pagedList<JobResource>(visit, {
      address: 'v1/jobs',
      noun: 'jobs',
      query: { campaign: id },
      filters: [{ name: 'state', label: 'State', choices: STATES }],
      render: jobTable,
      whenEmpty: () => empty('It has no jobs'),
    });
    return [
      resultCard(visit, address, feed, campaign),
      card('Jobs', jobs),
      shortCard('The job that is swept', listing('The job that is swept', campaign.job)),
    ];
  }

  return [feed.view(top), actions.outcome, whenLoaded(feed, details)];
}
