/** Campaigns and their results, for people. */
import type {
  CampaignResource,
  DryRunResource,
  ResultResource,
  ResultsResource,
} from '../../src/client/index.js';
import { formatBytes } from '../../src/compute/description.js';
import { brief, type Columns, estimate, facts, listing, moment, paragraphs, shortId } from './format.js';
import { stateOf } from './jobs.js';

const VALUE_COLUMNS = 8;

const OUTCOMES = {
  reached: 'reached',
  budget: 'not reached: the budget has ended',
  abandoned: 'not reached: chains failed or were cancelled',
};

function keysOf(records: (object | undefined)[]): string[] {
  return [...new Set(records.flatMap((record) => Object.keys(record ?? {})))];
}

export function parameterColumns<Item extends { parameters: Readonly<Record<string, unknown>> }>(
  items: readonly Item[],
): Columns<Item> {
  const paths = keysOf(items.map(({ parameters }) => parameters));
  return Object.fromEntries(paths.map((path) => [path, ({ parameters }: Item) => brief(parameters[path])]));
}

/** Notes on the rows of a table. Rows that have the same note share a line. */
export function noteLines(
  noun: string,
  notes: [label: string | number, note: string | undefined][],
): string[] {
  const labelsByNote = new Map<string, (string | number)[]>();
  for (const [label, note] of notes)
    if (note) labelsByNote.set(note, [...(labelsByNote.get(note) ?? []), label]);
  return Array.from(labelsByNote, ([note, labels]) => `Note on ${noun} ${labels.join(', ')}: ${note}`);
}

export function tallyOf({ jobs: { total, ...byState } }: CampaignResource): string {
  const parts = Object.entries(byState).flatMap(([state, jobs]) => (jobs > 0 ? [`${jobs} ${state}`] : []));
  return `${total} ${total === 1 ? 'job' : 'jobs'}: ${parts.join(', ')}`;
}

function goalOf({ until, outcome }: CampaignResource): string | undefined {
  if (!until) return undefined;
  const { observable, error, relativeError, maxTrajectories } = until;
  const errors = [error && `an error of ${error}`, relativeError && `a relative error of ${relativeError}`];
  const goal = `${observable} to ${errors.filter(Boolean).join(' or ')}, within ${maxTrajectories} trajectories`;
  return outcome ? `${goal} (${OUTCOMES[outcome]})` : goal;
}

export function campaignTable(campaigns: CampaignResource[]): string[] {
  return listing(campaigns, {
    campaign: ({ id }) => shortId(id),
    kind: ({ kind }) => kind,
    state: stateOf,
    'points>': ({ points }) => points,
    'jobs done>': ({ jobs }) => `${jobs.completed}/${jobs.total}`,
    outcome: ({ outcome }) => outcome,
    owner: ({ owner }) => owner,
    submitted: ({ createdAt }) => moment(createdAt),
    name: ({ name }) => name,
    tags: ({ tags }) => tags.join(', '),
  });
}

export function campaignFacts(campaign: CampaignResource): string[] {
  const { kind, points, replicas, progress } = campaign;
  return [
    `Campaign ${campaign.id}`,
    ...facts({
      name: campaign.name,
      state: stateOf(campaign),
      kind,
      'points × replicas': `${points} × ${replicas}`,
      progress: `${tallyOf(campaign)}; step ${progress.step}/${progress.total}`,
      goal: goalOf(campaign),
      concurrency: campaign.concurrency,
      tags: campaign.tags.join(', '),
      seed: campaign.seed,
      owner: campaign.owner,
      submitted: moment(campaign.createdAt),
      finished: moment(campaign.finishedAt),
    }),
  ];
}

export function resultLines({ observable, items }: ResultsResource): string[] {
  const paths = observable === null ? keysOf(items.map(({ values }) => values)) : [];
  const hidden = paths.splice(VALUE_COLUMNS).length;
  const valueColumns = paths.map(
    (path) => [path, ({ values }: ResultResource) => brief(values?.[path]) ?? '-'] as const,
  );
  const rows = listing(items, {
    'point>': ({ point }) => point,
    ...parameterColumns(items),
    ...(observable === null ? Object.fromEntries(valueColumns) : { [observable]: estimate }),
    'tauInt>': ({ tauInt }) => tauInt?.toFixed(2),
    'samples>': ({ samples }) => samples || undefined,
    state: ({ state }) => state,
    goal: ({ outcome }) => outcome,
    ensemble: ({ ensembleId }) => ensembleId && shortId(ensembleId),
  });
  return paragraphs(rows, [
    ...noteLines(
      'point',
      items.map(({ point, warning, failure }) => [point, warning ?? failure]),
    ),
    ...(hidden > 0 ? [`… and ${hidden} more columns with --json or --format`] : []),
  ]);
}

export function dryRunLines({ jobs, points, replicas, memoryBytes, seed }: DryRunResource): string[] {
  const rows = listing(jobs, {
    'point>': ({ point }) => point,
    'replica>': ({ replica }) => replica,
    ...parameterColumns(jobs),
    'steps>': ({ steps }) => steps,
    'memory>': (job) => formatBytes(job.memoryBytes),
    'seed>': (job) => job.seed,
  });
  return paragraphs(rows, [
    `Points × replicas: ${points} × ${replicas}. The largest job needs ${formatBytes(memoryBytes)}.`,
    `Nothing was submitted. The campaign's seed was ${seed}.`,
  ]);
}
