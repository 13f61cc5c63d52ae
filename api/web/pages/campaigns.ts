import type { CampaignResource } from '../../../src/platform/campaigns/resources.js';
import { type Child, h } from '../core/dom.js';
import { count } from '../core/format.js';
import type { Visit } from '../core/visit.js';
import { ago, linkTo, remark, tagList } from '../parts/blocks.js';
import { progressOf, stateOf, STATES } from '../parts/jobs.js';
import { empty } from '../parts/notices.js';
import { pagedList } from '../parts/paged-list.js';
import { table } from '../parts/table.js';
import { jobCounts } from './campaign/goal.js';

function nameCell({ id, name, tags, paths }: CampaignResource): Child {
  return [
    linkTo('campaigns', id, name),
    ' ',
    tagList(tags),
    paths.length > 0 && remark(`over ${paths.join(', ')}`),
  ];
}

function stateCell(campaign: CampaignResource): Child {
  return [stateOf(campaign), campaign.outcome === 'budget' && remark('short of its goal', 'warning')];
}

function campaignTable(campaigns: CampaignResource[]): Child {
  return table('Campaigns', campaigns, ({ id }) => id, [
    { title: 'Campaign', style: 'name', cell: nameCell },
    { title: 'Kind', style: 'minor', cell: ({ kind }) => kind },
    { title: 'Owner', style: 'minor', cell: ({ owner }) => owner },
    { title: 'State', cell: stateCell },
    { title: 'Steps', cell: progressOf },
    { title: 'Points', style: 'number minor', cell: ({ points }) => count(points) },
    { title: 'Jobs', style: 'minor', cell: jobCounts },
    { title: 'Submitted', style: 'number minor', cell: ({ createdAt }) => ago(createdAt) },
  ]);
}

export function campaignsPage(visit: Visit): Child {
  const list = pagedList<CampaignResource>(visit, {
    address: 'v1/campaigns',
    noun: 'campaigns',
    filters: [
      { name: 'state', label: 'State', choices: STATES },
      { name: 'name', label: 'Name' },
      { name: 'tag', label: 'Tag' },
      { name: 'owner', label: 'Owner' },
    ],
    render: campaignTable,
    whenEmpty: () =>
      empty(
        'No campaigns yet',
        'A campaign sweeps a job over its parameters. ',
        h('a', { href: '#/submit' }, 'Submit one from an example'),
        '.',
      ),
  });
  return [h('h1', {}, 'Campaigns'), h('div', { class: 'card' }, list)];
}
